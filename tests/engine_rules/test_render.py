from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from contracts.specs import Directory, Login
from engine_rules.activemq.render import BROKER_FILE, render, render_users
from engine_rules.activemq.render_jvm import heap_bytes, jvm_options
from engine_rules.activemq.render_xml import Unrenderable
from engine_rules.rendering import Placement
from tests.broker_runtime.specs import GIB, MIB, PROTOCOLS, configured, limited, make_spec

PLACEMENT = Placement("b-1", "b-1-1", "127.0.0.1", GIB)


def broker_of(placement=PLACEMENT, **workload):
    text = render(make_spec(**workload).workload, placement)[BROKER_FILE]
    return etree.fromstring(text.encode())[0]


def uris(broker):
    return {c.get("name"): urlsplit(c.get("uri")) for c in broker.iter("{*}transportConnector")}


def test_each_listener_gets_a_connector_with_a_frame_limit():
    connectors = uris(broker_of(plain=PROTOCOLS))
    assert [uri.scheme for uri in connectors.values()] == [
        *("ssl", "amqp+ssl", "stomp+ssl", "mqtt+ssl", "wss"),
        *("tcp", "amqp", "stomp", "mqtt", "ws"),
    ]
    for uri in connectors.values():
        assert parse_qs(uri.query)["wireFormat.maxFrameSize"] == [str(100 * MIB)]


@pytest.mark.parametrize("address", ["0.0.0.0", "10.1.2.3", "::", "fd00::1"])
def test_connectors_bind_the_nodes_address(address):
    broker = broker_of(Placement("b-1", "b-1-1", address, 0))
    assert {uri.hostname for uri in uris(broker).values()} == {address}


def test_the_tenant_tunes_but_the_platform_wins():
    inside = """
        <persistenceAdapter><kahaDB directory="/etc" indexCacheSize="7"/></persistenceAdapter>
        <persistenceAdapter><kahaDB directory="/var"/></persistenceAdapter>
        <systemUsage><systemUsage sendFailIfNoSpace="true">
          <storeUsage><storeUsage percentLimit="100"/></storeUsage>
        </systemUsage></systemUsage>
        <transportConnectors>
          <transportConnector name="openwire" uri="vm://x" updateClusterClients="true"/>
          <transportConnector name="mine" uri="tcp://0.0.0.0:1"/>
        </transportConnectors>"""
    broker = broker_of(configuration=configured(inside, 'brokerName="x" schedulerSupport="true"'))
    assert (broker.get("brokerName"), broker.get("schedulerSupport")) == ("b-1", "true")
    (store,) = broker.iter("{*}kahaDB")
    assert (store.get("directory"), store.get("indexCacheSize")) == ("store/kahadb", "7")
    assert broker.find("{*}systemUsage/{*}systemUsage").get("sendFailIfNoSpace") == "true"
    assert broker.find(".//{*}storeUsage/{*}storeUsage").attrib == {"limit": str(GIB)}
    assert list(uris(broker)) == [f"{protocol}-tls" for protocol in PROTOCOLS]
    assert uris(broker)["openwire-tls"].scheme == "ssl"
    assert broker.find(".//{*}transportConnector").get("updateClusterClients") == "true"


@pytest.mark.parametrize(("given_", "rendered"), [("", "70"), ('percentOfJvmHeap="35"', "35")])
def test_the_tenant_may_set_the_share_of_the_heap(given_, rendered):
    usage = f"<memoryUsage><memoryUsage {given_}/></memoryUsage>"
    inside = f"<systemUsage><systemUsage>{usage}</systemUsage></systemUsage>"
    memory = broker_of(configuration=configured(inside)).find(".//{*}memoryUsage/{*}memoryUsage")
    assert memory.attrib == {"percentOfJvmHeap": rendered}


