"""Where an installation keeps its state and downloads. Light enough for every CLI call."""

import os
from pathlib import Path


def home_dir() -> Path:
    return _locate("MQPLANE_HOME", "/var/lib/mqplane", "XDG_DATA_HOME", ".local/share")


def cache_dir() -> Path:
    return _locate("MQPLANE_CACHE", "/var/cache/mqplane", "XDG_CACHE_HOME", ".cache")


def _locate(variable: str, for_root: str, xdg_variable: str, xdg_default: str) -> Path:
    if chosen := os.environ.get(variable):
        return Path(chosen).expanduser().resolve()
    if os.geteuid() == 0:
        return Path(for_root).resolve()
    return (Path(os.environ.get(xdg_variable) or Path.home() / xdg_default) / "mqplane").resolve()
