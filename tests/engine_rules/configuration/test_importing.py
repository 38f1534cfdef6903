"""Self-hosted files."""

from dataclasses import replace

import pytest

from engine_rules.activemq.configuration import RULES
from engine_rules.activemq.configuration.importing import MAX_LINES
from engine_rules.activemq.configuration.java_properties import read_properties
from engine_rules.configuration import BadDocument, Fate, ImportedUser
from tests.engine_rules.configuration.documents import HERE, broker, check, nested, policies

SERVER = b"""\
<beans xmlns="http://www.springframework.org/schema/beans">
  <bean class="example.PropertyPlaceholderConfigurer"/>
  <bean class="example.Reporter"/>
  <broker xmlns="http://activemq.apache.org/schema/core" brokerName="shop"
          schedulerSupport="${scheduler}">
    <destinations>
      <queue physicalName="${site:eu}.${queue}"/>
      <queue physicalName="${ann.password}"/>
    </destinations>
    <persistenceAdapter><jdbcPersistenceAdapter dataSource="#db"/></persistenceAdapter>
    <plugins><simpleAuthenticationPlugin anonymousAccessAllowed="true"><users>
      <authenticationUser username="ann" password="${ann.password}" groups="ops, app"/>
      <authenticationUser username="bob" password="ENC(c2VjcmV0)"/>
      <!-- <authenticationUser username="old" password="hunter3"/> -->
    </users></simpleAuthenticationPlugin></plugins>
    <transportConnectors>
      <transportConnector name="in" uri="nio+ssl://0.0.0.0:1" updateClusterClients="true"/>
      <transportConnector uri="stomp+ssl://0.0.0.0:2?needClientAuth=true"/>
      <transportConnector uri="udp://0.0.0.0:3"/>
    </transportConnectors>
  </broker>
  <import resource="jetty.xml"/>
</beans>
"""
BESIDE = {"site.properties": b"scheduler=true\nqueue=${name}\nname=orders\nann.password=hunter2"}


def imported(inside, beside=None, **surroundings):
    data = broker(inside).encode()
    return RULES.import_server_file(data, beside or {}, replace(HERE, **surroundings))


def test_a_server_file_is_accounted_for_line_by_line():
    result = RULES.import_server_file(SERVER, BESIDE, HERE)
    assert [(line.line, line.subject, line.fate) for line in result.lines] == [
        (2, "bean", Fate.MANAGED),
        (3, "bean", Fate.DROPPED),
        (4, "brokerName", Fate.MANAGED),
        (5, "schedulerSupport", Fate.KEPT),
        (7, "queue", Fate.KEPT),
        (8, "physicalName", Fate.DROPPED),
        (8, "queue", Fate.DROPPED),
        (10, "jdbcPersistenceAdapter", Fate.MANAGED),
        (11, "simpleAuthenticationPlugin", Fate.MANAGED),
        (11, "anonymousAccessAllowed", Fate.DROPPED),
        (12, "authenticationUser", Fate.MANAGED),
        (13, "authenticationUser", Fate.MANAGED),
        (17, "transportConnector", Fate.MANAGED),
        (17, "transportConnector", Fate.KEPT),
        (18, "transportConnector", Fate.MANAGED),
        (18, "needClientAuth", Fate.DROPPED),
        (19, "transportConnector", Fate.DROPPED),
        (22, "import", Fate.MANAGED),
    ]
    expected = check(
        nested("destinations", '<queue physicalName="eu.orders"/>')
        + nested(
            "transportConnectors", '<transportConnector name="openwire" updateClusterClients="1"/>'
        ),
        'schedulerSupport="true"',
    )
    checked = RULES.check(result.document, HERE)
    assert (checked.runnable, checked.removals) == (expected.runnable, ())


def test_passwords_go_to_the_users_and_nowhere_else():
    result = RULES.import_server_file(SERVER, BESIDE, HERE)
    assert result.users == (
        ImportedUser("ann", "hunter2", ("ops", "app")),
        ImportedUser("bob", None, ()),
    )
    assert "hunter" not in repr((result.document, result.lines))
    assert RULES.import_server_file(SERVER, {}, HERE).users[0].password is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_users_come_from_properties_files(encoding):
    beside = {
        "users.properties": "ann = caf\xe9\r\nbob:ENC(x)\r\n".encode(encoding),
        "groups.properties": "ops=ann, \\\r\n  bob\r\napp ann,nobody".encode(encoding),
    }
    assert imported(nested("plugins", "<jaasAuthenticationPlugin/>"), beside).users == (
        ImportedUser("ann", "caf\xe9", ("ops", "app")),
        ImportedUser("bob", None, ("ops",)),
    )


def test_properties_are_read_as_java_reads_them():
    text = "# a \\\n! b\n a\\ b\\=c  = =d\\\\\ne=\\u00e9\\t\\ud83d\\ude00 \nf\ng=1\\\n  #2\\"
    assert read_properties("x", text.encode()) == {
        "a b=c": "=d\\",
        "e": "\xe9\t\U0001f600 ",
        "f": "",
        "g": "1#2",
    }


@pytest.mark.parametrize(
    ("plugin", "uses_ldap", "fate", "words"),
    [
        ("", False, Fate.DROPPED, "Anonymous access is dropped"),
        ("<jaasCertificateAuthenticationPlugin/>", False, Fate.DROPPED, "client certificate"),
        ('<jaasAuthenticationPlugin configuration="Ldap"/>', False, Fate.DROPPED, "LDAP login"),
        ('<jaasAuthenticationPlugin configuration="Ldap"/>', True, Fate.MANAGED, "LDAP"),
        ("<jaasAuthenticationPlugin/>", False, Fate.MANAGED, "no users.properties"),
    ],
)
def test_a_lost_way_of_logging_in_is_said_plainly(plugin, uses_ldap, fate, words):
    (line,) = imported(nested("plugins", plugin), uses_ldap=uses_ldap).lines
    assert line.fate == fate
    assert words in line.message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<beans/>", "no <broker>"),
        ("<beans><broker/><broker/></beans>", "second <broker>"),
        ("<broker><plugins><authorizationPlugin map='#map'/></plugins></broker>", "more rights"),
        ("<broker plugins='#plugins'/>", "more rights"),
    ],
)
def test_what_cannot_be_imported_is_refused(text, cause):
    with pytest.raises(BadDocument, match=f"line 1: .*{cause}"):
        RULES.import_server_file(text.encode(), {}, HERE)


@pytest.mark.parametrize("value", ["${a}", "${a}" * 50, "#{1}", "\\uffff", "a\\u0000"])
def test_a_property_gets_no_more_trust_than_the_file(value):
    queue = nested("destinations", '<queue physicalName="${a}"/>')
    assert b"queue" not in imported(queue, {"a.properties": f"a={value}".encode()}).document


def test_a_long_account_is_cut_where_it_matters_least():
    entries = "".join(f'<policyEntry queue="q{n}"/>\n' for n in range(MAX_LINES))
    lines = imported(f"{policies(entries)}<last/>").lines
    assert len(lines) == MAX_LINES
    assert lines[-1].subject == "last"
