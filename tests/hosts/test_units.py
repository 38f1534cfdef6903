"""The units, as systemd itself reads them."""

import configparser
import subprocess

import pytest

from mqplane.launch.units import unit_text, write_units
from plumbing.errors import ActionableError

NAMES = ("api", "controller", "redis", "node", "brokers")


def section(name, title):
    parser = configparser.ConfigParser(strict=False, interpolation=None)
    parser.read_string(unit_text(name))
    return parser[title]


@pytest.mark.live
def test_systemd_finds_no_fault_even_with_an_odd_home(tmp_path, monkeypatch):
    monkeypatch.setenv("MQPLANE_HOME", str(tmp_path / 'a "home" with %Q, $x, {y} and \\'))
    write_units(NAMES, tmp_path)
    units = sorted(tmp_path.glob("*.service"))

    def complaints():
        result = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True)
        return [line for line in result.stderr.decode().splitlines() if "mqplane-" in line]

    assert complaints() == []
    units[0].write_text(units[0].read_text().replace("%%", "%"))
    assert complaints()


def test_stopping_the_agent_ends_nothing_else_but_a_shutdown_stops_brokers_after_it():
    service = section("node", "Service")
    assert (service["KillMode"], service["Restart"]) == ("process", "always")
    assert "ExecStop" not in service
    assert section("node", "Unit")["After"] == "mqplane-brokers.service"
    # PartOf or BindsTo would pass a restart of the agent on to the brokers.
    assert "mqplane-node" not in unit_text("brokers")


def test_a_path_cannot_add_lines_to_a_unit(monkeypatch):
    monkeypatch.setenv("MQPLANE_HOME", "/srv/a\nExecStartPre=/bin/false")
    with pytest.raises(ActionableError, match="cannot hold"):
        unit_text("api")
