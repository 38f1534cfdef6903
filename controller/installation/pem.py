"""Reading certificates and keys, and checking those that people bring."""

import hashlib
import ipaddress
from collections.abc import Iterable
from datetime import datetime
from itertools import pairwise
from typing import TypeVar

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID

from controller.core.schemas import Invalid

PrivateKey = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey
Extension = TypeVar("Extension", bound=x509.ExtensionType)

_CERTIFICATE, _KEY = "certificate_pem", "private_key_pem"
_CURVES = (ec.SECP256R1, ec.SECP384R1, ec.SECP521R1)  # those that Java has
_RSA_BITS = range(2048, 8192 + 1)
_UNREADABLE = (
    ValueError,
    UnsupportedAlgorithm,
    x509.DuplicateExtension,
    x509.InvalidVersion,
    x509.UnsupportedGeneralNameType,
)


def read_chain(pem: str) -> list[x509.Certificate]:
    try:
        chain = x509.load_pem_x509_certificates(pem.encode())
        for certificate in chain:  # these parts are parsed only when asked for
            _ = certificate.extensions, certificate.subject, certificate.issuer
            certificate.public_key()
    except _UNREADABLE:
        raise Invalid("The certificate must be X.509, in PEM.", _CERTIFICATE) from None
    return chain


def read_key(pem: str) -> PrivateKey:
    """Only for a key that `_check_key` has passed, or to learn its size."""
    key = _load_key(pem, check_primes=False)
    if isinstance(key, rsa.RSAPrivateKey) and key.key_size in _RSA_BITS:
        return key
    if isinstance(key, ec.EllipticCurvePrivateKey) and isinstance(key.curve, _CURVES):
        return key
    raise Invalid("The key must be RSA of 2048 to 8192 bits, or EC P-256, P-384 or P-521.", _KEY)


def _check_key(pem: str) -> PrivateKey:
    key = read_key(pem)  # first, because checking the primes of a huge key would take minutes
    _load_key(pem, check_primes=True)
    return key


def _load_key(pem: str, *, check_primes: bool) -> object:
    try:
        return serialization.load_pem_private_key(
            pem.encode(), None, unsafe_skip_rsa_key_validation=not check_primes
        )
    except TypeError:
        raise Invalid("The key has a passphrase. Remove it with `openssl pkey`.", _KEY) from None
    except _UNREADABLE:
        raise Invalid("The key must be a private key, in PEM.", _KEY) from None


def chain_pem(chain: Iterable[x509.Certificate]) -> str:
    return "".join(each.public_bytes(serialization.Encoding.PEM).decode() for each in chain)


def key_pem(key: PrivateKey) -> str:
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    ).decode()


def expiry(pem: str) -> datetime:
    return min(certificate.not_valid_after_utc for certificate in read_chain(pem))


def fingerprint(pem: str) -> str:
    return hashlib.sha256(pem.encode()).hexdigest()


def extension(certificate: x509.Certificate, kind: type[Extension]) -> Extension | None:
    try:
        return certificate.extensions.get_extension_for_class(kind).value
    except x509.ExtensionNotFound:
        return None


def check_authority(certificates: str, private_key: str, now: datetime) -> tuple[str, str]:
    """The chain and key in our own form, if they can sign brokers' certificates."""
    chain, key = _check_pair(certificates, private_key, now)
    constraints, usage = (
        extension(chain[0], x509.BasicConstraints),
        extension(chain[0], x509.KeyUsage),
    )
    if not (constraints and constraints.ca) or (usage and not usage.key_cert_sign):
        raise Invalid("The certificate is not a CA's: it may not sign others.", _CERTIFICATE)
    if chain[-1].issuer != chain[-1].subject:
        raise Invalid("Add the certificates above it, up to the root, for clients.", _CERTIFICATE)
    return chain_pem(chain), key_pem(key)


def check_identity(
    certificates: str, private_key: str, host_names: Iterable[str], now: datetime
) -> tuple[str, str]:
    """The chain and key in our own form, if clients of each name could accept them."""
    chain, key = _check_pair(certificates, private_key, now)
    for host_name in host_names:
        if not covers(chain_pem(chain), host_name):
            raise Invalid(f"The certificate has no alternative name [{host_name}].", _CERTIFICATE)
    purposes = extension(chain[0], x509.ExtendedKeyUsage)
    if purposes and ExtendedKeyUsageOID.SERVER_AUTH not in purposes:
        raise Invalid("The certificate is not for a TLS server.", _CERTIFICATE)
    return chain_pem(chain), key_pem(key)


def _check_pair(
    certificates: str, private_key: str, now: datetime
) -> tuple[list[x509.Certificate], PrivateKey]:
    chain, key = read_chain(certificates), _check_key(private_key)
    if chain[0].public_key() != key.public_key():
        chain.reverse()  # some authorities hand out the root first
    if chain[0].public_key() != key.public_key():
        raise Invalid("The key does not belong to the certificate.", _KEY)
    for certificate in chain:
        if not certificate.not_valid_before_utc <= now < certificate.not_valid_after_utc:
            raise Invalid(
                f"A certificate is valid only from {certificate.not_valid_before_utc:%F %T} to "
                f"{certificate.not_valid_after_utc:%F %T} UTC.",
                _CERTIFICATE,
            )
    try:
        for certificate, issuer in pairwise(chain):
            certificate.verify_directly_issued_by(issuer)
    except (ValueError, TypeError, InvalidSignature, UnsupportedAlgorithm):
        raise Invalid("Each certificate must be followed by its issuer.", _CERTIFICATE) from None
    return chain, key


def covers(certificates: str, host: str) -> bool:
    names = extension(read_chain(certificates)[0], x509.SubjectAlternativeName)
    if names is None:
        return False
    try:
        return ipaddress.ip_address(host) in names.get_values_for_type(x509.IPAddress)
    except ValueError:
        written = {name.lower() for name in names.get_values_for_type(x509.DNSName)}
        return bool(written & {host, f"*.{host.partition('.')[2]}"})
