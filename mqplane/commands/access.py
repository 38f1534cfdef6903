"""`mqplane key`, `token` and `account`."""

from enum import StrEnum
from typing import Annotated

import typer

from mqplane.commands.output import (
    Columns,
    Format,
    Output,
    local_time,
    note,
    show_list,
    show_result,
)
from mqplane.remote.native import Api, Json

keys = typer.Typer(help="Access keys, which sign calls to the API.", no_args_is_help=True)
tokens = typer.Typer(help="Bearer tokens, for curl and the API's docs.", no_args_is_help=True)
accounts = typer.Typer(help="Accounts, which never see each other's things.", no_args_is_help=True)

NameOrId = Annotated[str, typer.Argument(help="Its name or id.")]


class Role(StrEnum):
    ADMIN = "admin"
    OPERATOR = "operator"
    VIEWER = "viewer"


@keys.command("create")
def create_key(name: str, role: Role = Role.OPERATOR, output: Output = Format.TABLE) -> None:
    """Make an access key. Its secret is shown this once."""
    key = Api().call("POST", "keys", body={"name": name, "role": role})
    show_result(key, output, _as_variables(key))


@keys.command("list")
def list_keys(output: Output = Format.TABLE) -> None:
    """List the account's keys."""
    columns: Columns = {
        "ID": "id",
        "NAME": "name",
        "ROLE": "role",
        "CREATED": lambda key: local_time(key["created_at"]),
        "REVOKED": lambda key: local_time(key["revoked_at"]),
    }
    show_list(Api().items("keys"), columns, output, "No keys.")


@keys.command("revoke")
def revoke_key(key: NameOrId, output: Output = Format.TABLE) -> None:
    """Stop a key and its tokens from working."""
    api = Api()
    revoked = api.call("DELETE", "keys", key)
    show_result(revoked, output, f"Revoked {revoked['name']} ({revoked['id']}).")
    if api.target.is_local and revoked["id"] == api.target.access_key_id:
        note("That was this command's own key. The next start of the plane gives it a new one.")


@tokens.command("create")
def create_token(
    name: str,
    role: Annotated[Role | None, typer.Option(help="Default: your key's.")] = None,
    hours: Annotated[int, typer.Option(min=1, help="How long it works.")] = 24,
    output: Output = Format.TABLE,
) -> None:
    """Make a token for `Authorization: Bearer`. It is shown this once."""
    request = {"name": name, "role": role, "lifetime_seconds": hours * 3600}
    token = Api().call("POST", "tokens", body=request)
    show_result(token, output, token["token"])


@tokens.command("list")
def list_tokens(output: Output = Format.TABLE) -> None:
    """List the tokens that still work."""
    columns: Columns = {
        "ID": "id",
        "NAME": "name",
        "ROLE": "role",
        "KEY": "access_key_id",
        "EXPIRES": lambda token: local_time(token["expires_at"]),
    }
    show_list(Api().items("tokens"), columns, output, "No tokens.")


@tokens.command("revoke")
def revoke_token(token: NameOrId, output: Output = Format.TABLE) -> None:
    """Stop a token from working."""
    revoked = Api().call("DELETE", "tokens", token)
    show_result(revoked, output, f"Revoked {revoked['name']} ({revoked['id']}).")


@accounts.command("create")
def create_account(name: str, output: Output = Format.TABLE) -> None:
    """Make an account and its first admin key, whose secret is shown this once."""
    account = Api().call("POST", "accounts", body={"name": name})
    show_result(account, output, f"# account {account['id']}\n{_as_variables(account['key'])}")


@accounts.command("list")
def list_accounts(output: Output = Format.TABLE) -> None:
    """List the installation's accounts."""
    columns: Columns = {
        "ID": "id",
        "NAME": "name",
        "CREATED": lambda a: local_time(a["created_at"]),
    }
    show_list(Api().items("accounts"), columns, output, "No accounts.")


def _as_variables(key: Json) -> str:
    return f"AWS_ACCESS_KEY_ID={key['id']}\nAWS_SECRET_ACCESS_KEY={key['secret']}"
