"""Files as people save them, and files that are refused at once."""

import codecs

import pytest

from engine_rules.activemq.configuration import RULES
from engine_rules.activemq.configuration.reading import MAX_DEPTH
from engine_rules.activemq.configuration.tree import CORE_NAMESPACE
from engine_rules.configuration import MAX_DOCUMENT_BYTES
from tests.engine_rules.configuration.documents import HERE, broker, check, nested, refusal

PLAIN = broker('\n<destinations>\n  <queue physicalName="caf\xe9"/>\n</destinations>\n')


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{PLAIN}'


SAVED = {
    "mark": PLAIN.encode("utf-8-sig"),
    "utf-16": declared("UTF-16").encode("utf-16"),
    "utf-16 without a mark": PLAIN.encode("utf-16-be"),
    "utf-16 that says utf-8": codecs.BOM_UTF16_BE + declared("UTF-8").encode("utf-16-be"),
    "utf-8 that says utf-16": declared("utf-16").encode(),
    "utf-32": PLAIN.encode("utf-32"),
    "latin-1": declared("ISO-8859-1").encode("latin-1"),
    "latin-1 undeclared": PLAIN.encode("latin-1"),
    "latin-1 that says utf-8": declared("UTF-8").encode("latin-1"),
    "crlf": PLAIN.replace("\n", "\r\n").encode(),
    "blank lines": f"\n \r\n{declared('UTF-8')}".encode("utf-8-sig"),
    "no namespace": PLAIN.replace(f'xmlns="{CORE_NAMESPACE}"', "").encode(),
    "prefix": PLAIN.replace("<", "<q:").replace("<q:/", "</q:").replace("ns=", "ns:q=").encode(),
    "schema hint": PLAIN.replace(
        "xmlns=", 'xmlns:s="http://www.w3.org/2001/XMLSchema-instance" s:schemaLocation="a" xmlns='
    ).encode(),
    "comments": PLAIN.replace("\n", "<!-- #{1} --><?note?>").encode(),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_runs_the_same_and_comes_back_unchanged(data):
    checked = RULES.check(data, HERE)
    assert checked.stored == data
    assert checked.runnable == (
        f'<broker xmlns="{CORE_NAMESPACE}">\n  <destinations>\n'
        '    <queue physicalName="caf\xe9"/>\n  </destinations>\n</broker>\n'
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_removal_leaves_the_rest_of_the_file_as_it_was(encoding, newline):
    def saved(*lines):
        return newline.join(lines).encode(encoding)

    top = ("", "<!-- caf\xe9 -->", "<broker  persistent='true'")
    data = saved(
        *top, "   useJmx='a>b'>", "  <sslContext>", "<x/></sslContext> ", "  oops", "</broker>"
    )
    checked = RULES.check(data, HERE)
    assert checked.stored == saved(*top[:2], f"{top[2]}>", "</broker>")
    assert [(r.line, r.element, r.attribute) for r in checked.removals] == [
        (4, "broker", "useJmx"),
        (5, "sslContext", None),
        (7, "#text", None),
    ]


def test_a_removal_does_not_turn_latin_1_into_other_utf_8():
    queue = nested("destinations", '<queue physicalName="\xc3\xa9"/>')
    checked = RULES.check(broker(queue, 'x="\xff"').encode("latin-1"), HERE)
    assert RULES.check(checked.stored, HERE).runnable == checked.runnable


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("\n\n<broker>\n  <plugins>\n</broker>", 5, 3, "<plugins> of line 4 is not closed"),
        ('\ufeff  <broker a="\xe9 & b"/>', 1, 17, "write & as &amp;"),
        ("<broker>\r\n&nbsp;</broker>", 2, 1, "entities are not permitted"),
        ("<broker a='1'\n a='2'/>", 2, 2, "duplicate attribute"),
        ("<!-- a -->\n<?xml version='1.0'?><broker/>", 2, 1, "nothing may come before"),
        ("<q:broker/>", 1, 1, "prefix q is not declared"),
        ("\n<!DOCTYPE b [<!ENTITY e 'x'>]><broker>&e;</broker>", 2, 1, "DTDs"),
        ("<!DOCTYPE broker SYSTEM 'absent.dtd'><broker/>", 1, 1, "DTDs"),
        (" \n", 1, None, "empty"),
        ("\n<beans><broker/></beans>", 2, None, "mqplane config import"),
        ("<policyMap/>", 1, None, "this has <policyMap>"),
        ("<broker xmlns='urn:other'/>", 1, None, "another namespace"),
        ("<?xml version='1.0' encoding='unicode_escape'?><broker/>", 1, None, "not supported"),
    ],
)
def test_a_refusal_gives_the_place_in_the_users_file(text, line, column, cause):
    problem = refusal(text)
    assert (problem.line, problem.column) == (line, column)
    assert cause in problem.reason


def test_broken_utf_16_is_refused():
    assert "not valid utf-16" in refusal(PLAIN.encode("utf-16")[:-1]).reason


def test_size_and_depth_have_limits():
    largest = PLAIN.encode().ljust(MAX_DOCUMENT_BYTES)
    assert RULES.check(largest, HERE).stored == largest
    assert "limit is 524,288" in refusal(largest + b" ").reason
    assert check(nested("/".join("x" * (MAX_DEPTH - 1)), "")).removals
    assert "nested" in refusal(broker(nested("/".join("x" * MAX_DEPTH), ""))).reason
