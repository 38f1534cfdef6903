"""Celery, set up the one way that the controller and the nodes both use it.

Celery only delivers: any message may be lost, repeated or late, and senders repeat themselves
until SQL or a report says that the work is done. So there are no results, retries or ETAs.
"""

import logging
import os
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from celery import Celery, signals
from celery.exceptions import SecurityWarning
from kombu.exceptions import KombuError
from redis.exceptions import RedisError

log = logging.getLogger(__name__)

Handler = Callable[..., None]

_PING_TASK = "mqplane.ping"
_PING_SECONDS = 10
_UNANSWERED_PINGS_BEFORE_RESTART = 3
_SOCKET_SECONDS = 3
_STALLED_EXIT_CODE = 75


class Bus:
    def __init__(self, redis_url: str) -> None:
        self._app = Celery("mqplane", broker=_celery_url(redis_url), set_as_current=False)
        self._app.conf.update(
            accept_content=["json"],
            task_ignore_result=True,
            task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_channel_error_retry=True,
            broker_transport_options={
                "socket_timeout": _SOCKET_SECONDS,
                "socket_connect_timeout": _SOCKET_SECONDS,
                "max_retries": 0,
            },
            worker_enable_remote_control=False,
            worker_send_task_events=False,
            worker_prefetch_multiplier=32,
            worker_hijack_root_logger=False,
            worker_redirect_stdouts=False,
        )
        self._unanswered_pings = 0
        self._reachable = True

    def send(self, queue: str, task: str, *arguments: str) -> bool:
        """Publish if Redis answers. A failure is logged once, and left to the next resend."""
        try:
            self._app.send_task(task, arguments, queue=queue, argsrepr="(...)")
        except (KombuError, RedisError, OSError) as error:
            if self._reachable:
                log.warning("Redis does not answer, so messages wait: %s", error)
            self._reachable = False
        else:
            self._reachable = True
        return self._reachable

    def consume(
        self, queue: str, handlers: Mapping[str, Handler], on_ready: Callable[[], None]
    ) -> None:
        """Run a worker on `queue` until SIGTERM or SIGINT. Call it from the main thread."""
        for name, handler in {**handlers, _PING_TASK: lambda: None}.items():
            self._app.task(name=name, shared=False, typing=False)(self._counted(handler))

        def ready(**_: Any) -> None:
            threading.Thread(target=self._watch, args=(queue,), daemon=True).start()
            on_ready()

        signals.worker_ready.connect(ready, weak=False)
        # With a receiver here, Celery leaves the process's logging alone.
        signals.setup_logging.connect(lambda **_: None, weak=False)
        os.environ["C_FORCE_ROOT"] = "1"  # a node needs root to give each broker its own uid
        warnings.simplefilter("ignore", SecurityWarning)
        logging.getLogger("celery").setLevel(logging.WARNING)  # or two lines for every task
        worker = self._app.Worker(
            queues=[queue],
            pool_cls="threads",
            concurrency=4,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        worker.start()

    def _counted(self, handler: Handler) -> Handler:
        def run(*arguments: str) -> None:
            self._unanswered_pings = 0
            handler(*arguments)

        return run

    def _watch(self, queue: str) -> None:
        """Celery can stay connected yet consume nothing after Redis restarts: exit to cure it."""
        while True:
            time.sleep(_PING_SECONDS)
            if self._unanswered_pings >= _UNANSWERED_PINGS_BEFORE_RESTART:
                log.error("Redis takes messages but this worker gets none; exiting to restart.")
                os._exit(_STALLED_EXIT_CODE)
            self._unanswered_pings += 1
            if not self.send(queue, _PING_TASK):
                self._unanswered_pings = 0


def _celery_url(redis_url: str) -> str:
    if redis_url.startswith("unix://"):
        return redis_url.replace("unix://", "redis+socket://", 1).replace("?db=", "?virtual_host=")
    return redis_url
