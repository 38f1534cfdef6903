"""From nothing to the first acknowledged persistent message, and what it costs to stand idle."""

import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

from benchmarks.figures import Figure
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
        sides = [
            (partial(_provision, plane), start.ours, memory.ours),
            (partial(_cold_start, stock), start.peer, memory.peer),
        ]
        for number in range(-1, rounds):  # the first round only warms the file cache
            for measure, times, sizes in sides if number % 2 else sides[::-1]:
                seconds, megabytes = measure()
                if number >= 0:
                    times.append(seconds)
                    sizes.append(megabytes)
        return [start, memory, *_idle_plane(plane)]


def _provision(plane: ScratchPlane) -> tuple[float, float]:
    began = time.perf_counter()
    broker_id = plane.create_broker("bench")
    port = plane.stomp_port_once_running(broker_id)
    poll(lambda: try_to_send(port, plane.tls), "a receipt")
    result = time.perf_counter() - began, _settled_megabytes(plane.pid_of(broker_id))
    plane.delete_broker(broker_id)
    return result


def _cold_start(stock: Stock) -> tuple[float, float]:
    stock.forget_messages()
    began = time.perf_counter()
    with stock.started() as pid:
        poll(lambda: try_to_send(stock.stomp_port, stock.tls), "a receipt from stock")
        return time.perf_counter() - began, _settled_megabytes(pid)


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
