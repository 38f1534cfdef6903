"""A TLS connection between the two ends, each of which has proved who it is."""

import asyncio
import hmac
import os
import secrets
import socket
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TypeVar

from pydantic import ValidationError

from broker_runtime.handover.contents import BLOCK_BYTES, Block
from contracts.message import Message
from contracts.specs import Handover, TlsIdentity
from plumbing.errors import ActionableError

SILENCE_SECONDS = 20.0  # after which a connection counts as broken, and the receiver dials again
_GREETING = b"mqplane handover 1\n"
_NONCE_BYTES = _PROOF_BYTES = 32
_LENGTH_BYTES, _OFFSET_BYTES = 4, 8

M = TypeVar("M", bound=Message)


class Disconnected(Exception):
    """The network's failure, as opposed to the disk's: another connection may do better."""


class Garbled(ActionableError):
    def __init__(self, what: str) -> None:
        super().__init__(f"The other node sent {what}, so the message store was not copied.")


class Channel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def send(self, message: Message) -> None:
        await self._write_frame(message.model_dump_json().encode())

    async def receive(self, kind: type[M]) -> M:
        try:
            return kind.model_validate_json(await self._read_frame())
        except ValidationError:
            raise Garbled("a message that this release cannot read") from None

    async def send_block(self, block: Block) -> None:
        await self._write_frame(block.end.to_bytes(_OFFSET_BYTES) + block.data)

    async def receive_block(self) -> Block:
        frame = await self._read_frame()
        return Block(int.from_bytes(frame[:_OFFSET_BYTES]), frame[_OFFSET_BYTES:])

    async def write(self, data: bytes) -> None:
        async with _on_the_network():
            self._writer.write(data)
            await self._writer.drain()

    async def read(self, count: int) -> bytes:
        async with _on_the_network():
            return await self._reader.readexactly(count)

    async def _write_frame(self, frame: bytes) -> None:
        await self.write(len(frame).to_bytes(_LENGTH_BYTES) + frame)

    async def _read_frame(self) -> bytes:
        length = int.from_bytes(await self.read(_LENGTH_BYTES))
        if length > _OFFSET_BYTES + BLOCK_BYTES:
            raise Garbled("a message that is too long")
        return await self.read(length)


@asynccontextmanager
async def dial(handover: Handover) -> AsyncIterator[Channel]:
    pinned = ssl.PEM_cert_to_DER_cert(first_certificate(handover.certificate_pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # the pin decides
    async with _on_the_network():
        reader, writer = await asyncio.open_connection(
            handover.address.host, handover.address.port, ssl=context, limit=BLOCK_BYTES
        )
    transport = writer.transport
    try:
        tls = writer.get_extra_info("ssl_object")
        if tls is None or tls.getpeercert(binary_form=True) != pinned:
            raise Disconnected("it did not show the broker's certificate")
        channel = Channel(reader, writer)
        if await channel.read(len(_GREETING)) != _GREETING:
            raise Disconnected("it speaks another protocol")
        await channel.write(_proof(handover, await channel.read(_NONCE_BYTES)))
        yield channel
    finally:
        transport.abort()


@asynccontextmanager
async def answer(
    caller: socket.socket, context: ssl.SSLContext, handover: Handover
) -> AsyncIterator[Channel]:
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
    async with _on_the_network():
        caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        transport, protocol = await loop.connect_accepted_socket(
            lambda: asyncio.StreamReaderProtocol(reader), caller, ssl=context
        )
    try:
        channel = Channel(reader, asyncio.StreamWriter(transport, protocol, reader, loop))
        nonce = secrets.token_bytes(_NONCE_BYTES)
        await channel.write(_GREETING + nonce)
        if not hmac.compare_digest(await channel.read(_PROOF_BYTES), _proof(handover, nonce)):
            raise Disconnected("it does not know the secret")
        yield channel
    finally:
        transport.abort()


def serving_context(identity: TlsIdentity) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    with (
        _piped(first_certificate(identity.certificate_pem)) as certificate,
        _piped(identity.private_key_pem) as key,
    ):
        context.load_cert_chain(certificate, key)
    return context


def first_certificate(chain_pem: str) -> str:
    body = chain_pem.partition(ssl.PEM_HEADER)[2].partition(ssl.PEM_FOOTER)[0]
    return "\n".join((ssl.PEM_HEADER, *body.split(), ssl.PEM_FOOTER))


def _proof(handover: Handover, nonce: bytes) -> bytes:
    return hmac.digest(handover.secret.encode(), nonce + handover.id.encode(), "sha256")


@contextmanager
def _piped(text: str) -> Iterator[str]:
    """OpenSSL wants a file's name, and a private key must not reach the disk."""
    reading, writing = os.pipe()
    try:
        with os.fdopen(writing, "wb") as pipe:
            os.set_blocking(writing, False)
            pipe.write(text.encode())
        yield f"/dev/fd/{reading}"
    finally:
        os.close(reading)


@asynccontextmanager
async def _on_the_network() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(SILENCE_SECONDS):
            yield
    except TimeoutError:
        raise Disconnected("it does not answer") from None
    except ConnectionRefusedError:
        raise Disconnected("nothing listens there") from None
    except (EOFError, ConnectionError):
        raise Disconnected("it closed the connection") from None
    except OSError as error:
        raise Disconnected(error.strerror or str(error)) from None
