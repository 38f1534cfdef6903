"""The installation's certificate authority."""

import ipaddress
from collections.abc import Sequence
from datetime import datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from contracts.specs import TlsIdentity
from controller.installation.pem import chain_pem, expiry, extension, key_pem, read_chain, read_key

CA_LIFETIME = timedelta(days=20 * 365)
TRUST_STORE_PASSWORD = "changeit"  # Java wants one, though the store holds nothing secret
_CLOCK_SKEW = timedelta(hours=1)


def create_authority(installation_id: str, now: datetime) -> tuple[str, str]:
    """A new CA's certificate and key, as PEM."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = _name(f"mqplane CA {installation_id[:8]}")
    certificate = (
        _builder(name, name, key, now, CA_LIFETIME)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(_key_usage(signs_certificates=True), critical=True)
        .sign(key, hashes.SHA256())
    )
    return chain_pem([certificate]), key_pem(key)


def issue(
    ca_pem: str,
    ca_key_pem: str,
    subject: str,
    hosts: Sequence[str],
    now: datetime,
    lifetime: timedelta,
) -> TlsIdentity:
    """The first host is the one that clients are given; the others are for convenience."""
    chain = read_chain(ca_pem)
    ca, ca_key = chain[0], read_key(ca_key_pem)
    key = ec.generate_private_key(ec.SECP256R1())
    # One name outside a CA's constraints would spoil the whole certificate.
    constrained = any(extension(each, x509.NameConstraints) for each in chain)
    names = dict.fromkeys(hosts[:1] if constrained else hosts)
    if own_id := extension(ca, x509.SubjectKeyIdentifier):
        issuer_id = x509.AuthorityKeyIdentifier.from_issuer_subject_key_identifier(own_id)
    else:
        issuer_id = x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key())
    lifetime = max(timedelta(0), min(lifetime, expiry(ca_pem) - now))
    certificate = (
        _builder(_name(subject), ca.subject, key, now, lifetime)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(_key_usage(signs_certificates=False), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectAlternativeName(map(_general_name, names)), critical=False)
        .add_extension(issuer_id, critical=False)
        .sign(ca_key, hashes.SHA256())
    )
    intermediates = [each for each in chain if each.issuer != each.subject]
    return TlsIdentity(
        certificate_pem=chain_pem([certificate, *intermediates]),
        private_key_pem=key_pem(key),
        ca_pem=ca_pem,
    )


def java_trust_store(ca_pem: str) -> bytes:
    entries = [
        pkcs12.PKCS12Certificate(certificate, f"mqplane{f'-{number}' if number else ''}".encode())
        for number, certificate in enumerate(read_chain(ca_pem))
    ]
    encryption = serialization.BestAvailableEncryption(TRUST_STORE_PASSWORD.encode())
    return pkcs12.serialize_java_truststore(entries, encryption)


def _builder(
    subject: x509.Name,
    issuer: x509.Name,
    key: ec.EllipticCurvePrivateKey,
    now: datetime,
    lifetime: timedelta,
) -> x509.CertificateBuilder:
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SKEW)
        .not_valid_after(now + lifetime)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _key_usage(*, signs_certificates: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=True,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=signs_certificates,
        crl_sign=signs_certificates,
        encipher_only=False,
        decipher_only=False,
    )


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
