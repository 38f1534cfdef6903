"""Renewing certificates, and those that people bring."""

from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.x509.verification import PolicyBuilder, Store

from contracts.reports import Phase
from tests.support.authorities import Issued, authority, certify, rsa_key

OWN = "/brokers/orders/certificate"


def read(pem):
    return x509.load_pem_x509_certificates(pem.encode())


def trusted(api):
    return read(api.http.get("/api/v1/ca.pem").text)


def root_of(spec, roots):
    """As a client that trusts only `roots` would find it."""
    leaf, *above = read(spec.workload.tls.certificate_pem)
    verifier = PolicyBuilder().store(Store(roots)).build_server_verifier(x509.DNSName("localhost"))
    return verifier.verify(leaf, above)[-1]


def in_the_clear(key_pem, *places):
    return key_pem.splitlines()[2] in repr(places)


def test_it_lasts_across_reboots_and_is_renewed_with_none(api, node, broker):
    first = node.specs[broker].workload.tls
    assert api.reboot(node, broker).tls == first
    boot = node.specs[broker].boot
    assert node.wait(days=260) == []
    (spec,) = node.wait(days=10)
    assert (spec.boot, spec.workload.tls == first) == (boot, False)
    assert api.view(broker)["health"] == "healthy"
    assert node.say(broker, Phase.READY) == []
    assert not in_the_clear(spec.workload.tls.private_key_pem, api.rows(), api.call("GET", OWN))


def test_a_move_to_an_rsa_intermediate(api, node, broker, on_both_databases):
    (old,) = trusted(api)
    own = authority(authority(), key=rsa_key())
    reply = api.call("PUT", "/ca", own.body)
    assert read(reply["root_pem"]) == own.chain[-1:]
    assert not in_the_clear(own.key_pem(), reply, api.rows())
    second = api.create("second")
    node.converge()
    assert root_of(node.specs[second], own.chain[-1:]) == own.chain[-1]
    assert root_of(node.specs[broker], trusted(api)) == old
    assert [read(spec.workload.tls.ca_pem) for spec in node.specs.values()] == [trusted(api)] * 2

    api.call("PUT", "/ca", own.body | {"renew_now": True})
    node.converge()
    assert trusted(api) == own.chain
    assert root_of(node.specs[broker], own.chain[-1:]) == own.chain[-1]
    assert node.specs[broker].boot == 1


def test_the_end_of_a_ca_warns_and_renews_nothing(api, node, broker):
    api.call("PUT", "/ca", authority(days=20).body | {"renew_now": True})
    node.converge()
    assert node.wait(days=19) == []
    assert api.problems(broker) == ["CERTIFICATE_EXPIRING"]
    assert any("CA expires" in each for each in api.call("GET", "/status")["problems"])
    api.call("PUT", "/ca", authority().body)
    node.converge()
    assert (api.problems(broker), api.actions(broker).count("CertificateRenewed")) == ([], 2)


def test_clients_get_time_to_learn_of_a_new_ca(api, node, broker):
    ending = authority(days=300)
    api.call("PUT", "/ca", ending.body | {"renew_now": True})
    node.converge()
    api.call("PUT", "/ca", authority().body)
    node.converge()
    assert root_of(node.specs[broker], trusted(api)) == ending.chain[0]
    renews_at = datetime.fromisoformat(api.call("GET", OWN)["renews_at"])
    assert timedelta(days=160) < renews_at - datetime.now(UTC) < timedelta(days=170)


def test_a_brokers_own_certificate_is_left_to_its_owner(api, node, broker):
    own = certify(authority())
    with_key = {"certificate_pem": own.certificate_pem + own.key_pem()}
    reply = api.call("PUT", OWN, own.body | with_key)
    assert (reply["own"], reply["renews_at"]) == (True, None)
    assert not in_the_clear(own.key_pem(), reply, api.rows())
    api.call("PUT", "/ca", authority().body | {"renew_now": True})
    node.converge()
    spec = node.specs[broker]
    assert (spec.boot, spec.workload.tls.certificate_pem) == (1, own.certificate_pem)
    assert (node.wait(days=70), api.problems(broker)) == ([], ["CERTIFICATE_EXPIRING"])
    assert not api.call("POST", f"{OWN}/renew")["own"]
    node.converge()
    assert [root_of(node.specs[broker], trusted(api))] == trusted(api)


def huge_key():
    """Made of numbers that are not prime, as finding real ones would take minutes."""
    p, q = 2**8200 + 1, 2**8200 + 3
    numbers = rsa.RSAPrivateNumbers(p, q, 3, 3, 3, 3, rsa.RSAPublicNumbers(65537, p * q))
    return Issued([], numbers.private_key(unsafe_skip_rsa_key_validation=True)).key_pem()


ROOT = authority()
GOOD = certify(ROOT)
BAD = [
    (OWN, GOOD.body | {"certificate_pem": GOOD.certificate_pem[:200]}, "X.509"),
    (OWN, GOOD.body | {"private_key_pem": GOOD.certificate_pem}, "private key"),
    (OWN, GOOD.body | {"private_key_pem": GOOD.key_pem(b"secret")}, "passphrase"),
    (OWN, GOOD.body | {"private_key_pem": authority().key_pem()}, "does not belong"),
    (OWN, GOOD.body | {"private_key_pem": huge_key()}, "to 8192 bits"),
    (OWN, certify(ROOT, key=rsa_key(1024)).body, "2048"),
    (OWN, certify(ROOT, "other.example.test").body, "[localhost]"),
    (OWN, certify(ROOT, days=-1).body, "valid only"),
    (OWN, Issued([GOOD.chain[0], *authority().chain], GOOD.key).body, "its issuer"),
    ("/ca", GOOD.body, "not a CA"),
    ("/ca", Issued((middle := authority(ROOT)).chain[:1], middle.key).body, "up to the root"),
]


@pytest.mark.parametrize(("path", "body", "cause"), BAD, ids=[case[2] for case in BAD])
def test_what_clients_could_not_use_is_refused(api, broker, path, body, cause):
    before = api.rows()
    reply = api.call("PUT", path, body, status=400)
    assert cause in reply["detail"]
    assert not in_the_clear(body["private_key_pem"], reply)
    assert api.rows() == before
