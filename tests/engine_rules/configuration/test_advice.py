import pytest

from engine_rules.activemq.configuration.advice import MAX_ADVICE_PER_TOPIC
from tests.engine_rules.configuration.documents import (
    bridge,
    check,
    nested,
    policies,
    rights,
    routes,
)

GIB = 2**30
PURGING = 'schedulePeriodForDestinationPurge="1000"'
COLLECTED = '<policyEntry queue="a.>" gcInactiveDestinations="true"/>'
DECLARED = nested("destinations", '<queue physicalName="a.b"/><queue physicalName="a.c"/>')
READERS = '<authorizationEntry queue=">" read="app"/>'


def codes(*document, **surroundings):
    checked = check(*document, **surroundings)
    assert checked.removals == ()
    return [advice.code for advice in checked.advice]


def advisories(groups):
    return f'<authorizationEntry topic="ActiveMQ.*.>" read="{groups}" admin="{groups}"/>'


def store(attributes):
    return nested("persistenceAdapter", f"<kahaDB {attributes}/>")


def entry(attributes, path, inside):
    return policies(f'<policyEntry queue="a" {attributes}>{nested(path, inside)}</policyEntry>')


def failing_over(attempts):
    return bridge(f"static:(failover:(ssl://a.example:1)?maxReconnectAttempts={attempts})")


@pytest.mark.parametrize(
    ("code", "harmful", "harmless"),
    [
        (
            "weak-fsync",
            [store('journalDiskSyncStrategy="periodic"')],
            [store('journalDiskSyncStrategy="always"')],
        ),
        ("weak-fsync", [store('enableJournalDiskSyncs="false"')], [store("")]),
        (
            "forced-non-persistent",
            [nested("plugins", "<forcePersistencyModeBrokerPlugin/>")],
            [nested("plugins", '<forcePersistencyModeBrokerPlugin persistenceFlag="true"/>')],
        ),
        (
            "drops-all-dead-letters",
            [nested("plugins", '<discardingDLQBrokerPlugin dropOnly="a.*"/>')],
            [nested("plugins", '<discardingDLQBrokerPlugin dropOnly="a.*" dropAll="false"/>')],
        ),
        (
            "unbounded-memory-cursor",
            [entry('producerFlowControl="false"', "pendingQueuePolicy", "<vmQueueCursor/>")],
            [entry("", "pendingQueuePolicy", "<vmQueueCursor/>")],
        ),
        ("advisories-forgotten", [rights(READERS)], [rights(READERS + advisories("*"))]),
        (
            "advisories-partial",
            [rights(READERS + advisories("ops"))],
            [rights(READERS + advisories("ops, app"))],
        ),
        (
            "shadowed-policy",
            [policies('<policyEntry queue="a"/><policyEntry queue="b,a"/>')],
            [policies('<policyEntry queue="a"/><policyEntry topic="a"/>')],
        ),
        ("several-targets", [policies('<policyEntry queue="a" topic="a"/>')], [""]),
        ("clean-up-never-runs", [policies(COLLECTED)], [policies(COLLECTED), PURGING]),
        (
            "declared-destination-removed",
            [policies(COLLECTED) + DECLARED, PURGING],
            [policies(f'{COLLECTED}<policyEntry queue="a.*"/>') + DECLARED, PURGING],
        ),
        ("virtual-topics-off", [routes("")], [routes("<virtualTopic/>")]),
        ("bridge-without-user", [bridge(attributes="")], [bridge()]),
        ("bridge-unprotected", [bridge("static:(tcp://a.example:1)")], [bridge()]),
        ("bridge-without-advisories", [bridge(), 'advisorySupport="false"'], [bridge()]),
        (
            "ttl-overridden",
            [bridge(attributes='userName="link" networkTTL="2" messageTTL="-1"')],
            [bridge(attributes='userName="link" networkTTL="2"')],
        ),
        (
            "bridge-setting-ignored",
            [bridge(attributes='userName="link" checkDuplicateMessagesOnDuplex="true"')],
            [bridge(attributes='userName="link" checkDuplicateMessagesOnDuplex="false"')],
        ),
        ("bridge-setting-ignored", [failing_over(-1)], [failing_over(0)]),
    ],
)
def test_advice_is_given_only_where_it_applies(code, harmful, harmless):
    assert codes(*harmful) == [code]
    assert codes(*harmless) == []


def test_memory_limits_are_weighed_against_the_brokers_share_of_its_heap():
    limit = policies('<policyEntry queue="a.>" memoryLimit="200mb"/>')
    less = nested("systemUsage/systemUsage/memoryUsage", '<memoryUsage percentOfJvmHeap="30"/>')
    assert codes(limit, memory_bytes=GIB) == []
    assert codes(limit + DECLARED) == []
    assert codes(limit + less, memory_bytes=GIB) == ["memory-overcommitted"]
    (advice,) = check(limit + DECLARED, memory_bytes=GIB).advice
    assert "400 MB" in advice.message
    assert "358 MB" in advice.message


def test_wiping_settings_are_named_and_left_for_the_node_to_withhold():
    checked = check("", 'persistent="FALSE" deleteAllMessagesOnStartup="true"')
    assert checked.wiping == ("deleteAllMessagesOnStartup", "persistent=false")
    assert [advice.code for advice in checked.advice] == ["wipes-messages"] * 2
    assert 'deleteAllMessagesOnStartup="true" persistent="false"' in checked.runnable
    assert check("", 'persistent="true" deleteAllMessagesOnStartup="false"').wiping == ()


def test_advice_is_bounded():
    assert len(codes(policies('<policyEntry queue="a"/>' * 500))) == MAX_ADVICE_PER_TOPIC
