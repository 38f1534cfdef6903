"""Choosing among the programs that a machine already has."""

import re

import pytest

from plumbing.errors import ActionableError
from plumbing.programs import JAVA, MAVEN, REDIS, ensure_program, find_program
from plumbing.progress import Progress


@pytest.fixture(autouse=True)
def bare_machine(monkeypatch):
    monkeypatch.setenv("PATH", "")
    for variable in ("JAVA_HOME", *(p.override_variable for p in (JAVA, MAVEN, REDIS))):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


def script(path, body="exit 1"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def jdk(home, version, compiler=True):
    java = script(home / "bin/java")
    if compiler:
        script(home / "bin/javac")
    (home / "release").write_text(f'IMPLEMENTOR="Someone"\nJAVA_VERSION="{version}"\n')
    return java


def test_progress_counts_only_when_there_is_a_total():
    assert str(Progress("downloading Java", 12, 54)) == "downloading Java (12 of 54)"
    assert str(Progress("looking up Java")) == "looking up Java"


def test_java_home_wins_over_the_path(tmp_path, cache, monkeypatch):
    monkeypatch.setenv("PATH", str(jdk(tmp_path / "on path", "21.0.2").parent))
    chosen = jdk(tmp_path / "home", "17")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "home"))
    assert ensure_program(JAVA, cache, pytest.fail) == chosen
    assert not cache.exists()


def test_old_javas_and_runtimes_without_a_compiler_are_passed_over(tmp_path, cache, monkeypatch):
    unfit = [
        jdk(tmp_path / "8", "1.8.0_402"),
        jdk(tmp_path / "11", "11.0.22"),
        jdk(tmp_path / "jre", "21.0.2", compiler=False),
        script(tmp_path / "stub/bin/java"),
    ]
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "gone"))
    monkeypatch.setenv("PATH", ":".join(str(java.parent) for java in unfit))
    assert find_program(JAVA, cache) is None

    good = jdk(tmp_path / "25", "25-ea")
    (tmp_path / "java").symlink_to(good)
    monkeypatch.setenv("PATH", ":".join([*(str(java.parent) for java in unfit), str(tmp_path)]))
    assert find_program(JAVA, cache) == good


def test_the_working_directory_is_never_searched(tmp_path, cache, monkeypatch):
    script(tmp_path / "mvn")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ":.")
    assert find_program(MAVEN, cache) is None


@pytest.mark.parametrize(("version", "fit"), [("3.5.4", False), ("3.10.0", True), ("3.x", True)])
def test_maven_version(tmp_path, cache, monkeypatch, version, fit):
    mvn = script(tmp_path / "bin/mvn")
    script(tmp_path / f"lib/maven-core-{version}.jar")
    monkeypatch.setenv("PATH", str(mvn.parent))
    assert find_program(MAVEN, cache) == (mvn if fit else None)


@pytest.mark.parametrize(("version", "fit"), [("6.0.16", False), ("6.2.0", True), ("10.0", True)])
def test_redis_version(tmp_path, cache, monkeypatch, version, fit):
    server = script(tmp_path / "redis-server", f"echo Redis server v={version} sha=0:0")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_program(REDIS, cache) == (server if fit else None)


def test_redis_keeps_its_name_when_it_links_to_the_checker(tmp_path, cache, monkeypatch):
    checker = script(tmp_path / "redis-check-rdb", "echo Redis server v=7.0.15")
    (tmp_path / "redis-server").symlink_to(checker)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_program(REDIS, cache) == tmp_path / "redis-server"


def test_an_override_wins_and_never_falls_back(tmp_path, cache, monkeypatch):
    jdk(tmp_path / "home", "17")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "home"))
    chosen = jdk(tmp_path / "chosen", "21")
    monkeypatch.setenv("MQPLANE_JAVA_HOME", str(tmp_path / "chosen"))
    assert find_program(JAVA, cache) == chosen

    jdk(tmp_path / "chosen", "11.0.2")
    with pytest.raises(ActionableError, match=r"MQPLANE_JAVA_HOME .* version 11\.0\.2.* 17 or"):
        find_program(JAVA, cache)


@pytest.mark.parametrize("program", [JAVA, MAVEN, REDIS], ids=lambda program: program.name)
def test_an_override_that_points_at_nothing_is_named(tmp_path, cache, monkeypatch, program):
    monkeypatch.setenv(program.override_variable, str(tmp_path / "nowhere"))
    expected = f"{program.override_variable} is {tmp_path}/nowhere, but there is no program"
    with pytest.raises(ActionableError, match=re.escape(expected)):
        ensure_program(program, cache, pytest.fail)
