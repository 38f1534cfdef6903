"""`mqplane send` and `mqplane receive`."""

import base64
import itertools
import json
import os
import sys
import time
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated

import typer

from mqplane.commands import arguments
from mqplane.commands.arguments import BrokerName
from mqplane.commands.output import Format, Output, printable, show_result
from mqplane.remote.native import Api
from plumbing.errors import ActionableError
from plumbing.text import human_bytes

if TYPE_CHECKING:
    from mqplane.remote.messaging import Message, Session

MAX_BODY_BYTES = 64 * 1024**2
_FRAMING_HEADERS = {"content-length", "destination", "receipt", "transaction"}

Destination = Annotated[str, typer.Argument(help="A queue, or with --topic a topic.")]
Topic = Annotated[bool, typer.Option("--topic", help="The destination is a topic.")]
User = Annotated[
    str | None,
    typer.Option(help="Default: the first by name. MQ_PASSWORD, if set, is this user's password."),
]


def send(
    broker: BrokerName,
    destination: Destination,
    body: Annotated[str | None, typer.Argument(help="Default: standard input.")] = None,
    topic: Topic = False,
    headers: Annotated[list[str] | None, typer.Option("--header", metavar="NAME=VALUE")] = None,
    ttl: Annotated[
        float | None, typer.Option(min=0.001, max=1e9, help="Seconds until it expires.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, help="Send this many copies.")] = 1,
    user: User = None,
    output: Output = Format.TABLE,
) -> None:
    """Send a persistent message, and wait until the broker has stored it."""
    fields = arguments.pairs(headers, "--header")
    if framing := sorted(_FRAMING_HEADERS & fields.keys()):
        raise typer.BadParameter(f"{framing[0]} is set by the command.", param_hint="--header")
    address = _address(destination, topic)
    if body is None:
        payload = sys.stdin.buffer.read(MAX_BODY_BYTES + 1)
    else:
        payload = body.encode(errors="surrogateescape")
    if len(payload) > MAX_BODY_BYTES:
        raise ActionableError(f"This command sends at most {human_bytes(MAX_BODY_BYTES)}.")
    with _session(broker, user) as session:
        for _ in range(count):
            if ttl:
                fields["expires"] = str(round((time.time() + ttl) * 1000))
            session.send(address, payload, fields)
    sentence = f"Sent {count} message{'s' * (count > 1)} to {destination}."
    show_result({"destination": destination, "sent": count}, output, sentence)


def receive(
    broker: BrokerName,
    destination: Destination,
    topic: Topic = False,
    count: Annotated[int, typer.Option(min=0, help="How many; 0 for all that come.")] = 1,
    timeout: Annotated[
        float, typer.Option(min=0, max=1e6, help="Seconds to wait for each; 0 for no limit.")
    ] = 10,
    selector: Annotated[str | None, typer.Option(help="Such as \"region = 'eu'\".")] = None,
    user: User = None,
    output: Output = Format.TABLE,
) -> None:
    """Print messages and remove them. With `-o json`, each is an object on a line of its own."""
    with _session(broker, user) as session:
        session.subscribe(_address(destination, topic), selector)
        for received in range(count) if count else itertools.count():
            message = session.receive(timeout or None)
            if message is None:
                if count:
                    raise ActionableError(f"Got {received} of {count} messages in {timeout:g} s.")
                return
            _print_message(message, output)
            # Only now: a message that could not be written stays on the broker.
            session.acknowledge(message)


def _session(name: str, user: str | None) -> AbstractContextManager["Session"]:
    from mqplane.remote.messaging import open_session

    api = Api()
    broker = api.get("brokers", name)
    if user and (password := os.environ.get("MQ_PASSWORD")):
        credentials = {"username": user, "password": password}
    else:
        credentials = api.call("POST", "brokers", name, "credentials", body={"username": user})
    return open_session(api, broker, credentials)


def _address(destination: str, topic: bool) -> str:
    if not destination.strip() or not destination.isprintable():
        raise typer.BadParameter("A destination needs a name, without control characters.")
    if destination.startswith(("/queue/", "/topic/")):
        return destination
    return f"/{'topic' if topic else 'queue'}/{destination}"


def _print_message(message: "Message", output: Format) -> None:
    line = message.body
    if output is Format.JSON:
        try:
            body = {"body": message.body.decode()}
        except UnicodeDecodeError:
            body = {"body_base64": base64.b64encode(message.body).decode()}
        line = json.dumps({"headers": message.headers, **body}).encode()
    elif sys.stdout.isatty():
        line = printable(message.body.decode(errors="backslashreplace"), keep="\n\t").encode()
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.buffer.flush()
