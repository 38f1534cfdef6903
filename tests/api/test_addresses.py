"""Stable addresses through the API, with nodes that the test plays."""

import pytest
from cryptography import x509

from contracts.front import FrontReport, FrontSpec, RouteReport
from contracts.reports import NodeReport, Phase, SharedDirectory
from contracts.routing import front_purpose, report_purpose
from controller.addresses.tending import due_specs
from controller.nodes.reports import receive_report
from plumbing.sealing import seal, unseal
from tests.support.authorities import authority, certify
from tests.support.played_node import let_time_pass, run_due_steps
from tests.support.served_api import native_request

ADDRESS = "/brokers/orders/address"
NAME = "orders.mq.example.test"
PROTOCOLS = ["openwire", "amqp", "stomp", "mqtt", "websocket"]


class Fleet:
    """Played nodes, each on a machine of its own, that also speak of their proxies."""

    def __init__(self, api):
        self.api, self.nodes, self.fronts = api, {}, {}

    def join(self, number, **facts):
        name = f"node-{number}"
        sees = tuple(node.id for node in self.nodes.values())
        shared = SharedDirectory(id="nfs", sees=sees, free_bytes=2**40)
        usual = {"machine_id": name, "ip_address": f"192.0.2.{number}", "shared_directory": shared}
        self.nodes[name] = self.api.join(name, **usual | facts)
        self.say(name, FrontReport())

    def say(self, name, front):
        node, self.fronts[name] = self.nodes[name], front
        node.sequence += 1
        instances = tuple(node.observed.values())
        report = NodeReport(
            sequence=node.sequence, facts=node.facts, instances=instances, front=front
        )
        sealed = seal(node.key, report.model_dump_json(), report_purpose(node.id))
        receive_report(self.api.plane, node.id, sealed)

    def converge(self):
        """The first instance of each broker becomes active, and a second stands by."""
        while deliveries := run_due_steps(self.api.plane):
            for name, node in self.nodes.items():
                for spec in node.take(deliveries):
                    phase = Phase.READY if spec.instance_id.endswith("-1") else Phase.STANDBY
                    node.observe(spec.broker_id, phase if spec.workload else Phase.ABSENT)
                self.say(name, self.fronts[name])

    def create(self, name="orders", **changes):
        made = self.api.call("POST", "/brokers", native_request(name, **changes))
        self.converge()
        return made["id"]

    def sent(self):
        due = dict(due_specs(self.api.plane))
        return {
            name: FrontSpec.model_validate_json(
                unseal([node.key], due[node.id], front_purpose(node.id))
            )
            for name, node in self.nodes.items()
            if node.id in due
        }

    def obey(self):
        specs = self.sent()
        for name, spec in specs.items():
            routes = [
                RouteReport(broker_id=route.broker_id, ports=tuple(route.ports.values()))
                for route in spec.routes
            ]
            self.say(name, FrontReport(sequence=spec.sequence, digest=spec.digest, routes=routes))
        return specs

    def specs_of(self, broker_id):
        return [node.specs[broker_id] for node in self.nodes.values() if broker_id in node.specs]


@pytest.fixture
def fleet(api):
    fleet = Fleet(api)
    fleet.join(1)
    fleet.join(2)
    return fleet


@pytest.fixture
def pair(fleet):
    return fleet.create(pair=True)


def ports_in(view):
    return {each["protocol"]: each["port"] for each in view["endpoints"]}


def states(view):
    return {node["name"]: node["state"] for node in view["nodes"]}


def names_in(spec):
    certificate = x509.load_pem_x509_certificate(spec.workload.tls.certificate_pem.encode())
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName)
    return names.value.get_values_for_type(x509.DNSName)


