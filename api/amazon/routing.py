"""How Amazon's routes are declared."""

from collections.abc import Callable
from typing import Any, TypeVar

from fastapi import APIRouter
from pydantic.alias_generators import to_pascal

from api.errors import AmazonError
from controller.core.schemas import AmazonModel

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


class EmptyReply(AmazonModel):
    pass


class AmazonRoutes:
    """A function's name is its operation's, and members without a value are left out."""

    def __init__(self, tag: str) -> None:
        self.router = APIRouter(
            tags=[f"Amazon MQ: {tag}"],
            responses={"default": {"model": AmazonError, "description": "A failure."}},
        )

    def __call__(self, method: str, path: str, status: int = 200) -> Callable[[Endpoint], Endpoint]:
        def declare(endpoint: Endpoint) -> Endpoint:
            operation = to_pascal(endpoint.__name__)
            self.router.add_api_route(
                f"/v1{path}",
                endpoint,
                methods=[method],
                status_code=status,
                operation_id=operation,
                summary=operation,
                response_model_exclude_none=True,
            )
            return endpoint

        return declare
