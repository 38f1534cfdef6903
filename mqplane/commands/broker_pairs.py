"""`mqplane broker failover` and `make-pair`."""

import textwrap
from typing import Annotated

import typer

from mqplane.commands import arguments, waiting
from mqplane.commands.arguments import BrokerName, Wait
from mqplane.commands.output import Format, Output, note, show_result
from mqplane.remote.native import Api, Json
from plumbing.errors import ActionableError


def failover(name: BrokerName, wait: Wait = True, output: Output = Format.TABLE) -> None:
    """A drill: restart a pair's active instance, so that the standby takes over."""
    api = Api()
    before = api.call("POST", "brokers", name, "failover")
    if not wait:
        show_result(before, output, f"{before['name']} is failing over.")
        return
    broker = waiting.until_serving(api, before["id"])
    active = _active(broker)
    if active["id"] == _active(before)["id"]:
        raise ActionableError(
            f"The standby did not take over. See `mqplane broker events {broker['name']}`."
        )
    show_result(broker, output, f"{broker['name']} is now active on {active['node']}.")


def _active(broker: Json) -> Json:
    return dict(max(broker["instances"], key=lambda each: each["phase"] == "ready"))


def make_pair(
    name: BrokerName,
    subnet: Annotated[str | None, typer.Option(help="For the new instance.")] = None,
    yes: arguments.Yes = False,
    wait: Wait = True,
    output: Output = Format.TABLE,
) -> None:
    """Give a single broker a standby. It stops while its store moves to the shared directory."""
    api = Api()
    broker = api.get("brokers", name)
    arguments.confirm(f"Restart {broker['name']} as a pair? There is no way back.", yes)
    made = api.call("POST", "brokers", broker["id"], "make-pair", body={"subnet_id": subnet})
    note(
        "If Terraform manages this broker, put this in its aws_mq_broker now, or the next apply "
        "will replace the broker and delete its messages:\n\n"
        + textwrap.indent(made["terraform_edit"], "  ")
    )
    if wait:
        made["broker"] = waiting.until_serving(api, broker["id"])
    state = "is" if wait else "is becoming"
    show_result(made, output, f"{broker['name']} {state} a pair: {made['broker']['failover_url']}")
