"""Changes with no restart, and the consent to wipe."""

import pytest

from contracts.reports import Phase
from tests.support.installations import PASSWORD
from tests.support.served_api import document, refusal

WIPING = 'deleteAllMessagesOnStartup="true"'


def policy(megabytes, attributes=""):
    entry = f'<policyEntry queue="&gt;" memoryLimit="{megabytes * 1024**2}"/>'
    inside = f"<policyMap><policyEntries>{entry}</policyEntries></policyMap>"
    return document(f"<destinationPolicy>{inside}</destinationPolicy>", attributes)


@pytest.fixture
def attach(api, broker):
    """Makes a document pending. Returns its revision."""

    def attach(text):
        revision = {"Id": api.configuration(text), "Revision": 2}
        api.update(broker, Configuration=revision)
        return revision

    return attach


@pytest.fixture
def broker(api, node):
    broker_id = api.create(Configuration={"Id": api.configuration(policy(1))})
    node.converge()
    return broker_id


def apply(api, *users):
    return api.call("POST", "/brokers/orders/apply", {"users": users or None})


def add_user(api, broker, name):
    api.mq.create_user(BrokerId=broker, Username=name, Password=PASSWORD)


def logins(spec):
    return [login.username for login in spec.workload.logins]


def consent(api, allowed=True, status=None):
    return api.call("PUT", "/brokers/orders/wipe-consent", {"allowed": allowed}, status=status)


def test_one_user_alone_and_nothing_else(api, node, broker, attach, on_both_databases):
    before = node.specs[broker]
    attach(policy(2))
    api.update(broker, HostInstanceType="mq.m5.large")
    for name in ("one", "two"):
        add_user(api, broker, name)
    assert apply(api, "one") == {"applied": ["create user one"], "needs_restart": []}
    (spec,) = node.step()
    assert (spec.boot, logins(spec)) == (before.boot, ["app", "one"])
    assert spec.workload.configuration == before.workload.configuration
    assert spec.workload.limits == before.workload.limits
    meanwhile = api.view(broker)
    assert (meanwhile["state"], meanwhile["health"]) == ("RUNNING", "healthy")
    assert meanwhile["applying"]
    assert node.say(broker, Phase.READY) == []
    after = api.view(broker)
    assert (after["applying"], after["pending_changes"][0]) == (False, "create user two")


def test_a_whole_revision_becomes_current(api, node, broker, attach, on_both_databases):
    revision = attach(policy(2))
    api.update(broker, Logs={"Audit": True})
    assert apply(api)["needs_restart"] == ["turn audit logs on"]
    apply(api)
    node.converge()
    shown = api.describe(broker)["Configurations"]
    assert (shown["Current"], len(shown["History"]), "Pending" in shown) == (revision, 1, False)
    assert api.view(broker)["pending_changes"] == ["turn audit logs on"]
    assert api.actions(broker).count("ApplyChanges") == 1


def test_part_of_a_revision_leaves_it_pending(api, node, broker, attach):
    revision = attach(policy(2, 'schedulerSupport="true"'))
    assert apply(api) == {
        "applied": ["destination policies"],
        "needs_restart": ["the broker's setting schedulerSupport"],
    }
    node.converge()
    running = node.specs[broker].workload.configuration
    assert ('"2mb"' in running, "schedulerSupport" in running) == (True, False)
    assert api.describe(broker)["Configurations"]["Pending"] == revision
    assert apply(api)["applied"] == []
    assert "schedulerSupport" in api.reboot(node, broker).configuration


def test_a_refused_change_is_taken_back_and_stays_pending(api, node, broker):
    add_user(api, broker, "one")
    apply(api, "one")
    node.step()
    (spec,) = node.say(broker, Phase.READY, refused_change="no room")
    assert (spec.boot, logins(spec)) == (1, ["app"])
    node.say(broker, Phase.READY)
    assert api.problems(broker) == ["CHANGES_ROLLED_BACK"]
    assert api.view(broker)["pending_changes"] == ["create user one"]
    apply(api, "one")
    node.step()
    node.say(broker, Phase.READY, failures=3)  # it serves, whatever went before
    assert (api.problems(broker), api.view(broker)["pending_changes"]) == ([], [])


def test_a_user_deleted_on_the_way_is_not_forgotten(api, node, broker, on_both_databases):
    add_user(api, broker, "one")
    apply(api, "one")
    api.mq.delete_user(BrokerId=broker, Username="one")
    node.converge()
    assert api.view(broker)["pending_changes"] == ["delete user one"]
    apply(api, "one")
    node.converge()
    assert logins(node.specs[broker]) == ["app"]
    assert api.describe(broker)["Users"] == [{"Username": "app"}]


@pytest.mark.parametrize("applied_again", [False, True])
def test_a_revision_withdrawn_on_the_way(api, node, broker, attach, applied_again):
    old = api.describe(broker)["Configurations"]["Current"]
    new = attach(policy(2))
    apply(api)
    node.step()
    api.update(broker, Configuration=old)
    assert refusal(api.mq.delete_configuration, ConfigurationId=new["Id"])[0] == "ConflictException"
    if applied_again:
        apply(api)
        node.step()
    node.say(broker, Phase.READY)
    shown = api.describe(broker)["Configurations"]
    assert (shown["Current"], shown.get("Pending")) == (
        (old, None) if applied_again else (new, old)
    )
    assert (new["Id"] in api.events(broker)[-1]["message"]) != applied_again


def test_a_reboot_and_a_delete_overtake_a_live_change(api, node, broker):
    add_user(api, broker, "one")
    apply(api)
    node.step()
    api.reboot(node, broker)
    assert logins(node.specs[broker]) == ["app", "one"]
    assert (api.view(broker)["applying"], api.view(broker)["pending_changes"]) == (False, [])
    add_user(api, broker, "two")
    apply(api)
    api.mq.delete_broker(BrokerId=broker)
    node.converge()
    assert api.rows()["brokers"] == []


def test_consent_is_for_one_revision_while_it_is_in_use(api, node, broker, attach):
    consent(api, status=400)
    wiping = attach(policy(1, WIPING))
    assert api.problems(broker) == ["WIPE_NEEDS_CONSENT"]
    assert consent(api)["problems"] == []
    node.converge()
    assert not node.specs[broker].workload.may_wipe
    assert api.reboot(node, broker).may_wipe
    attach(policy(1))
    assert not api.reboot(node, broker).may_wipe
    api.update(broker, Configuration=wiping)
    assert not api.reboot(node, broker).may_wipe
    node.say(broker, Phase.READY, withheld=("deleteAllMessagesOnStartup",))
    assert api.problems(broker) == ["WIPE_NEEDS_CONSENT"]


def test_consent_goes_with_a_withdrawn_revision(api, node, broker, attach):
    current = api.describe(broker)["Configurations"]["Current"]
    wiping = attach(policy(1, WIPING))
    consent(api)
    api.update(broker, Configuration=current)
    api.update(broker, Configuration=wiping)
    assert not api.reboot(node, broker).may_wipe


@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_running_broker_loses_consent_at_once(api, node, broker, attach, withdrawn):
    attach(policy(1, WIPING))
    consent(api)
    assert api.reboot(node, broker).may_wipe
    if withdrawn:
        consent(api, allowed=False)
    else:
        attach(policy(2, WIPING))
        assert apply(api)["needs_restart"] == []
    (spec,) = node.step()
    assert not spec.workload.may_wipe
