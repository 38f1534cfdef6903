"""A store on its way from one node to another."""

import os
import socket
import threading
from contextlib import suppress

from contracts.reports import Phase
from contracts.specs import Address, Desired, Handover
from tests.broker_runtime.specs import free_port, revised

HOST = "127.0.0.1"


class Move:
    def __init__(self, source, target, spec):
        self.source, self.target = source, target
        self.sending = spec
        self.receiving = spec.model_copy(update={"instance_id": f"{spec.broker_id}-2"})
        self.original = source.paths(self.sending).store
        self.copy = target.paths(self.receiving).store
        self.staged = self.copy.parent / "incoming/store"
        self.port = free_port()
        self.handover = Handover(
            id="first",
            sender=spec.instance_id,
            address=Address(host=HOST, port=self.port),
            secret="known to both ends",
            certificate_pem=spec.workload.tls.certificate_pem,
        )

    def send(self, **changes):
        self.sending = self._hand_over(self.source, self.sending, changes)

    def receive(self, **changes):
        self.receiving = self._hand_over(self.target, self.receiving, changes)

    def sender_says(self, condition=lambda report: report.digest or report.failure):
        return _await(self.source, self.sending, condition)

    def receiver_says(self, condition=lambda report: report.digest or report.failure):
        return _await(self.target, self.receiving, condition)

    def finish(self):
        received = self.receiver_says()
        assert (received.failure, received.percent) == ("", 100)
        sent = self.sender_says(lambda r: r.failure or (r.digest and r.percent == 100))
        assert sent == received
        return received.digest

    def run(self):
        self.send()
        self.sender_says()
        self.receive()
        return self.finish()

    def start_on_target(self, phase=Phase.READY, **workload):
        spec = revised(self.receiving, reboot=True, expects_store=True, **workload)
        self.receiving = spec.model_copy(update={"handover": None})
        return self.target.apply(self.receiving, phase)

    def _hand_over(self, node, spec, changes):
        handover = self.handover.model_copy(update=changes)
        spec = revised(spec, desired=Desired.STOPPED).model_copy(update={"handover": handover})
        node.supervisor.accept(spec)
        return spec


def _await(node, spec, condition):
    return node.await_report(spec, Phase.STOPPED, lambda r: condition(r.handover)).handover


class Relay:
    """Passes on only so many bytes from the sender, so that a copy stands still half way."""

    def __init__(self, port, allowance):
        self.carried = 0
        self._port, self._allowance = port, allowance
        self._opened = threading.Event()
        self._listener = socket.create_server((HOST, 0))
        self.address = Address(host=HOST, port=self._listener.getsockname()[1])
        threading.Thread(target=self._accept, daemon=True).start()

    def open(self):
        self._opened.set()

    def close(self):
        self.open()
        with self._listener, suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._join, args=(near,), daemon=True).start()

    def _join(self, near):
        with near, suppress(OSError), socket.create_connection((HOST, self._port)) as far:
            asking = threading.Thread(target=self._pump, args=(near, far, False), daemon=True)
            asking.start()
            self._pump(far, near, True)
            asking.join()

    def _pump(self, source, target, counts):
        with suppress(OSError):
            while data := source.recv(65536):
                if counts:
                    if self.carried > self._allowance and not self._opened.is_set():
                        self._opened.wait()
                        break  # as if the network had lost the connection meanwhile
                    self.carried += len(data)
                target.sendall(data)
        for end in (source, target):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def put(spec, path, content=b""):
    """As the broker would."""
    path.mkdir(0o700) if content is None else path.write_bytes(content)
    path.chmod(0o700 if content is None else 0o600)
    if os.geteuid() == 0:
        os.chown(path, spec.workload.uid, spec.workload.uid)
    return path


def picture(store):
    """Each path's owner, mode and bytes."""
    found = {}
    for path in (store, *store.rglob("*")):
        status = path.lstat()
        content = path.read_bytes() if path.is_file() else None
        found[path.relative_to(store)] = (status.st_uid, status.st_gid, status.st_mode, content)
    return found
