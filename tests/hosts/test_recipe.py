"""The three-host recipe, followed once, and then what the page promises of its result."""

import json
import shlex
import tomllib
from datetime import UTC, datetime
from urllib.parse import urlsplit

import psutil
import pytest
import redis

from broker_runtime.drivers import DRIVERS
from chaos.namespaces import Lan
from contracts.routing import CONTROL_QUEUE, node_queue
from engine_rules.registry import DEFAULT_ENGINE
from plumbing.locations import cache_dir
from plumbing.programs import REDIS, ensure_program
from tests.hosts.recipe import NAMES, Site, steps
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.live, pytest.mark.root]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """After steps 1 to 3."""
    # The hosts reach nothing but each other.
    ensure_program(REDIS, cache_dir(), lambda _: None)
    build = DEFAULT_ENGINE.builds[0].version
    DRIVERS[DEFAULT_ENGINE.name].prepare(build, cache_dir(), lambda _: None)
    with Lan() as lan:
        site = Site(lan, tmp_path_factory.mktemp("hosts"))
        try:
            site.output = "".join(site.follow(step) for step in steps()[:3])
            wait_until(
                lambda: all(node["reported_at"] for node in nodes(site).values()),
                "every node's report",
                120,
                interval=0.5,
            )
            yield site
        finally:
            print(site.logs())
            site.postgres.remove()


def ask(site, command):
    return json.loads(site.run("one", f"mqplane {command} -o json").stdout)


def nodes(site):
    return {node["name"]: node for node in ask(site, "node list")}


def settings(site, name):
    return tomllib.loads((site.home(name) / "settings.toml").read_text())


def test_each_host_joins_with_its_zone_name_and_address(site):
    found = {
        name: (node["zone"], node["facts"]["host_name"], node["facts"]["ip_address"])
        for name, node in nodes(site).items()
    }
    assert found == {
        name: (f"us-east-1{letter}", name, site.hosts[name].address)
        for name, letter in zip(NAMES, "abc", strict=True)
    }


def test_a_node_holds_no_secret_of_the_planes_and_no_command_line_holds_any(site):
    plane = settings(site, "one")
    secrets = [urlsplit(plane[name]).password for name in ("database_url", "redis_url")]
    secrets.append((site.home("one") / "plane" / "master.key").read_text().strip())
    files = [path.read_bytes() for path in site.home("two").rglob("*") if path.is_file()]
    assert not [secret for secret in secrets for file in files if secret.encode() in file]

    secrets += [urlsplit(settings(site, "two")["redis_url"]).password, "mqj_"]
    processes = [process for host in site.hosts.values() for process in host.processes()]
    public = site.logs() + " ".join(word for process in processes for word in process.cmdline())
    assert not [secret for secret in secrets if secret in public]


def test_a_nodes_redis_login_fits_only_its_own_queue(site):
    ids = {name: node["id"] for name, node in nodes(site).items()}
    host, own = site.hosts["one"], settings(site, "two")
    login = urlsplit(own["redis_url"])
    server = {"host": host.address, "ssl": True, "ssl_ca_certs": own["plane_ca_file"]}
    server |= {"ssl_check_hostname": False, "retry": None}  # its name resolves only on the hosts
    with site.hosts["two"].entered():
        with redis.Redis(**server, username=login.username, password=login.password) as client:
            client.llen(node_queue(ids["two"]))  # its own is not refused
            for refused in (
                ("RPOP", node_queue(ids["three"])),
                ("LPUSH", node_queue(ids["three"]), "x"),
                ("RPOP", CONTROL_QUEUE),
                ("KEYS", "*"),
                ("FLUSHALL",),
            ):
                with pytest.raises(redis.exceptions.NoPermissionError):
                    client.execute_command(*refused)
        with redis.Redis(**server) as stranger, pytest.raises(redis.AuthenticationError):
            stranger.ping()
    pid = int((site.directory / "one" / "mqplane-redis.pid").read_text())
    assert psutil.Process(pid).uids().real != 0


def test_another_machine_reaches_the_api_with_the_ca_and_not_without(site):
    key = json.loads((site.home("one") / "local.json").read_text())
    assert key["secret"] in site.output
    add = f"mqplane context add prod --url https://one:7610 --key-id {key['access_key_id']}"
    refusal = site.run("three", add, succeeds=False, input=key["secret"])
    assert "certificate verify failed" in refusal.stderr

    ca_file = shlex.quote(settings(site, "three")["plane_ca_file"])
    program = "import boto3; print(boto3.client('sts').get_caller_identity()['Arn'])"
    script = f"""
        {add} --ca-file {ca_file} >&2
        exports=$(mqplane --context prod env)
        eval "$exports"
        test "$AWS_ENDPOINT_URL" = https://one:7610
        python -c "{program}"
    """
    assert site.run("three", script, input=key["secret"]).stdout.startswith("arn:aws:")


def test_a_refused_join_says_why_and_keeps_the_invitation_good(site, tmp_path):
    invitation = site.run("one", "mqplane install invite four").stdout
    home, units = tmp_path / "home", tmp_path / "units"
    install = f"MQPLANE_HOME={home} mqplane install node --unit-directory {units}"

    def refusal(text, flags=""):
        return site.run("three", f"{install} {flags}", succeeds=False, input=text).stderr

    assert "is not mounted" in refusal(invitation, f"--shared-directory {tmp_path / 'empty'}")
    assert "is not trusted" in refusal(json.dumps(json.loads(invitation) | {"ca_pem": ""}))
    assert not (home / "settings.toml").exists()
    assert not units.exists()

    site.run("three", install, input=invitation)
    assert nodes(site)["four"]["facts"]["host_name"] == site.hosts["three"].address
    assert "four" in [user["node"] for user in ask(site, "install redis-users")]
    site.run("one", "mqplane node remove four --yes")
    assert "four" not in [user["node"] for user in ask(site, "install redis-users")]


def test_a_pair_spans_two_hosts_and_outlives_its_agent_and_a_renewal(site):
    (last,) = steps()[3:]
    assert site.follow(last).endswith("\nhello\n")
    view = ask(site, "broker show orders")
    by_phase = {instance["phase"]: instance for instance in view["instances"]}
    active, standby = by_phase["ready"], by_phase["standby"]
    assert active["node"] != standby["node"]
    for instance in (active, standby):
        assert instance["pid"] in [p.pid for p in site.hosts[instance["node"]].processes()]
        assert f"ssl://{instance['node']}:" in view["failover_url"]

    site.run("one", "mqplane send orders greetings kept")
    site.run("one", "mqplane install redis; systemctl restart mqplane-redis")
    site.run(active["node"], "systemctl restart mqplane-node")
    renewed = ask(site, "install plane")
    assert renewed["secret"] is None
    assert renewed["access_key_id"] in site.output
    since = datetime.now(UTC)

    def has_reported():
        return datetime.fromisoformat(nodes(site)[active["node"]]["reported_at"]) > since

    wait_until(has_reported, "the new agent's report", 120, interval=0.5)
    assert active["pid"] in [each["pid"] for each in ask(site, "broker show orders")["instances"]]
    assert site.run("one", "mqplane receive orders greetings").stdout == "kept\n"

    process = psutil.Process(standby["pid"])
    site.run(standby["node"], "systemctl stop mqplane-node mqplane-brokers")
    wait_until(lambda: process not in site.hosts[standby["node"]].processes(), "it to stop")
