"""Certificates change under open connections."""

import socket
import ssl
from datetime import UTC, datetime, timedelta

from controller.installation import certificates
from tests.support.local_plane import endpoint, pid_of
from tests.support.waiting import wait_until


def served_by(view, protocol, ca_pem):
    """The serial number of the certificate that a new client gets, once it has been verified."""
    context = ssl.create_default_context(cadata=ca_pem)
    connection = socket.create_connection(("localhost", endpoint(view, protocol)["port"]))
    with context.wrap_socket(connection, server_hostname="localhost") as tls:
        return tls.getpeercert()["serialNumber"]


def pem_files(directory, certificate, key):
    (directory / "certificate.pem").write_text(certificate, newline="\r\n")
    (directory / "key.pem").write_text(key)
    return directory / "certificate.pem", directory / "key.pem"


def test_a_broker_takes_its_owners_certificate_and_gives_it_up(
    plane, own_broker, clients, tmp_path
):
    client = clients.connect(plane, own_broker)
    now = datetime.now(UTC)
    ca, ca_key = certificates.create_authority("theirs", now)
    own = certificates.issue(ca, ca_key, "own", ["localhost"], now, timedelta(days=10))
    files = pem_files(tmp_path, own.certificate_pem + ca, own.private_key_pem)

    plane.run("cert", "set", own_broker["name"], *files)
    serials = {served_by(own_broker, each["protocol"], ca) for each in own_broker["endpoints"]}
    assert len(serials) == 1
    plane.run("send", own_broker["name"], "orders", "the command trusts it too")
    view = plane.view(own_broker["id"])
    assert [problem["code"] for problem in view["problems"]] == ["CERTIFICATE_EXPIRING"]

    plane.run("cert", "renew", own_broker["name"])
    clients.connect(plane, own_broker)
    client.send("queue", "orders", "on the first connection")
    assert pid_of(plane.healthy(own_broker["id"])) == pid_of(own_broker)


def test_certificates_renew_by_themselves_and_move_to_the_operators_ca(
    new_plane, clients, tmp_path
):
    plane = new_plane(MQPLANE_CERTIFICATE_DAYS=str(18 / 86_400))
    plane.up()
    view = plane.create()
    client = clients.connect(plane, view)
    ours = (plane.home / "ca.pem").read_text()
    first = served_by(view, "stomp", ours)
    # Each look verifies the certificate, so an expired one would fail the test.
    wait_until(lambda: served_by(view, "stomp", ours) != first, "a renewal", interval=0.5)

    ca, ca_key = certificates.create_authority("operator", datetime.now(UTC))
    plane.run("cert", "set-ca", *pem_files(tmp_path, ca, ca_key), "--renew-now")
    wait_until(lambda: plane.json("cert", "show", view["name"])["root_pem"] == ca, "the move")
    plane.wait_for(view["id"], lambda seen: not seen["applying"], "the broker to take it")
    assert served_by(view, "websocket", ca)
    plane.run("send", view["name"], "orders", "with the new CA")
    assert (plane.home / "ca.pem").read_text() == ca
    client.send("queue", "orders", "on the first connection")
    assert pid_of(plane.view(view["id"])) == pid_of(view)
