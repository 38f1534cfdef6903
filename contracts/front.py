"""Stable addresses: what a node's TCP proxy should serve, and what it does serve."""

from contracts.message import Message


class FrontReport(Message):
    detail: str = ""
