from urllib.parse import parse_qs

from fastapi import APIRouter, Request, Response

from api.amazon.query_protocol import result_response
from api.dependencies import TheCaller
from api.errors import bad_request
from controller.access import service
from controller.core.schemas import quoted

router = APIRouter(tags=["Amazon STS"])

_FORM = {
    "type": "object",
    "required": ["Action"],
    "properties": {"Action": {"enum": ["GetCallerIdentity"]}, "Version": {"type": "string"}},
}
_XML = {"content": {"text/xml": {"schema": {"type": "string"}}}}


@router.post(
    "/",
    operation_id="GetCallerIdentity",
    summary="GetCallerIdentity",
    response_class=Response,
    responses={200: _XML, "default": {**_XML, "description": "A failure."}},
    openapi_extra={
        "requestBody": {"content": {"application/x-www-form-urlencoded": {"schema": _FORM}}}
    },
)
async def get_caller_identity(request: Request, caller: TheCaller) -> Response:
    """Terraform asks this as it starts. Sign it for the service `sts`."""
    form = parse_qs((await request.body()).decode(errors="replace"))
    action = form.get("Action", [request.query_params.get("Action", "")])[0]
    if action != "GetCallerIdentity":
        raise bad_request(f"Of STS, only GetCallerIdentity is offered, not {quoted(action)}.")
    identity = service.identify(caller)
    result = {"Arn": identity.arn, "UserId": identity.access_key_id, "Account": identity.account_id}
    return result_response(action, result, request.state.request_id)