@pytest.mark.parametrize(
    ("attributes", "asked"),
    [
        ('persistent="true" deleteAllMessagesOnStartup="false"', ""),
        ('persistent=" 0 "', "persistent=false"),
        (
            'persistent="false" deleteAllMessagesOnStartup="TRUE"',
            "deleteAllMessagesOnStartup,persistent=false",
        ),
    ],
)
def test_wiping_settings_reach_the_launcher_but_never_the_xml(attributes, asked):
    workload = {"configuration": configured("", attributes), "may_wipe": True}
    broker = broker_of(**workload)
    assert (broker.get("persistent"), broker.get("deleteAllMessagesOnStartup")) == ("true", "false")
    options = jvm_options(make_spec(**workload).workload, PLACEMENT)
    assert f"-Dmqplane.wipingSettings={asked}" in options


def test_a_directorys_map_needs_a_directory_and_says_nothing_of_how_to_connect():
    cached = '<cachedLDAPAuthorizationMap queueSearchBase="ou=Q" connectionURL="ldap://SECRET"/>'
    plugin = f"<authorizationPlugin><map>{cached}</map></authorizationPlugin>"
    configuration = configured(f"<plugins><statisticsBrokerPlugin/>{plugin}</plugins>")
    with pytest.raises(Unrenderable, match="LDAP authentication"):
        broker_of(configuration=configuration)
    required = [name for name, field in Directory.model_fields.items() if field.is_required()]
    directory = Directory(**dict.fromkeys(required, "SECRET") | {"urls": ["ldaps://SECRET"]})
    broker = broker_of(configuration=configuration, directory=directory)
    assert b"SECRET" not in etree.tostring(broker)
    (setting,) = broker.find("{*}plugins")[1].iter("{*}property")
    assert setting.attrib == {"name": "queueSearchBase", "value": "ou=Q"}


def test_a_declared_encoding_does_not_garble_the_text():
    queue = '<destinations><queue physicalName="grüße"/></destinations>'
    document = '<?xml version="1.0" encoding="ISO-8859-1"?>' + configured(queue)
    assert broker_of(configuration=document).find(".//{*}queue").get("physicalName") == "grüße"


@pytest.mark.parametrize(
    "configuration",
    [
        "",
        "<broker/>",
        configured("<plugins><authorizationPlugin/><authorizationPlugin/></plugins>"),
        '<!DOCTYPE broker [<!ENTITY x "y">]>' + configured(""),
        configured("", 'brokerId="&#35;{6*7}"'),
    ],
)
def test_a_document_that_was_not_sanitised_is_refused(configuration):
    with pytest.raises(Unrenderable):
        broker_of(configuration=configuration)


def test_no_other_string_of_the_tenants_reaches_the_xml_or_the_command():
    login = Login(username="TENANT", password_hash="TENANT", groups=("TENANT",))
    workload = make_spec(host_name="TENANT", logins=[login]).workload
    assert "TENANT" not in render(workload, PLACEMENT)[BROKER_FILE]
    assert "TENANT" not in " ".join(jvm_options(workload, PLACEMENT))


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.lists(st.text(min_size=1), min_size=2, max_size=4), max_size=3))
def test_any_text_survives_the_users_file(rows):
    logins = tuple(Login(username=r[0], password_hash=r[1], groups=r[2:]) for r in rows)
    _, *lines = render_users(logins).splitlines()
    assert [[unquote(field) for field in line.split(" ")] for line in lines] == rows


@pytest.mark.parametrize(
    ("memory", "heap", "collector"), [(GIB, 512 * MIB, "Serial"), (8 * GIB, 5 * GIB, "G1")]
)
def test_the_jvm_fits_the_size(memory, heap, collector):
    options = jvm_options(make_spec(limits=limited(memory_bytes=memory)).workload, PLACEMENT)
    assert heap_bytes(memory) == heap
    assert {f"-Xmx{heap // MIB}m", f"-XX:+Use{collector}GC"} <= set(options)
