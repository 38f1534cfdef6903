"""From nothing to the first acknowledged persistent message, and what it costs to stand idle."""

import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

from benchmarks.figures import Figure, in_turns
from benchmarks.first_message import poll, try_to_send
from benchmarks.plane import ScratchPlane, scratch_plane
from benchmarks.stock import Stock

_SETTLE_SECONDS = 5
_IDLE_WINDOWS = 3
_IDLE_WINDOW_SECONDS = 20


def run(rounds: int) -> list[Figure]:
    start = Figure("CreateBroker to the first acknowledged message", "s", 1.25, "stock cold start")
    memory = Figure("Resident memory of an idle micro broker", "MB", 1.0, "stock")
    with tempfile.TemporaryDirectory() as scratch, scratch_plane(Path(scratch, "home")) as plane:
        stock = Stock(Path(scratch, "stock"))
        ours, peer = (
            partial(_provision, plane, memory.ours),
            partial(_cold_start, stock, memory.peer),
        )
        in_turns(start, rounds, ours, peer)
        del memory.ours[0], memory.peer[0]  # from the round that warms up
        return [start, memory, *_idle_plane(plane)]


def _provision(plane: ScratchPlane, sizes: list[float]) -> float:
    began = time.perf_counter()
    broker_id = plane.create_broker("bench")
    port = plane.stomp_port_once_running(broker_id)
    poll(lambda: try_to_send(port, plane.tls), "a receipt")
    seconds = time.perf_counter() - began
    sizes.append(_settled_megabytes(plane.pid_of(broker_id)))
    plane.delete_broker(broker_id)
    return seconds


def _cold_start(stock: Stock, sizes: list[float]) -> float:
    with stock.serving() as (seconds, pid):
        sizes.append(_settled_megabytes(pid))
    return seconds


def _settled_megabytes(pid: int) -> float:
    time.sleep(_SETTLE_SECONDS)
    return psutil.Process(pid).memory_info().rss / 1e6


def _idle_plane(plane: ScratchPlane) -> list[Figure]:
    memory = Figure("Resident memory of the idle plane, summed over its processes", "MB", 450)
    cpu = Figure("CPU of the idle plane, watching one broker", "% of a core", 3)
    plane.stomp_port_once_running(plane.create_broker("idle"))
    processes = plane.own_processes()

    def cpu_seconds() -> float:
        return sum(sum(process.cpu_times()[:4]) for process in processes)

    for _ in range(_IDLE_WINDOWS):
        before = cpu_seconds()
        time.sleep(_IDLE_WINDOW_SECONDS)
        cpu.ours.append(100 * (cpu_seconds() - before) / _IDLE_WINDOW_SECONDS)
        memory.ours.append(sum(process.memory_info().rss for process in processes) / 1e6)
    return [memory, cpu]
