from typing import Annotated

from fastapi import Path

from api.dependencies import NativePage, TheCaller, ThePlane
from api.native.routing import native_router
from controller.access import schemas, service
from controller.core.schemas import Page

router = native_router("access")

NameOrId = Annotated[str, Path(description="Its name or id.")]


@router.get("/identity")
def get_identity(caller: TheCaller) -> schemas.Identity:
    return service.identify(caller)


@router.post("/accounts", status_code=201)
def create_account(
    plane: ThePlane, caller: TheCaller, request: schemas.AccountCreate
) -> schemas.NewAccount:
    """For admins of the account that owns the installation."""
    return service.create_account(plane, caller, request)


@router.get("/accounts")
def list_accounts(
    plane: ThePlane, caller: TheCaller, page: NativePage
) -> Page[schemas.AccountView]:
    """For admins of the account that owns the installation."""
    return service.list_accounts(plane, caller, page)


@router.post("/keys", status_code=201)
def create_key(plane: ThePlane, caller: TheCaller, request: schemas.KeyCreate) -> schemas.NewKey:
    return service.create_key(plane, caller, request)


@router.get("/keys")
def list_keys(plane: ThePlane, caller: TheCaller, page: NativePage) -> Page[schemas.KeyView]:
    return service.list_keys(plane, caller, page)


@router.delete("/keys/{key}")
def revoke_key(plane: ThePlane, caller: TheCaller, key: NameOrId) -> schemas.KeyView:
    """Its tokens stop working too. An account's last admin key cannot be revoked."""
    return service.revoke_key(plane, caller, key)


@router.post("/tokens", status_code=201)
def create_token(
    plane: ThePlane, caller: TheCaller, request: schemas.TokenCreate
) -> schemas.NewToken:
    """A bearer token that acts for the signing key."""
    return service.create_token(plane, caller, request)


@router.get("/tokens")
def list_tokens(plane: ThePlane, caller: TheCaller, page: NativePage) -> Page[schemas.TokenView]:
    return service.list_tokens(plane, caller, page)


@router.delete("/tokens/{token}")
def revoke_token(plane: ThePlane, caller: TheCaller, token: NameOrId) -> schemas.TokenView:
    return service.revoke_token(plane, caller, token)
