"""SigV4 is really verified, and a failure never reads as ForbiddenException."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.served_api import Signer, refusal


def error_of(reply):
    return reply.status_code, reply.headers.get("x-amzn-ErrorType")


def signed(api, method, url, content=b"", **options):
    request = api.http.build_request(method, url, content=content)
    return next(Signer(api.key.id, api.key.secret, **options).auth_flow(request)).headers


@pytest.mark.parametrize(
    ("method", "url", "body", "headers"),
    [
        ("PUT", "/v1/tags/a?b=1", b"{}", {}),
        ("POST", "/v1/tags/A?b=1", b"{}", {}),
        ("POST", "/v1/tags/%61?b=1", b"{}", {}),
        ("POST", "/v1/tags/a?b=2", b"{}", {}),
        ("POST", "/v1/tags/a?b=1&b=1", b"{}", {}),
        ("POST", "/v1/tags/a?b=1", b"[]", {}),
        ("POST", "/v1/tags/a?b=1", b"{}", {"host": "other.example.test"}),
    ],
)
def test_tampering(api, method, url, body, headers):
    signature = dict(signed(api, "POST", "/v1/tags/a?b=1", b"{}"))
    honest = api.http.post("/v1/tags/a?b=1", content=b"{}", headers=signature, auth=None)
    assert honest.status_code == 400
    reply = api.http.request(method, url, content=body, headers=signature | headers, auth=None)
    assert error_of(reply) == (403, "InvalidSignatureException")


@pytest.mark.parametrize(("minutes", "status"), [(-6, 403), (-3, 200), (3, 200), (7, 403)])
def test_clock_skew(api, minutes, status):
    at = datetime.now(UTC) + timedelta(minutes=minutes)
    reply = api.http.get("/v1/brokers", auth=Signer(api.key.id, api.key.secret, at=at))
    assert reply.status_code == status
    assert ("Signature expired" in reply.text) == (status == 403)


@pytest.mark.parametrize(
    ("changes", "kind"),
    [
        ({"authorization": ""}, "MissingAuthenticationTokenException"),
        ({"authorization": "Basic YTpi"}, "IncompleteSignatureException"),
        ({"authorization": b"AWS4-HMAC-SHA256 \xff"}, "IncompleteSignatureException"),
        ({"authorization": b"Bearer \xff"}, "UnrecognizedClientException"),
        ({"authorization": "Bearer"}, "UnrecognizedClientException"),
        ({"x-amz-date": ""}, "IncompleteSignatureException"),
        ({"x-amz-date": "00010101T000000Z"}, "IncompleteSignatureException"),
    ],
)
def test_malformed_headers(api, changes, kind):
    headers = dict(signed(api, "GET", "/v1/brokers")) | changes
    assert error_of(api.http.get("/v1/brokers", headers=headers, auth=None)) == (403, kind)


def test_wrong_unknown_and_revoked_keys(api, broker):
    key = api.call("POST", "/keys", {"name": "ci"})

    def outcome(**changes):
        describing = refusal(api.aws("mq", key | changes).describe_broker, BrokerId=broker)
        return describing[0], refusal(api.aws("sts", key | changes).get_caller_identity)[0]

    assert outcome(secret="wrong") == ("InvalidSignatureException", "SignatureDoesNotMatch")
    assert outcome(id="MQPKUNKNOWN") == ("UnrecognizedClientException", "InvalidClientTokenId")
    api.call("DELETE", "/keys/ci")
    assert outcome() == ("UnrecognizedClientException", "InvalidClientTokenId")


def test_any_region_will_do(api, broker):
    described = api.aws("mq", region="ap-south-2").describe_broker(BrokerId=broker)
    assert ":us-east-1:" in described["BrokerArn"]


def test_other_services(api):
    def sent_as(service):
        return api.http.get("/v1/brokers", auth=Signer(api.key.id, api.key.secret, service))

    assert error_of(sent_as("sts")) == (403, "InvalidSignatureException")
    assert error_of(sent_as("s3")) == (400, "UnsupportedOperation")
    assert "unset AWS_ENDPOINT_URL" in sent_as("s3").text


def test_get_caller_identity(api):
    sts = api.aws("sts")
    identity = sts.get_caller_identity()
    assert (identity["Account"], identity["UserId"]) == (api.key.account_id, api.key.id)
    assert identity["Arn"] == f"arn:aws:iam::{api.key.account_id}:user/local"
    assert refusal(sts.get_session_token)[0] == "InvalidAction"


def test_an_unknown_route_does_not_say_that_a_broker_is_gone(api):
    assert error_of(api.http.get("/v2/brokers")) == (404, "UnknownOperationException")
