"""Choosing an nginx that can proxy TCP."""

import pytest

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
