"""What `mqplane install` has set up in a home."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from mqplane.remote.targets import read_document, write_document
from plumbing.errors import ActionableError
from plumbing.files import make_directory

_FILE = "installed.json"


@dataclass
class Installed:
    installation_id: str | None = None  # None on a machine that is only a node
    host_names: list[str] = field(default_factory=list)  # in the API's and Redis's certificates
    # The operator's certificate and key for a service, which are copied again to renew.
    own_certificates: dict[str, list[str]] = field(default_factory=dict)
    redis_users: dict[str, dict[str, Any]] | None = None  # None if Redis is not ours

    @classmethod
    def load(cls, home: Path) -> "Installed":
        if (home / "launch.json").exists():
            raise ActionableError(
                f"`mqplane up` runs the installation in {home}. Choose another MQPLANE_HOME."
            )
        saved = read_document(home / _FILE) or {}
        return cls(**{each.name: saved[each.name] for each in fields(cls) if each.name in saved})

    @classmethod
    def of_plane(cls, home: Path) -> "Installed":
        installed = cls.load(home)
        if installed.installation_id is None:
            raise ActionableError(f"There is no plane in {home}. Run `mqplane install plane`.")
        return installed

    def save(self, home: Path) -> None:
        write_document(make_directory(home, 0o711) / _FILE, asdict(self))


def is_installed(home: Path) -> bool:
    return (home / _FILE).exists()


def refuse_if_installed(home: Path) -> None:
    if is_installed(home):
        raise ActionableError(
            f"systemd runs the installation in {home}, so `up` and `down` do not."
            " See `systemctl list-unit-files 'mqplane-*'`."
        )
