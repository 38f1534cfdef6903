"""Networks, with rivals that really run at the same time. Either may win; the rules must hold."""

from functools import partial

import pytest

from controller.core.schemas import Conflict, Invalid, Refusal
from controller.networks import service
from controller.networks.schemas import MemberAddition, NetworkCreate
from controller.networks.tending import tend
from tests.controller.asking import at_once, create, delete
from tests.support.played_networks import PlayedLinks


@pytest.fixture
def played(site, node):
    for name in "abcd":
        create(site, name)
    links = PlayedLinks(site.plane, node)
    links.converge()
    return links


def linking(site, name, members):
    request = NetworkCreate(name=name, members=list(members))
    return partial(service.create_network, site.plane, site.caller, request)


def adding(site, broker):
    return partial(
        service.add_member, site.plane, site.caller, "net", MemberAddition(broker=broker)
    )


def failures(results):
    return [type(result) for result in results if isinstance(result, Exception)]


def test_a_broker_either_joins_or_is_deleted(site, played):
    linking(site, "net", "ab")()
    for name, joining in (("c", adding(site, "c")), ("d", linking(site, "other", "da"))):
        results = at_once(joining, partial(delete, site, played.specs[name].broker_id))
        assert failures(results) in ([Conflict], [Invalid])


def test_of_rival_networks_only_one_gets_a_name_or_a_pair_of_brokers(site, played):
    for rivals in ((("one", "ab"), ("two", "ba")), (("same", "ac"), ("same", "bd"))):
        assert failures(at_once(*[linking(site, *rival) for rival in rivals])) == [Conflict]


def test_two_members_cannot_each_leave_to_the_other(site, played):
    linking(site, "net", "ab")()
    leave = partial(service.remove_member, site.plane, site.caller, "net", force=False)
    assert failures(at_once(*[partial(leave, name) for name in "ab"])) == [Conflict]


def test_members_that_join_at_once_are_linked_to_each_other(site, played):
    linking(site, "net", "ab")()
    others = [partial(tend, site.plane), played.deliver, played.report]
    assert failures(at_once(*(adding(site, name) for name in "cd"), *others)) == []
    played.converge()
    view = service.view_network(site.plane, site.caller, "net")
    assert (view.health, len(played.links)) == ("healthy", 12)


def test_replicas_count_once_and_see_a_member_off_once(site, played):
    linking(site, "net", "abc")()
    service.remove_member(site.plane, site.caller, "net", "c", force=False)
    played.converge()
    played.details["c"], played.carried["a", "b"] = {"queued_messages": 0}, 5
    played.report()
    assert failures(at_once(*[partial(tend, site.plane)] * 4)) == []
    view = service.view_network(site.plane, site.caller, "net")
    assert [link.carried for link in view.links] == [5, 0]
    assert [event.action for event in site.rows()["events"]].count("MemberLeft") == 1


def test_a_network_is_deleted_once_whatever_else_goes_on(site, played):
    linking(site, "net", "ab")()
    remove = partial(service.delete_network, site.plane, site.caller, "net")
    results = at_once(remove, remove, adding(site, "c"))
    assert sum(isinstance(result, Refusal) for result in results[:2]) == 1
    assert all(issubclass(kind, Refusal) for kind in failures(results))
    played.converge()
    assert played.links == {}
