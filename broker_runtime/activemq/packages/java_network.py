"""Java ignores the proxy variables and SSL_CERT_FILE, so they are restated as JVM options."""

import os
import warnings
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies_environment

from plumbing.errors import ActionableError

_TRUST_STORE = "trusted.p12"
_TRUST_STORE_PASSWORD = "changeit"  # Java wants one, though certificates are public


def network_options(working_directory: Path) -> list[str]:
    return [*_proxy_options(), *_trust_options(working_directory)]


def _proxy_options() -> list[str]:
    proxies = getproxies_environment()
    options = []
    for scheme in ("http", "https"):
        if url := proxies.get(scheme):
            try:
                proxy = urlsplit(url if "://" in url else f"http://{url}")
                port = proxy.port or 80
            except ValueError:
                raise ActionableError(f"{scheme.upper()}_PROXY is not a valid URL.") from None
            options += [f"-D{scheme}.proxyHost={proxy.hostname}", f"-D{scheme}.proxyPort={port}"]
    if options and (direct := proxies.get("no", "").replace(",", " ").split()):
        hosts = [host.lstrip("*.") or "*" for host in direct]
        options.append("-Dhttp.nonProxyHosts=" + "|".join(f"{host}|*.{host}" for host in hosts))
    return options


def _trust_options(working_directory: Path) -> list[str]:
    if not (bundle := os.environ.get("SSL_CERT_FILE")):
        return []
    # Imported here, as only a download needs it.
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, pkcs12

    with warnings.catch_warnings(action="ignore"):  # system bundles hold some odd old roots
        try:
            certificates = x509.load_pem_x509_certificates(Path(bundle).read_bytes())
        except (OSError, ValueError):
            raise ActionableError(
                f"SSL_CERT_FILE is {bundle}, which is not a readable file of PEM certificates."
            ) from None
        store = pkcs12.serialize_java_truststore(
            [pkcs12.PKCS12Certificate(c, b"%d" % i) for i, c in enumerate(certificates)],
            BestAvailableEncryption(_TRUST_STORE_PASSWORD.encode()),
        )
    (working_directory / _TRUST_STORE).write_bytes(store)
    # A relative path, because mvn splits its options at spaces.
    return [
        f"-Djavax.net.ssl.trustStore={_TRUST_STORE}",
        f"-Djavax.net.ssl.trustStorePassword={_TRUST_STORE_PASSWORD}",
    ]
