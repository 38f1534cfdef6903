"""Choosing an nginx that can proxy TCP."""

import hashlib
import io
import json
import tarfile

import pytest

from plumbing.conda import install_conda
from plumbing.errors import ActionableError
from plumbing.programs import NGINX, find_program, nginx_modules


@pytest.fixture
def install(tmp_path, monkeypatch):
    def write(version, options):
        nginx = tmp_path / "sbin/nginx"
        nginx.parent.mkdir()
        nginx.write_text(f"#!/bin/sh\necho 'nginx version: nginx/{version} {options}' >&2\n")
        nginx.chmod(0o755)
        monkeypatch.setenv("MQPLANE_NGINX", str(nginx))
        return nginx

    return write


def test_a_built_in_stream_module_needs_no_loading(install, tmp_path):
    nginx = install("1.22.1", "--with-stream --with-stream_ssl_module")
    assert (find_program(NGINX, tmp_path), nginx_modules(nginx)) == (nginx, [])


@pytest.mark.parametrize("absolute", [False, True])
def test_a_dynamic_one_is_found(install, tmp_path, absolute):
    module = tmp_path / "lib/ngx_stream_module.so"
    module.parent.mkdir()
    module.touch()
    where = module.parent if absolute else "lib"
    assert nginx_modules(install("1.22.1", f"--with-stream=dynamic --modules-path={where}")) == [
        module
    ]


@pytest.mark.parametrize(
    ("version", "options", "objection"),
    [
        ("1.18.0", "--with-stream", "that is version 1.18.0"),
        ("1.22.1", "--with-stream=dynamic", "has no stream module"),
    ],
)
def test_others_are_refused(install, tmp_path, version, options, objection):
    install(version, options)
    with pytest.raises(ActionableError, match=objection):
        find_program(NGINX, tmp_path)


def test_what_only_a_left_out_dependency_needs_is_left_out_too(tmp_path, monkeypatch):
    needs = {"nginx": ["pcre2", "libgd"], "pcre2": ["zlib"], "libgd": ["zlib", "fonts"]}
    mirror, packages = tmp_path / "conda-forge/noarch", {}
    mirror.mkdir(parents=True)
    for name in (*needs, "zlib", "fonts"):
        index = {"name": name, "version": "1", "build": "0", "build_number": 0}
        index |= {"depends": needs.get(name, []), "subdir": "noarch", "noarch": "generic"}
        files = {"info/index.json": json.dumps(index), "info/files": f"lib/{name}\n"}
        path = mirror / f"{name}-1-0.tar.bz2"
        with tarfile.open(path, "w:bz2") as archive:
            for file, text in (files | {f"lib/{name}": name}).items():
                entry = tarfile.TarInfo(file)
                entry.size = len(text)
                archive.addfile(entry, io.BytesIO(text.encode()))
        packages[path.name] = index | {"sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
    (mirror / "repodata.json").write_text(json.dumps({"packages": packages}))
    monkeypatch.setenv("MQPLANE_CONDA_CHANNEL", mirror.parent.as_uri())
    prefix = tmp_path / "prefix"
    install_conda(["nginx"], prefix, tmp_path / "cache", lambda _: None, leaving_out=["libgd"])
    assert sorted(path.name for path in prefix.glob("lib/*")) == ["nginx", "pcre2", "zlib"]
