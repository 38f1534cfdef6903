"""Played nodes whose brokers report on their links, as real ones would."""

from contracts.reports import LinkReport, Phase
from contracts.specs import Desired
from controller.networks.tending import tend
from tests.support.played_node import run_due_steps


class PlayedLinks:
    """A link is up when its peer has the login for it. Brokers are known by their names."""

    def __init__(self, plane, *nodes):
        self.plane, self.nodes = plane, list(nodes)
        self.details = {}  # by broker: what its reports say instead
        self.carried = {}  # by source and target
        self.broken = {}  # by source and target: why

    @property
    def specs(self):
        running = (s for n in self.nodes for s in n.specs.values() if s.desired is Desired.RUNNING)
        return {spec.broker_name: spec for spec in running}

    @property
    def links(self):
        """By source and target, as the specs have them."""
        names = {spec.broker_id: name for name, spec in self.specs.items()}
        return {
            (name, names[link.peer_broker_id]): link
            for name, spec in self.specs.items()
            for link in spec.workload.links
        }

    def deliver(self):
        """One round of the controller. Returns the names of the brokers that were sent a spec."""
        tend(self.plane)
        deliveries = run_due_steps(self.plane)
        return {spec.broker_name for node in self.nodes for spec in node.take(deliveries)}

    def report(self):
        for node in self.nodes:
            for key, spec in node.specs.items():
                if spec.desired is Desired.ABSENT:
                    node.observe(key, Phase.ABSENT)
                else:
                    said = {"phase": Phase.READY, "links": self._reports_of(spec.broker_name)}
                    node.observe(key, **said | self.details.get(spec.broker_name, {}))
            node.report()

    def converge(self):
        sent = self.deliver()
        self.report()
        while more := self.deliver():
            sent |= more
            self.report()
        return sent

    def _reports_of(self, name):
        reports = []
        for arrow, link in self.links.items():
            if arrow[0] == name:
                known = [login.username for login in self.specs[arrow[1]].workload.link_logins]
                detail = self.broken.get(arrow, "" if link.username in known else "login refused")
                carried = self.carried.get(arrow, 0)
                reports.append(
                    LinkReport(name=link.name, up=not detail, detail=detail, carried=carried)
                )
        return tuple(reports)
