"""Releases that the operator adds, with made-up jars and a script in place of Maven."""

import hashlib
import sys

import pytest

from broker_runtime.activemq import packages
from broker_runtime.activemq.packages import catalogue
from broker_runtime.activemq.packages.lock_file import Artifact, Jar, parse_lock, render_lock
from plumbing.errors import ActionableError

SHIPPED = [
    "org.apache.activemq:activemq-broker:1.1.0",
    "org.apache.activemq:activemq-jaas:1.1.0",
    "org.apache.activemq:activemq-http:1.0.9",
    "org.springframework:spring-core:6.1.9",
    "org.eclipse.jetty:jetty-server:11.0.1",
    "org.slf4j:slf4j-api:2.0.5",
    "org.apache.logging.log4j:log4j-api:2.1.0",
    "org.apache.logging.log4j:log4j-core:2.1.0",
]
ALSO_SERVED = [
    "org.apache.activemq:activemq-broker:1.1.1",
    "org.apache.activemq:activemq-http:1.1.1",
    "org.springframework:spring-core:6.1.10",
    "org.eclipse.jetty:jetty-server:12.0.0",
    "org.slf4j:slf4j-api:2.0.4",
    "org.apache.logging.log4j:log4j-api:2.2.0",
]
PARENT = {"spring": "6.1.10", "jetty": "12.0.0", "slf4j": "2.0.4", "log4j": "2.2.0"}
MAVEN = """
import pathlib, re, sys
repository = pathlib.Path(sys.argv[-2].partition("=")[2])
pattern = "<dependency><groupId>(.*?)<.*?Id>.*?Id>(.*?)<.*?<version>(.*?)<.*?<type>(.*?)<"
for group, name, version, kind in re.findall(pattern, open("pom.xml").read()):
    path = repository.joinpath(*group.split("."), name, version, f"{name}-{version}.{kind}")
    if content := served.get(f"{group}:{name}:{version}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    else:
        print(f"[ERROR] Could not {verb} artifact {group}:{name}:{kind}:{version} in central")
"""


def ignore(progress):
    pass


def lock_of(*names):
    sums = {name: hashlib.sha256(name.encode()).hexdigest() for name in names}
    return render_lock([Jar(Artifact(*name.split(":")), sums[name]) for name in names])


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def mvn(tmp_path, monkeypatch):
    (tmp_path / "1.1.0.lock").write_text(lock_of(*SHIPPED))
    monkeypatch.setattr(catalogue, "LOCKS", tmp_path)
    served = {name: name for name in SHIPPED + ALSO_SERVED}
    properties = "".join(f"<{name}-version>{v}</{name}-version>" for name, v in PARENT.items())
    served["org.apache.activemq:activemq-parent:1.1.1"] = properties
    (tmp_path / "bin").mkdir()
    (tmp_path / "release").write_text('JAVA_VERSION="17"')
    for name in ("java", "javac", "mvn"):
        (tmp_path / "bin" / name).touch(0o755)
    mvn = tmp_path / "bin/mvn"
    mvn.write_text(f"#!{sys.executable} -IS\nserved, verb = {served!r}, 'find'\n{MAVEN}")
    monkeypatch.setenv("MQPLANE_JAVA_HOME", str(tmp_path))
    monkeypatch.setenv("MQPLANE_MAVEN", str(mvn))
    return mvn


def test_a_release_takes_what_is_served_newer_and_of_the_same_major_version(cache):
    lock = packages.resolve_build("1.1.1", cache, ignore)
    expected = [ALSO_SERVED[0], *SHIPPED[1:3], ALSO_SERVED[2], *SHIPPED[4:]]
    assert parse_lock(lock, "ours") == parse_lock(lock_of(*expected), "expected")
    kept = [line.split()[2].rstrip(":,") for line in lock.splitlines() if line.startswith("# Kept")]
    assert sorted(kept) == sorted([*SHIPPED[1:3], *SHIPPED[6:]])
    assert packages.verify("1.1.1", cache) == []


@pytest.mark.parametrize(
    ("build", "message"),
    [
        *((bad, "not the number of") for bad in ("1.1", "", "../1.1.1", "1.1.01", "1.1.1\n")),
        ("1.2.0", r"only releases of the lines 1\.1"),
        ("1.1.7", r"has no org\.apache\.activemq:activemq-broker:1\.1\.7"),
    ],
)
def test_what_cannot_be_added_is_explained(cache, build, message):
    with pytest.raises(ActionableError, match=message):
        packages.resolve_build(build, cache, ignore)


def test_a_failed_transfer_is_not_taken_for_a_module_that_is_not_served(mvn, cache):
    mvn.write_text(mvn.read_text().replace("'find'", "'transfer'"))
    with pytest.raises(ActionableError, match="could not transfer"):
        packages.resolve_build("1.1.1", cache, ignore)


def test_a_learnt_build_installs_and_a_shipped_one_is_never_overridden(cache):
    packages.learn_build("1.1.1", lock_of(ALSO_SERVED[0]), cache)
    packages.learn_build("1.1.0", lock_of(SHIPPED[0]), cache)
    assert len(packages.ensure_jars("1.1.1", cache, ignore)) == 1
    assert len(packages.ensure_jars("1.1.0", cache, ignore)) == len(SHIPPED)


@pytest.mark.parametrize("lock", ["", "[", "format = 1\n[jars]", lock_of(SHIPPED[0])])
def test_a_bad_lock_is_not_learnt(cache, lock):
    with pytest.raises(ActionableError, match=r"The lock of ActiveMQ 1\.1\.1"):
        packages.learn_build("1.1.1", lock, cache)
    assert catalogue.find_lock("1.1.1", cache) is None


def test_an_added_build_travels_to_a_machine_with_no_network(mvn, cache, tmp_path, monkeypatch):
    lock = packages.resolve_build("1.1.1", cache, ignore)
    archive, offline = tmp_path / "engines.zip", tmp_path / "offline"
    packages.export_packages(["1.1.0", "1.1.1"], cache, archive, ignore)
    mvn.unlink()
    assert packages.import_packages(archive, offline, ignore) == ["1.1.0", "1.1.1"]
    monkeypatch.setattr(catalogue, "_learnt", {})  # as in the next process
    assert packages.resolve_build("1.1.1", offline, ignore) == lock
