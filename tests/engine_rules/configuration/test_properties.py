"""What holds for every document, through the sanitiser and the renderer."""

from contextlib import suppress
from dataclasses import replace
from xml.sax.saxutils import quoteattr

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from engine_rules.activemq.configuration import RULES
from engine_rules.activemq.configuration.permitted import KINDS, LDAP_MAP
from engine_rules.activemq.configuration.tree import CORE_NAMESPACE, Element
from engine_rules.configuration import BadDocument
from tests.engine_rules.configuration.documents import HERE, check, good_values, rendered

HOSTILE = ("#{6*7}", "a#{1}", "${a}", "#bean", " #bean", "", "a?b=c", "static:(vm://a)", "<&\"'>")
STRANGERS = ("bean", "uri", "sslContext", "queue", "policyEntri", "password", "class")
randoms = st.randoms(use_true_random=True)  # seeded, and far cheaper than a draw for each choice


def grow(random, name, faults):
    kind = KINDS[name]
    element = Element(name)
    for attribute, value_type in kind.attributes.items():
        if attribute in (*kind.required, "queue", "schedulerSupport") or random.random() < 0.15:
            hostile = random.random() < faults
            values = HOSTILE if hostile else list(good_values(value_type))[:2]
            element.attributes[attribute] = random.choice(values)
    for slot_name, slot in kind.slots.items():
        if slot_name in kind.required or random.random() < 0.5:
            count = random.randint(1, 2) if slot.is_list else 1
            kinds = random.choices([k for k in slot.kinds if k != LDAP_MAP], k=count)
            holder = Element(slot_name, children=[grow(random, k, faults) for k in kinds])
            element.children += [holder] * (2 if random.random() < faults else 1)
    for part in (element, *element.children):
        if random.random() < faults:
            part.attributes[random.choice(STRANGERS)] = random.choice(HOSTILE)
        if random.random() < faults:
            part.children.append(Element(random.choice(STRANGERS)))
    return element


def save(root, random):
    """One of the many files that mean `root`."""
    prefix, namespace = random.choice([("", ""), ("", "xmlns"), ("q:", "xmlns:q")])
    gap = random.choice(["", "\n", "\r\n\t", "<!-- caf\xe9 -->"])

    def write(element, holds_list, declaration=""):
        attributes = [f"{n}={quoteattr(value)}" for n, value in element.attributes.items()]
        random.shuffle(attributes)
        children = list(element.children)
        if not holds_list:
            random.shuffle(children)
        inside = gap.join(write(child, not holds_list) for child in children)
        tag = prefix + element.name
        return f"<{tag} {declaration} {' '.join(attributes)}>{gap}{inside}{gap}</{tag}>"

    lead = random.choice(["", "\n\n<?xml version='1.0' encoding='UTF-8'?>\n"])
    text = lead + write(root, False, namespace and f'{namespace}="{CORE_NAMESPACE}"')
    return text.encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "latin-1"]))


def checked_or_none(data):
    with suppress(BadDocument):
        return RULES.check(data, HERE)
    return None


def names_in(xml):
    for element in etree.fromstring(xml.encode()).iter():
        yield etree.QName(element).localname
        yield from element.attrib


PERMITTED = {name for k, kind in KINDS.items() for name in (k, *kind.attributes, *kind.slots)}
PLATFORM = set(names_in(rendered(check().runnable)))


@given(randoms)
@settings(max_examples=100)
def test_what_is_stored_is_clean_and_runs_as_the_original_would(random):
    data = save(grow(random, "broker", faults=0.03), random)
    if checked := checked_or_none(data):
        assert (checked.stored == data) == (not checked.removals)
        again = RULES.check(checked.stored, HERE)
        assert replace(again, advice=()) == replace(checked, removals=(), advice=())
        assert RULES.check(checked.runnable.encode(), HERE).runnable == checked.runnable


@given(randoms)
@settings(max_examples=100)
def test_no_expression_or_unpermitted_name_reaches_the_broker(random):
    document = grow(random, "broker", faults=0.1)
    if checked := checked_or_none(save(document, random)):
        xml = rendered(checked.runnable)
        assert not [sign for sign in ("#{", "${", '"#', '" #', 'uri="static:(vm') if sign in xml]
        assert set(names_in(checked.runnable)) <= PERMITTED
        assert not {"bean", "sslContext", "class"} & (set(names_in(xml)) - PLATFORM)
        guards = len(document.at("plugins/authorizationPlugin"))
        assert checked.runnable.count("<authorizationPlugin>") == guards


@given(randoms)
@settings(max_examples=80)
def test_all_ways_of_saving_a_document_run_the_same(random):
    document = grow(random, "broker", faults=0)
    results = [checked_or_none(save(document, random)) for _ in range(3)]
    assert len({checked and checked.runnable for checked in results}) == 1


@given(randoms, st.binary(max_size=6))
@settings(max_examples=100)
def test_a_damaged_file_is_refused_with_a_line_or_gives_a_clean_document(random, damage):
    data = save(grow(random, "broker", faults=0.03), random)
    start = random.randrange(len(data))
    data = data[:start] + damage + data[start + random.randrange(8) :]
    for attempt in (
        lambda: RULES.check(data, HERE).stored,
        lambda: RULES.import_server_file(data, {"users.properties": damage}, HERE).document,
    ):
        try:
            document = attempt()
        except BadDocument as problem:
            refusal = problem
        else:
            assert RULES.check(document, HERE).removals == ()
            continue
        assert "line " in str(refusal)


@given(randoms)
@settings(max_examples=60)
def test_a_live_plan_is_runnable_and_leaves_only_what_it_names(random):
    pair = [checked_or_none(save(grow(random, "broker", faults=0), random)) for _ in range(2)]
    if all(pair):
        current, wanted = (checked.runnable for checked in pair)
        plan = RULES.plan_live(current, wanted)
        assert (plan.document == wanted) == (not plan.needs_restart)
        assert (plan.document == current) == (not plan.applied)
        assert RULES.plan_live(plan.document, wanted) == replace(plan, applied=())
