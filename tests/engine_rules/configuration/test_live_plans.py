"""Which changes a running broker is asked to make."""

import pytest

from engine_rules.activemq.configuration import RULES
from engine_rules.configuration import LivePlan
from tests.engine_rules.configuration.documents import (
    bridge,
    check,
    ldap_rights,
    nested,
    policies,
    rights,
)

READERS = rights('<authorizationEntry queue="a" read="app"/>')
WRITERS = rights('<authorizationEntry queue="a" write="app"/>')
STATISTICS = nested("plugins", "<statisticsBrokerPlugin/>")
STAMPS = nested("plugins", "<timeStampingBrokerPlugin/>")
PRIORITY = 'prioritizedMessages="true"'
DISCARDING = '<policyEntry queue=">"><deadLetterStrategy><discarding/></deadLetterStrategy>'


def runnable(inside, attributes=""):
    return check(inside, attributes, uses_ldap=True).runnable


def entries(*settings):
    return policies("".join(f"<policyEntry {each}/>" for each in settings))


def test_no_change_is_no_plan():
    assert RULES.plan_live(runnable(READERS), runnable(READERS)) == LivePlan(
        runnable(READERS), (), ()
    )


@pytest.mark.parametrize(
    ("before", "after", "applied"),
    [
        ("", READERS, "permissions"),
        (READERS, WRITERS, "permissions"),
        (STATISTICS + READERS + STAMPS, STATISTICS + STAMPS, "permissions"),
        ("", entries('queue=">" memoryLimit="1mb"'), "destination policies"),
        (entries('queue=">"'), policies(f"{DISCARDING}</policyEntry>"), "destination policies"),
        (
            entries(f'queue=">" {PRIORITY}'),
            entries(f'queue=">" {PRIORITY}', f'queue="a" {PRIORITY} queuePrefetch="1"'),
            "destination policies",
        ),
        (
            entries(f'queue=">" {PRIORITY}', 'queue="a.>"'),
            entries(f'queue=">" {PRIORITY}', 'queue="a.>"', 'queue="a.b" maxPageSize="1"'),
            "destination policies",
        ),
        (
            entries(f'queue="a.>" {PRIORITY}'),
            entries(f'queue="a.>" {PRIORITY}', 'queue=">" maxPageSize="1"'),
            "destination policies",
        ),
    ],
)
def test_permissions_and_most_policies_change_in_place_both_ways(before, after, applied):
    for current, wanted in ((before, after), (after, before)):
        plan = RULES.plan_live(runnable(current), runnable(wanted))
        assert plan == LivePlan(runnable(wanted), (applied,), ())


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        (entries('queue="a"'), entries(f'queue="a" maxPageSize="1" {PRIORITY}'), "prioritized"),
        ("", entries(f'queue="a" {PRIORITY}'), "prioritized"),
        ("", entries('queue=">" maxDestinations="1"'), "maxDestinations"),
        # The new entry would take the wider one's setting away from its queues.
        (
            entries(f'queue=">" {PRIORITY}'),
            entries(f'queue=">" {PRIORITY}', 'queue="a"'),
            "prioritized",
        ),
        (
            entries(f'queue="*.b" {PRIORITY}'),
            entries(f'queue="*.b" {PRIORITY}', 'queue="a.*"'),
            "prioritized",
        ),
        (
            "",
            nested("destinationPolicy/policyMap/defaultEntry", '<policyEntry useCache="false"/>'),
            "useCache",
        ),
        (READERS, ldap_rights(), "LDAP"),
        ("", bridge(), "network connectors"),
        ("", STAMPS, "timeStampingBrokerPlugin"),
        (STATISTICS + STAMPS, STAMPS + STATISTICS, "order"),
    ],
)
def test_anything_else_waits_for_a_restart_both_ways(before, after, reason):
    for current, wanted in ((before, after), (after, before)):
        plan = RULES.plan_live(runnable(current), runnable(wanted))
        assert (plan.document, plan.applied) == (runnable(current), ())
        assert [reason in words for words in plan.needs_restart] == [True]


def test_a_mixed_change_is_split():
    wanted = runnable(WRITERS + STAMPS + entries('topic="a"'), 'schedulerSupport="true"')
    plan = RULES.plan_live(runnable(READERS), wanted)
    assert plan == LivePlan(
        runnable(WRITERS + entries('topic="a"')),
        ("permissions", "destination policies"),
        ("the broker's setting schedulerSupport", "the plugin timeStampingBrokerPlugin"),
    )
    assert RULES.plan_live(plan.document, wanted).applied == ()


def test_huge_maps_are_compared_with_caution():
    before, after = ([f'queue="{p}{n}.>"' for n in range(500)] for p in "ab")
    current = runnable(entries(*before))
    assert RULES.plan_live(current, runnable(entries(*after))).needs_restart == ()
    plan = RULES.plan_live(current, runnable(entries(*after, f'queue="c" {PRIORITY}')))
    assert plan.needs_restart == ("prioritizedMessages in the destination policies",)
