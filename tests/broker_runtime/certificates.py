"""Certificates as an operator might bring them: from a root, through an intermediate."""

from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from contracts.specs import TlsIdentity


def chained_identity(host_name, *, use_rsa=False, expired=False):
    """Its `ca_pem` is a root made for it alone."""
    root_key, middle_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(3))
    if use_rsa:
        key = rsa.generate_private_key(65537, 2048)
    authority = x509.BasicConstraints(ca=True, path_length=None)
    names = x509.SubjectAlternativeName([x509.DNSName(host_name)])
    root = _sign("root", root_key, "root", root_key, authority)
    middle = _sign("middle", middle_key, "root", root_key, authority)
    leaf = _sign(host_name, key, "middle", middle_key, names, days=-1 if expired else 365)
    key_pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return TlsIdentity(certificate_pem=leaf + middle, private_key_pem=key_pem.decode(), ca_pem=root)


def _sign(subject, key, issuer, issuer_key, extension, days=365):
    def name(text):
        return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])

    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name(issuer), name(subject), key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=2))
        .not_valid_after(now + timedelta(days=days))
        .add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
        .sign(issuer_key, hashes.SHA256())
    )
    return certificate.public_bytes(serialization.Encoding.PEM).decode()
