import pytest
from botocore.configloader import load_config, raw_config_parse

from mqplane.remote.aws_profile import write_profile
from mqplane.remote.targets import Target
from plumbing.errors import ActionableError

TARGET = Target("local", "http://127.0.0.1:7610", "us-east-1", "KEY", "secret")


@pytest.fixture
def files(tmp_path, monkeypatch):
    paths = tmp_path / "aws" / "config", tmp_path / "aws" / "credentials"
    monkeypatch.setenv("AWS_CONFIG_FILE", str(paths[0]))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(paths[1]))
    return paths


def test_new_files_are_private_and_botocore_reads_them(files):
    write_profile("dev", TARGET)
    assert load_config(str(files[0]))["profiles"]["dev"]["endpoint_url"] == TARGET.url
    assert raw_config_parse(str(files[1]))["dev"]["aws_secret_access_key"] == "secret"
    assert files[1].stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "theirs",
    [
        b"[default]\nregion = eu-west-1",
        b"# mine\r\n[default]\r\nregion=eu-west-1\r\n",
        b"; caf\xe9\n[profile dev2]\ns3 =\n  addressing_style = path\n\n",
    ],
)
def test_every_byte_of_the_users_own_stays(files, theirs):
    files[0].parent.mkdir()
    files[0].write_bytes(theirs)
    write_profile("dev", TARGET)
    after = b"# added later\n[profile later]\nregion = x\n"
    files[0].write_bytes(files[0].read_bytes() + after)
    write_profile("dev", Target("local", "http://127.0.0.1:9", "us-east-1", "KEY", "secret"))
    text = files[0].read_bytes()
    assert text.startswith(theirs)
    assert text.endswith(after)
    assert (text.count(b"[profile dev]"), text.count(b":7610"), text.count(b":9")) == (1, 0, 1)


def test_a_linked_file_stays_a_link(files, tmp_path):
    files[0].parent.mkdir()
    files[0].symlink_to(tmp_path / "dotfiles")
    write_profile("dev", TARGET)
    assert files[0].is_symlink()
    assert "endpoint_url" in (tmp_path / "dotfiles").read_text()


def test_a_real_profile_is_never_overwritten(files):
    files[1].parent.mkdir()
    files[1].write_text("[prod]\naws_access_key_id = REAL\n")
    with pytest.raises(ActionableError, match="did not write"):
        write_profile("prod", TARGET)
    assert files[1].read_text() == "[prod]\naws_access_key_id = REAL\n"
    assert not files[0].exists()


@pytest.mark.parametrize("name", ["default", "a]\n[default", ""])
def test_a_name_that_could_redirect_real_calls_is_refused(files, name):
    with pytest.raises(ActionableError, match="profile's name"):
        write_profile(name, TARGET)
