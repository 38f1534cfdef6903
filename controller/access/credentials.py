"""Making accounts, keys and tokens."""

import base64
import hashlib
import secrets

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from controller.access.models import AccessKey, Account, BearerToken
from controller.access.schemas import KeyView, NewKey
from controller.core.schemas import Caller, Role
from controller.core.service import Plane
from controller.events.history import record
from controller.installation.models import Installation
from controller.sql.database import now


def add_account(db: Session, name: str, account_id: str | None = None) -> Account:
    account_id = account_id or str(10**11 + secrets.randbelow(9 * 10**11))
    account = Account(id=account_id, name=name, created_at=now(db))
    db.add(account)
    db.flush()
    return account


def add_key(
    db: Session, plane: Plane, account_id: str, name: str, role: Role, caller: Caller | None
) -> NewKey:
    secret = secrets.token_hex(20)
    key = AccessKey(
        # Not AKIA: secret scanners would report it to Amazon as one of theirs.
        id="MQPK" + base64.b32encode(secrets.token_bytes(10)).decode(),
        account_id=account_id,
        name=name,
        role=role,
        created_at=now(db),
    )
    key.secret_sealed = plane.vault.seal(secret, key.secret_purpose)
    db.add(key)
    record(db, key, "CreateKey", f"Made the {role} key {name}.", caller)
    return NewKey(**KeyView.model_validate(key).model_dump(), secret=secret)


def replace_owner_key(plane: Plane, held_key_id: str | None) -> NewKey | None:
    """A new admin key for whoever holds the master key, unless the one they hold still works."""
    with plane.database.write() as db:
        working = select(AccessKey.id).where(
            AccessKey.id == held_key_id, AccessKey.revoked_at.is_(None)
        )
        if db.scalar(working):
            return None
        return add_key(db, plane, Installation.get(db).owner_account_id, "local", Role.ADMIN, None)


def token_digest(token: str) -> str:
    """Tokens are long and random, so a quick hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def prune_tokens(db: Session) -> None:
    db.execute(delete(BearerToken).where(BearerToken.expires_at < now(db)))
