"""`mqplane config`, against a running plane."""

import codecs

import pytest

from tests.end_to_end.clients import LoginRefused, Refused
from tests.end_to_end.documents import document, nested, policies

SERVER_FILE = """\
<?xml version="1.0" encoding="UTF-8"?>
<beans xmlns="http://www.springframework.org/schema/beans">
  <broker xmlns="http://activemq.apache.org/schema/core" brokerName="old" schedulerSupport="true">
    <persistenceAdapter><kahaDB directory="${activemq.data}/kahadb"/></persistenceAdapter>
    <plugins>
      <jaasAuthenticationPlugin configuration="activemq"/>
      <authorizationPlugin><map><authorizationMap><authorizationEntries>
        <authorizationEntry queue="shop.>" read="shop" write="shop" admin="shop"/>
        <authorizationEntry topic="ActiveMQ.Advisory.>" read="shop" write="shop" admin="shop"/>
      </authorizationEntries></authorizationMap></map></authorizationPlugin>
    </plugins>
    <transportConnectors>
      <transportConnector name="stomp" uri="stomp://0.0.0.0:61613"/>
    </transportConnectors>
  </broker>
  <import resource="jetty.xml"/>
</beans>
"""


def test_a_file_is_validated_stored_shown_and_compared(plane, tmp_path):
    clean, windows, faulty = (tmp_path / name for name in ("clean", "windows", "faulty"))
    text = document("\n" + policies('<policyEntry queue=">" queuePrefetch="5"/>') + "\n")
    clean.write_text(text)
    windows.write_bytes(codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"))
    faulty.write_text(text.replace("queuePrefetch", "queuePrefech"))

    assert "is fine" in plane.run("config", "validate", windows).out
    complaint = plane.run("config", "validate", faulty, succeeds=False).out
    assert f"{faulty}:2: left out:" in complaint
    assert "queuePrefetch" in complaint

    assert plane.json("config", "create", "tuned", windows)["revision"] == 2
    assert plane.run("config", "show", "tuned").stdout == windows.read_bytes()
    assert plane.json("config", "diff", "tuned", clean)["same"]
    assert "left out" in plane.run("config", "update", "tuned", faulty, "-m", "oops").err
    changes = plane.json("config", "diff", "tuned:2", "tuned:3")["diff"].splitlines()
    assert [line[0] for line in changes if "queuePrefetch" in line] == ["-"]
    assert plane.json("config", "revisions", "tuned")[-1]["description"] == "oops"
    rendered = plane.run("config", "show", "tuned:2", "--rendered").out
    assert 'queuePrefetch="5"' in rendered
    assert "<transportConnector " in rendered

    assert "tuned" in plane.run("config", "list").out
    plane.run("config", "delete", "tuned", "--yes")
    assert "no configuration" in plane.run("config", "show", "tuned", succeeds=False).err


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (document("\n\n<plugins>"), "line 3, column"),
        ('<!DOCTYPE broker [<!ENTITY e "x">]>' + document(), "DTD"),
        (SERVER_FILE, "mqplane config import"),
        (document(" " * 600_000), "512 KiB"),
    ],
    ids=["malformed", "entities", "a whole server", "too large"],
)
def test_an_unusable_file_is_refused_and_nothing_is_made(plane, tmp_path, content, said):
    (tmp_path / "file").write_text(content)
    assert said in plane.run("config", "create", "never", tmp_path / "file", succeeds=False).err
    names = [
        each["Name"] for each in plane.mq.list_configurations(MaxResults=100)["Configurations"]
    ]
    assert "never" not in names


def test_a_connector_to_a_stranger_is_left_out(plane, tmp_path):
    connector = '<networkConnector uri="static:(ssl://localhost:9)"/>'
    (tmp_path / "file").write_text(document(nested("networkConnectors", connector)))
    assert "allowed_hosts" in plane.run("config", "validate", tmp_path / "file", succeeds=False).out


def test_a_self_hosted_server_moves_in_with_its_users_and_rights(plane, clients, tmp_path):
    (tmp_path / "activemq.xml").write_text(SERVER_FILE)
    (tmp_path / "users.properties").write_text("till=a good long password\r\nweak=weak\r\n")
    (tmp_path / "groups.properties").write_text("shop=till\r\n")

    report = plane.run("config", "import", tmp_path / "activemq.xml", "--dry-run").out
    assert "a good long password" not in report
    assert "must be 12 to 250 characters" in report
    moved = plane.json(
        "config", "import", tmp_path / "activemq.xml", "--broker", "moved", "--users"
    )
    fates = {each["line"]: each["fate"] for each in moved["lines"]}
    assert (fates[7], fates[13], fates[16]) == ("kept", "managed", "managed")

    view = plane.view("moved")
    till = clients.connect(plane, view, user="till", password="a good long password")
    till.send("queue", "shop.sales", "sold")
    with pytest.raises(LoginRefused):
        clients.connect(plane, view, user="weak", password="weak")
    weak = clients.connect(plane, view, user="weak", password=moved["made_up_passwords"]["weak"])
    with pytest.raises(Refused, match="not authorized"):
        weak.send("queue", "shop.sales", "not in the group")
    plane.delete(view["id"])
