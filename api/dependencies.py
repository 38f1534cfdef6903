"""What routes ask FastAPI for. They are coroutines so that they cost no thread."""

from typing import Annotated

from fastapi import Depends, Query, Request

from controller.core.schemas import Caller, PageRequest
from controller.core.service import Plane


async def _plane(request: Request) -> Plane:
    plane: Plane = request.state.plane
    return plane


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


_NextToken = Annotated[str | None, Query(alias="nextToken", max_length=512)]


async def _amazon_page(
    size: Annotated[int, Query(alias="maxResults", ge=1, le=100)] = 20, token: _NextToken = None
) -> PageRequest:
    return PageRequest(size, token)


async def _amazon_broker_page(
    size: Annotated[int, Query(alias="maxResults", ge=5, le=100)] = 20, token: _NextToken = None
) -> PageRequest:
    return PageRequest(size, token)


async def _native_page(
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
    next_token: Annotated[str | None, Query(max_length=512)] = None,
) -> PageRequest:
    return PageRequest(limit, next_token)


ThePlane = Annotated[Plane, Depends(_plane)]
TheCaller = Annotated[Caller, Depends(_caller)]
AmazonPage = Annotated[PageRequest, Depends(_amazon_page)]
AmazonBrokerPage = Annotated[PageRequest, Depends(_amazon_broker_page)]
NativePage = Annotated[PageRequest, Depends(_native_page)]
