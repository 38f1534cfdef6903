"""Short ways to ask the services, as the installation's owner."""

import threading
from concurrent.futures import ThreadPoolExecutor

from controller.brokers import service
from controller.brokers.schemas.native import BrokerCreate
from controller.core.schemas import PageRequest, Refusal, Unavailable
from controller.events.service import list_events
from tests.support.installations import PASSWORD


def create(site, name="orders", *, plane=None, **changes):
    request = BrokerCreate(name=name, users=[{"username": "app", "password": PASSWORD}], **changes)
    return service.create_native(plane or site.plane, site.caller, request).id


def view(site, broker_id):
    return service.view_broker(site.plane, site.caller, broker_id)


def reboot(site, broker_id):
    service.reboot_broker(site.plane, site.caller, broker_id)


def delete(site, broker_id):
    service.delete_broker(site.plane, site.caller, broker_id)


def actions(site, broker_id):
    events = list_events(site.plane, site.caller, PageRequest(100), broker_id).items
    return [event.action for event in reversed(events)]


def at_once(*calls):
    """Each call's result or refusal. A deadlock, which shows as Unavailable, is raised."""
    barrier = threading.Barrier(len(calls))

    def run(call):
        barrier.wait()
        try:
            return call()
        except Unavailable:
            raise
        except Refusal as refusal:
            return refusal

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))
