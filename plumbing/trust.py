"""Whom a process trusts when it calls the plane's API or Redis."""

import ssl
from pathlib import Path

from plumbing.errors import ActionableError


def client_context(plane_ca_file: Path | None) -> ssl.SSLContext:
    """The machine's authorities, and the plane's besides."""
    context = ssl.create_default_context()
    if plane_ca_file:
        try:
            context.load_verify_locations(plane_ca_file)
        except OSError as error:
            reason = "it holds no PEM" if isinstance(error, ssl.SSLError) else error.strerror
            raise ActionableError(
                f"The setting plane_ca_file is wrong: cannot use {plane_ca_file}: {reason}."
            ) from None
    return context
