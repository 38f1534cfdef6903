"""Stock ActiveMQ: mqplane's jars and JDK, with upstream's default settings and JVM flags."""

import shutil
import socket
import ssl
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from string import Template

from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12

from benchmarks.first_message import PASSWORD, USER, poll, try_to_send
from broker_runtime.activemq.packages import ensure_jars
from controller.installation import certificates
from engine_rules.registry import DEFAULT_ENGINE
from plumbing.locations import cache_dir
from plumbing.programs import JAVA, ensure_program

_HERE = Path(__file__).parent
_JVM_FLAGS = (  # those of upstream's bin/setenv
    "-Xms64M",
    "-Xmx2G",
    "-XX:+ExitOnOutOfMemoryError",
    "-Djava.security.auth.login.config=login.config",
    "-Dcom.sun.management.jmxremote",
    "-Djava.awt.headless=true",
)
_CONNECTOR_OPTIONS = "maximumConnections=1000&amp;wireFormat.maxFrameSize=10485760"
_OWN_STORE = '<kahaDB directory="data/kahadb"/>'


class Stock:
    def __init__(
        self, directory: Path, name: str = "localhost", adapter: str = _OWN_STORE, beans: str = ""
    ) -> None:
        """Does all that can be done before a start, so that none of it is timed."""
        self._directory = directory
        java = ensure_program(JAVA, cache_dir(), lambda _: None)
        jars = ensure_jars(DEFAULT_ENGINE.builds[0].version, cache_dir(), lambda _: None)
        class_path = ":".join(map(str, [directory, *jars]))
        self._command = [str(java), *_JVM_FLAGS, "-cp", class_path, "Stock"]

        directory.mkdir()
        for file in ("login.config", "log4j2.properties"):
            shutil.copy(_HERE / file, directory)
        (directory / "users.properties").write_text(f"{USER}={PASSWORD}\n")
        (directory / "groups.properties").write_text(f"users={USER}\n")
        ports = free_ports([protocol.name for protocol in DEFAULT_ENGINE.protocols])
        template = Template((_HERE / "activemq.xml").read_text())
        (directory / "activemq.xml").write_text(
            template.substitute(
                ports, options=_CONNECTOR_OPTIONS, name=name, adapter=adapter, beans=beans
            )
        )
        self.stomp_port = ports["stomp"]
        self.tls = _write_key_store(directory / "broker.p12")
        compile_ = [
            "-proc:none",
            "-cp",
            class_path,
            "-d",
            str(directory),
            str(_HERE / "Stock.java"),
        ]
        subprocess.run([java.with_name("javac"), *compile_], check=True)

    def start(self) -> subprocess.Popen[bytes]:
        with (self._directory / "console.log").open("wb") as console:
            return subprocess.Popen(self._command, cwd=self._directory, stdout=console)

    def log(self) -> str:
        """Since the last start."""
        return (self._directory / "console.log").read_text(errors="replace")

    @contextmanager
    def serving(self) -> Iterator[tuple[float, int]]:
        """A cold start. Yields the seconds to the first acknowledged message, and the pid."""
        shutil.rmtree(self._directory / "data", ignore_errors=True)
        began = time.perf_counter()
        with self.start() as process:
            try:
                poll(lambda: try_to_send(self.stomp_port, self.tls), "a receipt from stock")
                yield time.perf_counter() - began, process.pid
            finally:
                process.kill()


def free_ports(names: list[str]) -> dict[str, int]:
    with ExitStack() as held:
        servers = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in names]
        return {name: server.getsockname()[1] for name, server in zip(names, servers, strict=True)}


def _write_key_store(path: Path) -> ssl.SSLContext:
    now = datetime.now(UTC)
    identity = certificates.issue(
        *certificates.create_authority("stock", now), "stock", ["localhost"], now, timedelta(days=1)
    )
    key = serialization.load_pem_private_key(identity.private_key_pem.encode(), None)
    assert isinstance(key, ec.EllipticCurvePrivateKey)
    certificate = x509.load_pem_x509_certificate(identity.certificate_pem.encode())
    encryption = serialization.BestAvailableEncryption(b"changeit")
    path.write_bytes(
        pkcs12.serialize_key_and_certificates(b"broker", key, certificate, None, encryption)
    )
    return ssl.create_default_context(cadata=identity.ca_pem)
