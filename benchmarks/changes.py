"""What a change costs: live beside a reboot, a reboot beside stock, and checking a large file."""

import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.figures import Figure, in_turns
from benchmarks.first_message import Connection, poll, try_to_send
from benchmarks.plane import ScratchPlane, scratch_plane
from benchmarks.stock import Stock
from mqplane.remote.configurations import encode
from plumbing.errors import ActionableError

USUAL_QUEUES = 40  # each with a policy and an authorization entry: about 10 KB
_CHECKS_A_ROUND = 5
_USER = "changing"


def run(rounds: int) -> list[Figure]:
    live = Figure(
        "A new password, from UpdateUser to a message sent with it", "s", 0.5, "by reboot"
    )
    reboot = Figure("RebootBroker to the next acknowledged message", "s", 1.25, "stock cold start")
    large = Figure("Validating a file ten times the usual size", "ms", 12, "the usual size")
    with tempfile.TemporaryDirectory() as scratch, scratch_plane(Path(scratch, "home")) as plane:
        stock = Stock(Path(scratch, "stock"))
        broker = _Broker(plane)
        in_turns(live, rounds, partial(broker.change_password, live=True), broker.change_password)
        in_turns(reboot, rounds, broker.reboot, partial(_cold_start, stock))
        ours, peer = (partial(_validate, plane, _document(USUAL_QUEUES * n)) for n in (10, 1))
        in_turns(large, rounds, ours, peer)
    return [live, reboot, large]


class _Broker:
    def __init__(self, plane: ScratchPlane) -> None:
        self._plane = plane
        self._id = plane.create_broker("bench")
        self._port = plane.stomp_port_once_running(self._id)
        self._changes = 0
        plane.mq.create_user(BrokerId=self._id, Username=_USER, Password="the first password")

    def change_password(self, *, live: bool = False) -> float:
        plane = self._plane
        self._changes += 1
        password = f"password number {self._changes}"
        with Connection(self._port, plane.tls) as bystander:
            bystander.log_in()
            began = time.perf_counter()
            plane.mq.update_user(BrokerId=self._id, Username=_USER, Password=password)
            if live:
                plane.api.call("POST", "brokers", self._id, "apply")
            else:
                plane.mq.reboot_broker(BrokerId=self._id)
                plane.stomp_port_once_running(self._id)
            poll(lambda: try_to_send(self._port, plane.tls, _USER, password), "the new password")
            seconds = time.perf_counter() - began
            poll(lambda: not plane.api.get("brokers", self._id)["applying"], "the node's word")
            if live and not bystander.send():
                raise ActionableError("A live change dropped another user's connection.")
        return seconds

    def reboot(self) -> float:
        began = time.perf_counter()
        self._plane.mq.reboot_broker(BrokerId=self._id)
        self._plane.stomp_port_once_running(self._id)
        poll(lambda: try_to_send(self._port, self._plane.tls), "a receipt")
        return time.perf_counter() - began


def _cold_start(stock: Stock) -> float:
    with stock.serving() as (seconds, _):
        return seconds


def _validate(plane: ScratchPlane, document: str) -> float:
    body = {"data": encode(document.encode()), "size": "mq.m5.large"}
    began = time.perf_counter()
    for _ in range(_CHECKS_A_ROUND):
        if plane.api.call("POST", "configurations", "check", body=body)["removals"]:
            raise ActionableError("The benchmark's document is not valid.")
    return (time.perf_counter() - began) * 1000 / _CHECKS_A_ROUND


def _document(queues: int) -> str:
    policies = "".join(
        f'<policyEntry queue="team{n}.>" memoryLimit="1 mb"><deadLetterStrategy>'
        '<individualDeadLetterStrategy queuePrefix="dead."/></deadLetterStrategy></policyEntry>\n'
        for n in range(queues)
    )
    rights = "".join(
        f'<authorizationEntry queue="team{n}.>" read="team{n}" write="team{n}" admin="team{n}"/>\n'
        for n in range(queues)
    )
    return (
        '<broker xmlns="http://activemq.apache.org/schema/core"><destinationPolicy><policyMap>'
        f"<policyEntries>{policies}</policyEntries></policyMap></destinationPolicy><plugins>"
        f"<authorizationPlugin><map><authorizationMap><authorizationEntries>{rights}"
        "</authorizationEntries></authorizationMap></map></authorizationPlugin></plugins></broker>"
    )
