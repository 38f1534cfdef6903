"""Writes one profile into the user's AWS files, and leaves every other byte as it was."""

import os
import re
from pathlib import Path

from mqplane.remote.targets import Target
from plumbing.errors import ActionableError
from plumbing.files import make_directory, write_atomically

_MARK = "mqplane_profile = true"  # AWS's tools ignore keys that they do not know


def write_profile(name: str, target: Target) -> list[Path]:
    if name == "default" or not re.fullmatch(r"[A-Za-z0-9._-]{1,64}", name):
        raise ActionableError(
            "A profile's name is 1 to 64 letters, digits or the signs . _ -, and not `default`, "
            "which would send your real AWS calls to mqplane."
        )
    settings = {"region": target.region, "endpoint_url": target.url}
    if target.api_ca_file:
        settings["ca_bundle"] = target.api_ca_file
    keys = {"aws_access_key_id": target.access_key_id, "aws_secret_access_key": target.secret}
    config = _path("AWS_CONFIG_FILE", "config")
    credentials = _path("AWS_SHARED_CREDENTIALS_FILE", "credentials")
    # Both are checked before either is written.
    texts = {
        config: _with_section(config, rf"profile\s+{re.escape(name)}", f"profile {name}", settings),
        credentials: _with_section(credentials, re.escape(name), name, keys),
    }
    for path, text in texts.items():
        make_directory(path.parent, 0o700)
        write_atomically(path, text.encode(errors="surrogateescape"))
    return list(texts)


def _path(variable: str, name: str) -> Path:
    path = Path(os.environ.get(variable) or f"~/.aws/{name}").expanduser().resolve()
    if path.exists() and not path.is_file():
        raise ActionableError(f"{path} is not a regular file. Check {variable}.")
    return path


def _with_section(path: Path, title_pattern: str, title: str, values: dict[str, str]) -> str:
    text = path.read_bytes().decode(errors="surrogateescape") if path.exists() else ""
    if "\0" in text:
        raise ActionableError(f"{path} is UTF-16, which AWS's tools cannot read. Save it as UTF-8.")
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = [f"[{title}]", *(f"{key} = {value}" for key, value in values.items()), _MARK]
    section = newline.join(lines)
    found = re.search(rf"(?ms)^\ufeff?[ \t]*\[\s*{title_pattern}\s*\].*?(?=^[ \t]*\[|\Z)", text)
    if found is None:
        gap = "" if not text else newline if text.endswith("\n") else newline * 2
        return text + gap + section + newline
    if _MARK not in found[0]:
        raise ActionableError(
            f"{path} has a [{title}] that mqplane did not write. Choose another name."
        )
    end = found.start() + found[0].index(_MARK) + len(_MARK)
    return text[: found.start()] + section + text[end:]
