"""One network, as a person reads it."""

from mqplane.commands.output import Columns, Format, local_time, print_table, show_list
from mqplane.remote.native import Json

LINK_COLUMNS: Columns = {
    "SOURCE": "source",
    "TARGET": "target",
    "UP": "up",
    "CARRIED": "carried",
    "DETAIL": lambda link: link["detail"] or ("draining" if link["drains"] else ""),
}


def links_up(network: Json) -> str:
    return f"{sum(link['up'] for link in network['links'])} of {len(network['links'])}"


def print_details(network: Json) -> None:
    members = network["members"]
    rows: list[tuple[str, object]] = [
        ("Name", network["name"]),
        ("Id", network["id"]),
        ("Shape", network["shape"]),
        ("Health", network["health"]),
        ("Reason", network["reason"]),
        ("Members", [member["name"] for member in members]),
        ("Centres", [member["name"] for member in members if member["centre"]]),
        *(("Leaving", member["reason"]) for member in members if member["leaving"]),
        ("Included", network["included"]),
        ("Excluded", network["excluded"]),
        ("Created", local_time(network["created_at"])),
    ]
    print_table(row for row in rows if row[1])
    print()
    show_list(network["links"], LINK_COLUMNS, Format.TABLE, "No links.")
