"""Joining and listing nodes."""

import secrets
from datetime import timedelta

from sqlalchemy import delete, func, select

from contracts.joining import JoinReply, JoinRequest
from controller.access.credentials import token_digest
from controller.brokers.models import Instance
from controller.core.paging import page_of_rows
from controller.core.schemas import Caller, NotAllowed, Page, PageRequest, Role
from controller.core.service import Plane
from controller.nodes.models import JoinToken, Node
from controller.nodes.plausibility import check_facts
from controller.nodes.schemas import NodeView
from controller.sql.database import now
from plumbing.sealing import Key

JOIN_TOKEN_LIFETIME = timedelta(hours=1)


def issue_join_token(plane: Plane, node_name: str, zone: str | None = None) -> str:
    """For code that holds the master key, so there is no caller to check."""
    token = "mqj_" + secrets.token_urlsafe(32)
    with plane.database.write() as db:
        db.execute(delete(JoinToken).where(JoinToken.node_name == node_name))
        db.add(
            JoinToken(
                digest=token_digest(token),
                node_name=node_name,
                zone=zone or plane.default_zone,
                expires_at=now(db) + JOIN_TOKEN_LIFETIME,
            )
        )
    return token


def join(plane: Plane, request: JoinRequest) -> JoinReply:
    """A node that joins again under its name keeps its id and brokers, and gets a new key."""
    check_facts(request.facts)
    key = Key.generate()
    with plane.database.write() as db:
        unused = delete(JoinToken).where(
            JoinToken.digest == token_digest(request.token), JoinToken.expires_at > now(db)
        )
        token = db.execute(unused.returning(JoinToken.node_name, JoinToken.zone)).first()
        if token is None:
            raise NotAllowed("The join token is unknown, used or expired.", "token")
        node = db.scalar(select(Node).where(Node.name == token.node_name)) or Node(
            id="n-" + secrets.token_hex(8),
            name=token.node_name,
            zone=token.zone,
            machine_id=request.facts.machine_id,
            joined_at=now(db),
        )
        node.key_sealed = plane.vault.seal(key.to_text(), node.key_purpose)
        node.facts_json = request.facts.model_dump(mode="json")
        node.report_sequence = -1
        db.add(node)
    return JoinReply(node_id=node.id, name=node.name, key=key.to_text())


def list_nodes(plane: Plane, caller: Caller, page: PageRequest) -> Page[NodeView]:
    caller.require_owner(Role.VIEWER)
    held = select(Instance.node_id, func.count(), func.sum(Instance.reserved_memory_bytes))
    with plane.database.read() as db:
        moment = now(db)
        nodes, token = page_of_rows(db, select(Node), Node.name, page)
        load = {row[0]: (row[1], row[2]) for row in db.execute(held.group_by(Instance.node_id))}
    views = [
        NodeView(
            id=node.id,
            name=node.name,
            zone=node.zone,
            reporting=node.silence(moment) is None,
            reported_at=node.reported_at,
            instances=load.get(node.id, (0, 0))[0],
            reserved_memory_bytes=load.get(node.id, (0, 0))[1],
            facts=node.facts,
        )
        for node in nodes
    ]
    return Page(items=views, next_token=token)
