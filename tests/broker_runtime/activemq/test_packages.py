"""Locks, checking, repair and archives, with made-up jars and a script in place of Maven."""

import hashlib
import json
import os
import zipfile

import pytest

from broker_runtime.activemq import packages
from broker_runtime.activemq.packages import catalogue
from broker_runtime.activemq.packages.java_network import network_options
from broker_runtime.activemq.packages.lock_file import Artifact, Jar, read_lock, render_lock
from engine_rules.activemq.versions import BUILDS, nearest_build
from plumbing.errors import ActionableError
from plumbing.text import read_toml

BUILD = "1.0.0"
CONTENTS = {
    Artifact("org.example", "zebra", BUILD): b"the first jar",
    Artifact("org.example", "agent", "2", "fat"): b"the second jar",
}


def ignore(progress):
    pass


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def mvn(tmp_path, cache, monkeypatch):
    """Offers BUILD, through a Maven that copies `mirror` into the local repository."""
    locks = tmp_path / "locks"
    locks.mkdir()
    jars = [Jar(key, hashlib.sha256(content).hexdigest()) for key, content in CONTENTS.items()]
    (locks / f"{BUILD}.lock").write_text(render_lock(jars))
    monkeypatch.setattr(catalogue, "LOCKS", locks)
    for artifact, content in CONTENTS.items():
        artifact.path_in(tmp_path / "mirror").parent.mkdir(parents=True)
        artifact.path_in(tmp_path / "mirror").write_bytes(content)
    (tmp_path / "bin").mkdir()
    (tmp_path / "release").write_text('JAVA_VERSION="17"')
    for name in ("java", "javac", "mvn"):
        (tmp_path / "bin" / name).touch(0o755)
    mvn = tmp_path / "bin/mvn"
    mvn.write_text(f"#!/bin/sh\ncp -R '{tmp_path}/mirror/org' '{cache}/maven/repository'\n")
    monkeypatch.setenv("MQPLANE_JAVA_HOME", str(tmp_path))
    monkeypatch.setenv("MQPLANE_MAVEN", str(mvn))
    return mvn


@pytest.fixture
def archive(mvn, cache, tmp_path):
    packages.export_packages([BUILD], cache, tmp_path / "engines.zip", ignore)
    mvn.unlink()
    return tmp_path / "engines.zip"


def test_every_build_has_a_lock_that_matches_its_coordinates():
    coordinates = read_toml(catalogue.LOCKS / "coordinates.toml")
    assert (
        sorted(build.version for build in BUILDS)
        == catalogue.shipped_builds()
        == sorted(coordinates)
    )
    for build, rows in coordinates.items():
        listed = [(row.split()[0], entry) for row in rows for entry in row.split()[1:]]
        locked = [jar.artifact for jar in read_lock(catalogue.LOCKS / f"{build}.lock")]
        assert listed == [
            (f"{a.group}:{a.version}", f"{a.name}:{a.classifier}".rstrip(":")) for a in locked
        ]
        assert locked[0].version == build


def test_older_5x_versions_run_on_5_19():
    assert nearest_build("5.17.6").line == "5.19"


@pytest.mark.parametrize("build", ["9.9.9", "../6.3.3", ""])
def test_an_unknown_build_is_refused(cache, build):
    with pytest.raises(ActionableError, match="has no ActiveMQ build"):
        packages.ensure_jars(build, cache, ignore)


@pytest.mark.parametrize(
    "text", ["format = 2\n[jars]", f'format = 1\n[jars]\n"a:../b:1" = "{"0" * 64}"', "format = 1"]
)
def test_a_malformed_lock_is_refused(tmp_path, cache, text):
    (tmp_path / "bad.lock").write_text(text)
    with pytest.raises(ActionableError, match=r"bad\.lock"):
        packages.fetch_locked(tmp_path / "bad.lock", tmp_path / "jars", cache, ignore)


def test_jars_come_in_lock_order_and_are_shared_whatever_the_umask(mvn, cache):
    assert not packages.is_installed(BUILD, cache)
    umask = os.umask(0o077)
    try:
        jars = packages.ensure_jars(BUILD, cache, ignore)
    finally:
        os.umask(umask)
    assert [jar.read_bytes() for jar in jars] == list(CONTENTS.values())
    assert {jar.stat().st_mode & 0o777 for jar in jars} == {0o644}
    assert {directory.stat().st_mode & 0o777 for directory in jars[0].parents[:3]} == {0o755}
    mvn.unlink()
    assert packages.is_installed(BUILD, cache)
    assert packages.ensure_jars(BUILD, cache, pytest.fail) == jars


