"""The table against each build's own classes: what Spring cannot set stops a broker."""

import subprocess
from pathlib import Path

import pytest

from broker_runtime.activemq.packages import ensure_jars
from engine_rules.activemq.configuration import RULES
from engine_rules.activemq.configuration.permitted import IGNORED, KINDS, LDAP_MAP, RESPELT
from engine_rules.activemq.configuration.tree import CORE_NAMESPACE
from engine_rules.activemq.versions import BUILDS
from engine_rules.configuration import Surroundings
from plumbing.locations import cache_dir
from plumbing.programs import JAVA, ensure_program
from tests.engine_rules.configuration.documents import (
    attributes_of,
    bridge,
    broker,
    every_placement,
    policies,
    rights,
    routes,
)
from tests.engine_rules.configuration.selector_samples import INVALID, USABLE

pytestmark = [pytest.mark.live, pytest.mark.parametrize("build", [b.version for b in BUILDS])]

FACTS = Path(__file__).with_name("EngineFacts.java")


def ask(build, questions, directory):
    jars = ensure_jars(build, cache_dir(), lambda progress: None)
    java = ensure_program(JAVA, cache_dir(), lambda progress: None)
    command = [java, "-XX:TieredStopAtLevel=1", "--class-path", ":".join(map(str, jars)), FACTS]
    output = subprocess.check_output(command, input="\n".join(questions), text=True, cwd=directory)
    answers = [line[7:] for line in output.splitlines() if line.startswith("answer ")]
    return dict(zip(questions, answers, strict=True))


def spring_file(text, build, path):
    checked = RULES.check(text.encode(), Surroundings(build, False, lambda host, port: True))
    assert checked.removals == ()
    unstarted = checked.runnable.replace(f'"{CORE_NAMESPACE}"', f'"{CORE_NAMESPACE}" start="false"')
    path.write_text(
        f'<beans xmlns="http://www.springframework.org/schema/beans">{unstarted}</beans>'
    )
    return f"file:{path}"


def test_the_engine_has_exactly_the_setters_and_selectors_that_we_say(build, tmp_path):
    questions = [f"setters {kind}" for kind in KINDS] + [f"parse {s}" for s in USABLE + INVALID]
    answers = ask(build, questions, tmp_path)
    for name, kind in KINDS.items():
        setters = dict(setter.split(":") for setter in answers[f"setters {name}"].split())
        ours = {
            RESPELT.get(attribute, attribute): value_type.java_type.lower()
            for attribute, value_type in attributes_of(name, build).items()
            if (name, attribute) not in IGNORED
        }
        theirs = {
            attribute: setters[attribute].lower()
            for attribute in kind.attributes
            if attribute in setters and (name, attribute) not in IGNORED
        }
        assert ours == theirs, name
        assert kind.slots.keys() <= setters.keys(), name
    assert tuple(s for s in USABLE + INVALID if answers[f"parse {s}"] == "ok") == USABLE


def test_spring_loads_every_element_wherever_it_may_stand(build, tmp_path):
    # The LDAP map connects as it loads, so only its setters are checked.
    texts = [text for kind, text in every_placement(build) if kind != LDAP_MAP]
    texts += [
        broker(rights("") + routes("")),
        broker(
            bridge("masterslave:(ssl://127.0.0.1:1?soTimeout=5,ssl://[::1]:1)?minConnectTime=1")
        ),
    ]
    questions = [
        f"load {spring_file(text, build, tmp_path / f'{number}.xml')}"
        for number, text in enumerate(texts)
    ]
    two_targets = broker(policies('<policyEntry topic="a" queue="b" tempTopic="true"/>'))
    questions.append(f"target {spring_file(two_targets, build, tmp_path / 'targets.xml')}")
    *loaded, target = ask(build, questions, tmp_path).values()
    assert set(loaded) == {"ok"}
    assert target == "topic://a"
