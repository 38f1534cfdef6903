"""What is kept, removed and refused."""

from dataclasses import replace

import pytest

from engine_rules.activemq.configuration import RULES
from engine_rules.activemq.configuration.checking import MAX_REMOVALS
from engine_rules.activemq.configuration.permitted import KINDS
from engine_rules.activemq.rules import DEFAULT_CONFIGURATION
from engine_rules.configuration import RemovalReason
from tests.engine_rules.configuration.documents import (
    HERE,
    LDAP_BASES,
    broker,
    check,
    every_placement,
    ldap_rights,
    nested,
    policies,
    refusal,
    rights,
    routes,
)

NOTHING = check().runnable
TEMP = "tempDestinationAuthorizationEntry"


def test_the_default_configuration_is_clean():
    checked = RULES.check(DEFAULT_CONFIGURATION.encode(), replace(HERE, memory_bytes=2**30))
    assert (checked.removals, checked.advice, checked.wiping) == ((), (), ())


def test_everything_in_the_table_can_be_reached_and_is_kept():
    placed = {"broker"}
    for kind, text in every_placement(HERE.build):
        checked = RULES.check(text.encode(), replace(HERE, uses_ldap=True))
        assert checked.removals == ()
        assert f"<{kind}" in checked.runnable
        placed.add(kind)
    assert placed == KINDS.keys()


@pytest.mark.parametrize(
    ("attribute", "written", "runs"),
    [
        ("memoryLimit", " 1 MB ", "1mb"),
        ("memoryLimit", "2048k", "2mb"),
        ("memoryLimit", "1000", "1000"),
        ("useCache", "Yes", "true"),
        ("maxPageSize", "+010", "10"),
        ("expireMessagesPeriod", str(2**63 - 1), str(2**63 - 1)),
        ("messageGroupMapFactoryType", "cached?cacheSize=9", "cached?cacheSize=9"),
    ],
)
def test_a_value_runs_in_one_spelling(attribute, written, runs):
    checked = check(policies(f'<policyEntry queue="a" {attribute}="{written}"/>'))
    assert f'{attribute}="{runs}"' in checked.runnable


@pytest.mark.parametrize(
    ("attribute", "value"),
    [
        ("memoryLimit", "1.5gb"),
        ("memoryLimit", "9999999999999gb"),
        ("maxPageSize", str(2**31)),
        ("maxPageSize", "\u0663"),
        ("useCache", "maybe"),
        ("useCache", "#{true}"),
        ("useCache", "#&#123;true}"),
        ("useCache", "${flag}"),
        ("messageGroupMapFactoryType", "../other"),
    ],
)
def test_a_bad_value_is_removed_by_itself(attribute, value):
    checked = check(policies(f'<policyEntry queue="a" {attribute}="{value}"/>'))
    assert [(r.reason, r.attribute) for r in checked.removals] == [(RemovalReason.VALUE, attribute)]
    assert '<policyEntry queue="a"/>' in checked.runnable


@pytest.mark.parametrize("name", ["#bean", " #bean", "a#{1}", "${a}", "a?b=c", ",", "topic://"])
def test_a_destinations_name_is_only_a_name(name):
    assert check(nested("destinations", f'<queue physicalName="{name}"/>')).runnable == NOTHING


def test_an_attribute_needs_an_engine_that_has_it():
    assert check("", 'maxInflatedDataSize="9"', build="6.2.10").removals == ()
    (removal,) = check("", 'maxInflatedDataSize="9"', build="5.19.2").removals
    assert "6.2 or later, and this is 5.19.2" in removal.message


def test_start_is_stored_but_never_runs_and_the_guides_misspelling_is_mended():
    checked = check("", 'start="false" networkConnectionStartAsync="true"')
    assert checked.removals == ()
    assert checked.runnable == check("", 'networkConnectorStartAsync="true"').runnable


@pytest.mark.parametrize(
    ("inside", "attributes", "hint"),
    [
        ("", 'schedulerSuport="true"', "Did you mean schedulerSupport?"),
        ("", 'brokerName="mine"', "The platform names the broker."),
        ("", 'systemUsage="#usage"', "not permitted"),
        ("", 'persistent="no"', "must be true or false"),
        ("<destinationPolicies/>", "", "Did you mean <destinationPolicy>?"),
        ("<policyMap/>", "", "It belongs in <destinationPolicy>."),
        ("<plugins><statisticsBrokerPlugin xmlns='urn:x'/></plugins>", "", "namespace"),
        ("<i:include xmlns:i='http://www.w3.org/2001/XInclude' href='a'/>", "", "namespace"),
        ("<plugins><bean class='a.B'/></plugins>", "", "Java objects"),
        ("<plugins><![CDATA[x]]></plugins>", "", "Text is not permitted"),
    ],
)
def test_a_removal_says_what_to_write(inside, attributes, hint):
    checked = check(inside, attributes)
    (removal,) = checked.removals
    assert hint in removal.message
    assert checked.runnable == NOTHING


def composite(forward_to, attributes=""):
    inside = nested("forwardTo", f'<queue physicalName="b"/>{forward_to}')
    return routes(f'<compositeQueue name="a" {attributes}>{inside}</compositeQueue>')


