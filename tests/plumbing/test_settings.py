import pytest

from plumbing.errors import ActionableError
from plumbing.settings import CommonSettings, load_settings, refuse_unknown_settings
from tests.support.installations import only_home


class Served(CommonSettings):
    port: int = 1


class Worker(CommonSettings):
    threads: int = 1


@pytest.fixture
def file(tmp_path):
    with only_home(tmp_path):
        yield tmp_path / "settings.toml"


def test_a_variable_beats_the_file_which_beats_the_default(file):
    assert load_settings(Served).port == 1
    file.write_text("port = 2\nthreads = 9")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MQPLANE_PORT", "")
        assert load_settings(Served).port == 2
        patch.setenv("MQPLANE_PORT", "3")
        assert load_settings(Served).port == 3
        patch.setenv("MQPLANE_PORT", "three")
        with pytest.raises(ActionableError, match="MQPLANE_PORT is wrong"):
            load_settings(Served)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_as_windows_saves_it(file, encoding):
    file.write_text("# geändert\nport = 2\n", encoding=encoding, newline="\r\n")
    assert load_settings(Served).port == 2


@pytest.mark.parametrize("line", ['port = "x"', "port = true", 'redis_url = ["hunter2"]'])
def test_a_wrong_value_is_placed_but_not_repeated(file, line):
    file.write_text(line)
    file.chmod(0o600)
    with pytest.raises(ActionableError, match=rf"{line.split()[0]} in .*settings\.toml") as raised:
        load_settings(Served)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("typo", ["prot", "Port", "MQPLANE_PORT"])
def test_a_typo_gets_a_hint(file, typo):
    file.write_text(f"threads = 2\n{typo} = 2")
    with pytest.raises(ActionableError, match=f"no setting '{typo}'. Did you mean port"):
        refuse_unknown_settings(Served, Worker)


def test_a_file_with_a_secret_must_be_private(file):
    file.write_text('redis_url = "redis://:hunter2@localhost"')
    file.chmod(0o644)
    with pytest.raises(ActionableError, match="chmod 600"):
        load_settings(Served)
