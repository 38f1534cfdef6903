"""Real downloads, with the real Maven."""

import hashlib
import subprocess

import pytest

from broker_runtime.activemq import packages
from broker_runtime.activemq.packages.lock_file import Artifact, Jar, render_lock
from engine_rules.activemq.versions import BUILDS
from plumbing.errors import ActionableError
from plumbing.locations import cache_dir
from plumbing.programs import JAVA, MAVEN, REDIS, ensure_program, find_program

pytestmark = pytest.mark.live

NEWEST = BUILDS[0].version
EVERY_BUILD = [NEWEST, *(pytest.param(b.version, marks=pytest.mark.slow) for b in BUILDS[1:])]
# What only clients, other containers and features that we do not offer would load.
UNUSED = (
    "jakarta.transaction.",
    "javax.jmdns.",
    "org.apache.activemq.pool.",
    "org.apache.commons.pool2.",
    "org.apache.derby.",
    "org.apache.http.",
    "org.apache.maven.",
    "org.jasypt.",
    "org.osgi.",
)


def ignore(progress):
    pass


@pytest.mark.parametrize("build", EVERY_BUILD)
def test_the_transports_find_every_class_that_they_need(build):
    jars = packages.ensure_jars(build, cache_dir(), ignore)
    assert packages.verify(build, cache_dir()) == []
    jdeps = ensure_program(JAVA, cache_dir(), ignore).with_name("jdeps")
    served = r"org\.apache\.activemq\.(broker|security|store\.kahadb\.disk|transport|xbean)\..*"
    options = ["--multi-release", "17", "-verbose:class", "-include", served]
    class_path = ["--class-path", ":".join(map(str, jars))]
    ours = [jar for jar in jars if jar.name.startswith("activemq-")]
    report = subprocess.check_output([jdeps, *options, *class_path, *ours], text=True)
    rows = [line.split() for line in report.splitlines() if line.startswith(" ")]
    assert any("org.eclipse.jetty.server.Server" in row for row in rows)
    missing = {row[2] for row in rows if row[3:] == ["not", "found"]}
    assert {name for name in missing if not name.startswith(UNUSED)} == set()


def test_a_mirror_that_lacks_a_jar_is_explained_and_the_next_try_recovers(tmp_path, monkeypatch):
    shared, cache, mirror = cache_dir(), tmp_path / "cache", tmp_path / "mirror"
    monkeypatch.setenv("MQPLANE_JAVA_HOME", str(ensure_program(JAVA, shared, ignore).parents[1]))
    monkeypatch.setenv("MQPLANE_MAVEN", str(ensure_program(MAVEN, shared, ignore)))
    # Filling this cache once gives the mirror the plugin that Maven needs.
    packages.ensure_jars(NEWEST, cache, ignore)
    (cache / "maven/repository").rename(mirror)
    (tmp_path / ".m2").mkdir()
    (tmp_path / ".m2/settings.xml").write_text(
        "<settings><mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf>"
        f"<url>{mirror.as_uri()}</url></mirror></mirrors></settings>"
    )
    monkeypatch.setenv("MAVEN_OPTS", f"-Duser.home={tmp_path}")
    artifact = Artifact("org.example", "late", "1")
    lock = tmp_path / "clients.lock"
    lock.write_text(render_lock([Jar(artifact, hashlib.sha256(b"jar").hexdigest())]))

    with pytest.raises(ActionableError, match=r"could not find artifact org\.example:late.* ours"):
        packages.fetch_locked(lock, tmp_path / "jars", cache, ignore)

    artifact.path_in(mirror).parent.mkdir(parents=True)
    artifact.path_in(mirror).write_bytes(b"jar")
    [jar] = packages.fetch_locked(lock, tmp_path / "jars", cache, ignore)
    assert jar.read_bytes() == b"jar"


@pytest.mark.slow
def test_a_bare_machine_exports_all_that_an_offline_one_needs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for variable in ("JAVA_HOME", *(p.override_variable for p in (JAVA, MAVEN, REDIS))):
        monkeypatch.delenv(variable, raising=False)
    archive, offline = tmp_path / "engines.zip", tmp_path / "offline"
    packages.export_packages([NEWEST], tmp_path / "online", archive, ignore, programs=[JAVA, REDIS])

    monkeypatch.setenv("MQPLANE_CONDA_CHANNEL", (tmp_path / "nowhere").as_uri())
    assert packages.import_packages(archive, offline, ignore) == [NEWEST]
    assert packages.verify(NEWEST, offline) == []
    for program in (JAVA, REDIS):
        assert subprocess.call([find_program(program, offline), "--version"]) == 0