@pytest.mark.parametrize(
    ("inside", "rule"),
    [
        (policies('<policyEntry queu="a"/>'), "policyEntry"),
        (policies('<policyEntry queue=">" topic="${a}"/>'), "policyEntry"),
        (policies('<policyEntry useCache="false"/>'), "policyEntry"),
        (rights('<authorizationEntry queue="#a" read="g"/>'), "authorizationEntry"),
        (
            rights('<authorizationEntry queue=">"><destination/></authorizationEntry>'),
            "authorizationEntry",
        ),
        (routes('<virtualTopic topic="a"/>'), "virtualTopic"),
        (routes('<virtualTopic name="a" prefix="("/>'), "virtualTopic"),
        (routes('<compositeQueue name="a"/>'), "compositeQueue"),
        (composite('<filteredDestination queue="c" selector="a ="/>'), "compositeQueue"),
        (composite('<filteredDestination queue="c" selecter="a"/>'), "compositeQueue"),
        (composite('<filteredDestination selector="a"/>'), "compositeQueue"),
        (composite("c"), "compositeQueue"),
        (composite("", 'forwardOnly="flase"'), "compositeQueue"),
        (
            nested("plugins", '<discardingDLQBrokerPlugin dropAll="false" dropOnly="a["/>'),
            "discardingDLQBrokerPlugin",
        ),
        (
            nested("plugins", '<forcePersistencyModeBrokerPlugin persistent="true"/>'),
            "forcePersistencyModeBrokerPlugin",
        ),
        (nested("transportConnectors", '<transportConnector name="x"/>'), "transportConnector"),
    ],
)
def test_a_rule_that_would_change_its_meaning_goes_as_a_whole(inside, rule):
    checked = check(inside)
    assert rule in [r.element for r in checked.removals if r.reason == RemovalReason.ELEMENT]
    assert f"<{rule}" not in checked.runnable


@pytest.mark.parametrize(
    "inside",
    [
        "<plugins><authorizationPlugin/></plugins>",
        rights("").replace("authorizationPlugin", "authorisationPlugin"),
        rights("").replace("plugins", "plugin"),
        rights("").replace("authorizationMap", "simpleAuthorizationMap"),
        rights(f'<{TEMP} read="g"/>'),
        rights("", f'<{TEMP} read="g"/>'),
        rights("", "<tempEntry/>"),
        rights("", nested(TEMP, f"<{TEMP}/>") * 2),
        "<plugins><bean class='a.Authorizer'/></plugins>",
        "<messageAuthorizationPolicy/>",
        ldap_rights(),
    ],
)
def test_a_removal_that_could_widen_rights_is_a_refusal(inside):
    problem = refusal(broker(f"\n{inside}"))
    assert problem.line == 2
    assert "more rights" in problem.reason


def test_a_map_that_loses_its_last_entry_still_denies():
    assert "<authorizationEntries/>" in check(rights("<authorisationEntry/>")).runnable


def test_the_ldap_map_takes_search_bases_but_no_connection():
    connection = 'connectionURL="ldap://a.example" connectionPassword="hunter2"'
    checked = check(ldap_rights(f"{LDAP_BASES} {connection}"), uses_ldap=True)
    assert checked.runnable == check(ldap_rights(), uses_ldap=True).runnable
    assert "hunter2" not in repr(checked)
    for bases in ('queueSearchBase="ou=q"', LDAP_BASES.replace("ou=t", "ldap://a.example/ou=t")):
        assert "topicSearchBase" in refusal(broker(ldap_rights(bases)), uses_ldap=True).reason


def test_repeated_lists_are_joined_and_a_replaced_element_is_reported():
    first, second = "<statisticsBrokerPlugin/>", "<timeStampingBrokerPlugin/>"
    checked = check(nested("plugins", first) + nested("plugins", second))
    assert checked.runnable == check(nested("plugins", first + second)).runnable
    assert [advice.code for advice in checked.advice] == ["lists-merged"]

    first, second = (policies(f'<policyEntry queue="{name}"/>') for name in "ab")
    checked = check(f"{first}\n{second}")
    assert checked.runnable == check(second).runnable
    assert [(r.element, r.line) for r in checked.removals] == [("destinationPolicy", 1)]


def redelivery(attributes):
    path = "plugins/redeliveryPlugin/redeliveryPolicyMap/redeliveryPolicyMap/defaultEntry"
    return nested(path, f"<redeliveryPolicy {attributes}/>")


@pytest.mark.parametrize(
    ("inside", "attributes", "cause"),
    [
        (rights('<authorizationEntry queue="a" read="b"/>') * 2, "", "takes one"),
        (redelivery(""), "", 'needs schedulerSupport="true"'),
        (redelivery('redeliveryDelay="999"'), 'schedulerSupport="true"', "below 1000"),
        (
            policies('<policyEntry queue=">" maxDestinations="1"/>')
            + nested("destinations", '<queue physicalName="a"/><queue physicalName="b"/>'),
            "",
            "declares 2",
        ),
    ],
)
def test_what_would_stop_the_broker_is_refused(inside, attributes, cause):
    assert cause in refusal(broker(inside, attributes)).reason


def test_the_list_of_removals_is_bounded_though_all_are_made():
    checked = check("<x/>" * 1000)
    assert len(checked.removals) == MAX_REMOVALS
    assert "800 more" in checked.removals[-1].message
    assert checked.stored == broker().encode()
    assert "names" in refusal(broker("".join(f"<x{n}/>" for n in range(1000)))).reason