def test_every_node_is_told_until_it_reports_the_address(api, fleet, pair, on_both_databases):
    assert fleet.sent() == {}
    api.call("GET", ADDRESS, status=404)
    made = api.call("PUT", ADDRESS, {"host_name": NAME, "ports": {"stomp": 6614}})
    assert list(ports_in(made)) == PROTOCOLS
    assert made["endpoints"][2]["url"] == f"stomp+ssl://{NAME}:6614"
    assert (set(states(made).values()), made["ip_addresses"]) == ({"starting"}, [])

    lost, again = fleet.sent(), fleet.obey()
    assert list(lost) == list(again) == ["node-1", "node-2"]
    (route,) = again["node-2"].routes
    assert route.ports == ports_in(made)
    instances = api.view(pair)["instances"]
    assert [(backend.ip_address, backend.ports) for backend in route.backends] == [
        (fleet.nodes[each["node"]].facts.ip_address, ports_in(each)) for each in instances
    ]
    assert fleet.sent() == {}
    assert api.call("GET", ADDRESS)["ip_addresses"] == ["192.0.2.1", "192.0.2.2"]

    fleet.join(3)
    assert list(fleet.obey()) == ["node-3"]
    api.call("DELETE", ADDRESS)
    assert [spec.routes for spec in fleet.obey().values()] == [()] * 3
    api.call("DELETE", ADDRESS, status=404)
    assert api.actions(pair)[-2:] == ["SetAddress", "RemoveAddress"]


def test_a_spec_outranks_what_the_node_holds_even_if_the_clock_went_back(api, fleet, pair):
    fleet.say("node-1", FrontReport(sequence=2**62))
    api.call("PUT", ADDRESS, {})
    assert fleet.sent()["node-1"].sequence > 2**62


def test_a_change_keeps_what_it_leaves_out(api, fleet, pair, on_both_databases):
    first = api.call("PUT", ADDRESS, {"host_name": NAME})
    assert api.call("PUT", ADDRESS, {}) == first
    assert api.actions(pair).count("SetAddress") == 1
    fleet.obey()
    before = ports_in(first)
    swapped = {"stomp": before["mqtt"], "mqtt": before["stomp"], "amqp": 6671}
    changed = api.call("PUT", ADDRESS, {"ports": swapped})
    assert (changed["host_name"], ports_in(changed)) == (NAME, before | swapped)
    assert changed["ip_addresses"] == []


def test_the_name_is_in_the_certificates_with_no_restart(api, fleet, pair):
    boots = [spec.boot for spec in fleet.specs_of(pair)]
    api.call("PUT", ADDRESS, {"host_name": NAME})
    fleet.converge()
    assert [NAME in names_in(spec) for spec in fleet.specs_of(pair)] == [True, True]
    api.call("DELETE", ADDRESS)
    fleet.converge()
    assert [NAME in names_in(spec) for spec in fleet.specs_of(pair)] == [False, False]
    assert [spec.boot for spec in fleet.specs_of(pair)] == boots


def test_an_owners_certificate_is_kept_and_must_cover_the_name(api, fleet):
    pair = fleet.create(pair=True, host_name="direct.mq.example.test")
    own = certify(authority(), "*.mq.example.test")
    api.call("PUT", "/brokers/orders/certificate", own.body)
    refusal = api.call("PUT", ADDRESS, {"host_name": "other.example.test"}, status=409)
    assert "no alternative name [other.example.test]" in refusal["detail"]
    assert api.rows()["stable_ports"] == []
    api.call("PUT", ADDRESS, {"host_name": NAME})
    fleet.converge()
    assert {s.workload.tls.certificate_pem for s in fleet.specs_of(pair)} == {own.certificate_pem}


def test_its_ports_are_its_own_on_every_machine_until_it_goes(api, fleet, pair, on_both_databases):
    fleet.create("single", ports={"stomp": 6001})
    api.call("PUT", ADDRESS, {"ports": {"stomp": 6001}}, status=409)
    api.call("PUT", ADDRESS, {"ports": {"stomp": 6002}})
    fleet.obey()
    api.call("POST", "/brokers", native_request("new", ports={"mqtt": 6002}), status=409)
    fleet.create("second", pair=True)
    api.call("PUT", "/brokers/second/address", {"ports": {"mqtt": 6002}}, status=409)

    api.mq.delete_broker(BrokerId=pair)
    assert [spec.routes for spec in fleet.obey().values()] == [(), ()]
    fleet.converge()
    api.call("PUT", "/brokers/second/address", {"ports": {"mqtt": 6002}})