def test_repair_replaces_only_the_damaged_jar(mvn, cache):
    sound, damaged = packages.ensure_jars(BUILD, cache, ignore)
    modified = sound.stat().st_mtime_ns
    damaged.write_bytes(b"rot")
    assert packages.verify(BUILD, cache) == [f"{damaged} is damaged."]
    packages.ensure_jars(BUILD, cache, ignore, repair=True)
    assert packages.verify(BUILD, cache) == []
    assert sound.stat().st_mtime_ns == modified


def test_a_wrong_checksum_installs_nothing_and_the_next_try_recovers(mvn, cache, tmp_path):
    artifact, content = list(CONTENTS.items())[-1]
    artifact.path_in(tmp_path / "mirror").write_bytes(b"something else")
    with pytest.raises(ActionableError, match=r"org\.example:agent:2:fat does not match"):
        packages.ensure_jars(BUILD, cache, ignore)
    assert packages.verify(BUILD, cache) == ["ActiveMQ 1.0.0 is not installed."]
    artifact.path_in(tmp_path / "mirror").write_bytes(content)
    assert packages.ensure_jars(BUILD, cache, ignore)[-1].read_bytes() == content


def test_a_disk_that_fills_under_maven_is_named(mvn, cache):
    mvn.write_text("#!/bin/sh\necho '[ERROR] a.jar.part (No space left on device)'; exit 1\n")
    with pytest.raises(ActionableError, match="cache is full"):
        packages.ensure_jars(BUILD, cache, ignore)


def test_proxy_variables_become_java_options(tmp_path, monkeypatch):
    environment = {"https_proxy": "http://me:secret@127.0.0.1:3128", "no_proxy": ".corp.example"}
    monkeypatch.setattr(os, "environ", environment)
    assert network_options(tmp_path) == [
        "-Dhttps.proxyHost=127.0.0.1",
        "-Dhttps.proxyPort=3128",
        "-Dhttp.nonProxyHosts=corp.example|*.corp.example",
    ]


def test_an_archive_installs_without_maven(archive, tmp_path):
    offline = tmp_path / "offline"
    assert packages.import_packages(archive, offline, ignore) == [BUILD]
    assert packages.verify(BUILD, offline) == []


def test_an_export_to_a_missing_directory_is_refused(mvn, cache, tmp_path):
    with pytest.raises(ActionableError, match="Cannot write"):
        packages.export_packages([BUILD], cache, tmp_path / "no/engines.zip", ignore)


def assert_refused(archive, reason):
    offline = archive.with_name("offline")
    with pytest.raises(ActionableError, match=reason):
        packages.import_packages(archive, offline, ignore)
    assert [path.name for path in offline.iterdir()] == ["locks"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda raw: b"",
        lambda raw: raw[: len(raw) // 2],
        lambda raw: raw[10:],
        lambda raw: raw.replace(b"second jar", b"sec0nd jar"),
    ],
    ids=["empty", "no end", "no start", "flipped"],
)
def test_a_damaged_archive_changes_nothing(archive, damage):
    archive.write_bytes(damage(archive.read_bytes()))
    assert_refused(archive, "damaged, cut off")


def test_a_missing_archive_is_named(tmp_path):
    assert_refused(tmp_path / "absent.zip", r"absent\.zip: no such file")


@pytest.mark.parametrize(
    ("members", "fields", "reason"),
    [
        ({"../../escaped": b"x"}, {}, "does not belong"),
        ({"jars/agent-2-fat.jar": b"swapped"}, {}, "does not match its recorded SHA-256"),
        ({"jars/agent-2-fat.jar": None}, {}, "lacks jars/agent-2-fat.jar"),
        ({}, {"format": 2}, "has format 2"),
        ({}, {"builds": ["7.0.0"]}, "no ActiveMQ build '7.0.0'"),
        ({}, {"programs": {"Java": {"../../escaped": "0"}}}, "manifest is malformed"),
        (
            {},
            {"programs": {"Redis": {"a.conda": "0"}}, "platform": "Other"},
            "Redis is for 'Other'",
        ),
    ],
)
def test_an_altered_archive_changes_nothing(archive, monkeypatch, members, fields, reason):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("MQPLANE_REDIS_SERVER", raising=False)
    with zipfile.ZipFile(archive) as original:
        held = {name: original.read(name) for name in original.namelist()}
    held["manifest.json"] = json.dumps(json.loads(held["manifest.json"]) | fields)
    with zipfile.ZipFile(archive, "w") as altered:
        for name, content in (held | members).items():
            if content is not None:
                altered.writestr(name, content)
    assert_refused(archive, reason)
    assert not list(archive.parent.rglob("escaped"))
