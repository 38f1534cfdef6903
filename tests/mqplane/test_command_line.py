"""What the command does with no plane."""

import subprocess
import sys

import pytest

from mqplane.commands.output import print_table, printable
from tests.support.local_plane import LocalPlane


@pytest.fixture
def absent(tmp_path):
    return LocalPlane(tmp_path / "home")


def test_client_commands_load_no_server_code_and_no_boto3():
    heavy = ["boto3", "celery", "controller", "fastapi", "pydantic", "sqlalchemy", "stomp"]
    program = f"import sys, mqplane.cli; print([m for m in {heavy} if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


@pytest.mark.parametrize("command", [["status"], ["env"], ["broker", "list"], ["send", "b", "q"]])
def test_without_an_installation_it_says_how_to_get_one(absent, command):
    assert "mqplane up" in absent.run(*command, succeeds=False).err


def test_down_with_nothing_running_succeeds_and_makes_nothing(absent):
    assert "Nothing is running" in absent.run("down").out
    assert not absent.home.exists()


@pytest.mark.parametrize(
    ("content", "said"),
    [("{", "damaged"), ("[]", "damaged"), ('{"version": 2}', "newer mqplane")],
)
def test_a_file_of_ours_that_cannot_be_read_is_named(absent, content, said):
    absent.home.mkdir()
    (absent.home / "local.json").write_text(content)
    error = absent.run("status", succeeds=False).err
    assert said in error
    assert "local.json" in error


def test_text_from_outside_cannot_drive_the_terminal(capsys):
    assert printable("a\x1b[2J\u202eb\né") == "a\\x1b[2J\\u202eb\\né"
    print_table([["[bold]x[/bold]", ":smile:\x07"]], ["A", "B"])
    assert capsys.readouterr().out.splitlines()[1] == "[bold]x[/bold]  :smile:\\x07"