def test_bad_requests_change_nothing(api, fleet, pair):
    fleet.create("single")
    before = api.rows()
    for body, status, words in [
        ({"host_name": "a; include /etc"}, 400, "must be a DNS name"),
        ({"ports": {"gopher": 6001}}, 400, "is no listener"),
        ({"ports": {"stomp-plain": 6001}}, 400, "only TLS"),
        ({"ports": {"stomp": 443}}, 400, "1024"),
        ({"ports": {"stomp": 6001, "mqtt": 6001}}, 409, "is taken"),
    ]:
        assert words in api.call("PUT", ADDRESS, body, status=status)["detail"]
    assert "only a pair" in api.call("PUT", "/brokers/single/address", {}, status=409)["detail"]
    assert api.rows() == before


def test_roles_and_accounts_apply(api, fleet, pair):
    made = api.call("PUT", ADDRESS, {})
    viewer = api.call("POST", "/keys", {"name": "viewer", "role": "viewer"})
    stranger = api.call("POST", "/accounts", {"name": "other"})["key"]
    assert api.call("GET", ADDRESS, key=viewer) == made
    api.call("GET", ADDRESS, key=stranger, status=404)
    for method, body in (("PUT", {}), ("DELETE", None)):
        api.call(method, ADDRESS, body, key=viewer, status=403)
        api.call(method, ADDRESS, body, key=stranger, status=404)


@pytest.mark.parametrize("public", [False, True])
def test_nodes_of_the_other_kind_serve_it_only_for_want_of_any(api, public):
    fleet = Fleet(api)
    fleet.join(1, public=not public)
    fleet.join(2, public=not public)
    api.create(DeploymentMode="ACTIVE_STANDBY_MULTI_AZ", PubliclyAccessible=public)
    fleet.converge()
    api.call("PUT", ADDRESS, {})
    assert list(fleet.obey()) == ["node-1", "node-2"]
    fleet.join(3, public=public)
    assert [len(spec.routes) for spec in fleet.obey().values()] == [0, 0, 1]
    assert list(states(api.call("GET", ADDRESS)).values()) == ["excluded", "excluded", "serving"]


def test_another_machines_loopback_address_is_never_a_backend(api):
    fleet = Fleet(api)
    for number in (1, 2):
        fleet.join(number, machine_id="laptop", ip_address="127.0.0.1")
    fleet.create(pair=True)
    fleet.join(3)
    assert states(api.call("PUT", ADDRESS, {}))["node-3"] == "excluded"
    assert list(fleet.sent()) == ["node-1", "node-2"]


def test_the_view_says_why_a_node_does_not_serve(api, fleet, pair):
    fleet.join(3)
    _, *others = ports_in(api.call("PUT", ADDRESS, {})).values()
    fleet.obey()
    let_time_pass(api.plane, minutes=1)
    busy = RouteReport(broker_id=pair, ports=others, detail="Another program\0", failed=True)
    fleet.say("node-1", fleet.fronts["node-1"].model_copy(update={"routes": (busy,)}))
    fleet.say("node-2", None)
    view = api.call("GET", ADDRESS)
    assert list(states(view).values()) == ["failed", "failed", "unreachable"]
    for node, words in zip(view["nodes"], ("Another", "Upgrade", "not reported"), strict=True):
        assert words in node["reason"]
        assert node["reason"].isprintable()
    assert (view["ip_addresses"], fleet.sent()) == ([], {})


def test_the_address_stays_when_a_member_is_replaced(api, fleet, pair):
    fleet.join(3)
    ports = ports_in(api.call("PUT", ADDRESS, {"host_name": NAME}))
    fleet.obey()
    active, standby = (each["node"] for each in api.view(pair)["instances"])
    del fleet.nodes[standby]
    let_time_pass(api.plane, minutes=1)
    for name in fleet.nodes:
        fleet.say(name, fleet.fronts[name])
    api.call("DELETE", f"/nodes/{standby}?lost=true")
    fleet.converge()
    (successor,) = set(fleet.nodes) - {active}
    addresses = [fleet.nodes[name].facts.ip_address for name in (active, successor)]
    routes = [spec.routes[0] for spec in fleet.obey().values()]
    assert [[each.ip_address for each in route.backends] for route in routes] == [addresses] * 2
    assert [route.ports for route in routes] == [ports] * 2
    assert NAME in names_in(fleet.nodes[successor].specs[pair])
    assert api.call("GET", ADDRESS)["ip_addresses"] == sorted(addresses)
