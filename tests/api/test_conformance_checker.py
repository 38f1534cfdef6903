"""The checker behind every boto3 call in the tests can fail."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.conformance import aws_client, service_model, violations

HEADERS = {"Content-Type": "application/json", "x-amzn-RequestId": "1"}
GONE = {"message": "gone"}


def faults(operation, status, body, error=None):
    headers = HEADERS | ({"x-amzn-ErrorType": error} if error else {})
    model = service_model("mq").operation_model(operation)
    return violations(model, status, headers, json.dumps(body).encode())


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"engineType": "ActiveMQ", "created": "2026-01-31T12:00:00.5Z"}, []),
        ({"BrokerId": "b"}, ["reply.BrokerId is unknown"]),
        ({"publiclyAccessible": 1}, ["reply.publiclyAccessible is int, not boolean"]),
        ({"brokerId": None}, ["reply.brokerId is NoneType, not string"]),
        ({"tags": {"a": 1}}, ["reply.tags.a is int, not string"]),
        ({"users": [{}]}, ["reply.users[0].username is missing"]),
        ({"storageType": "tape"}, ["reply.storageType is tape, not one of ['EBS', 'EFS']"]),
        ({"created": 1769860800}, ["reply.created is int, not timestamp"]),
        ({"created": "2026-01-31T12:00:00"}, ["reply.created is not an ISO 8601 time with a zone"]),
    ],
)
def test_bodies(body, expected):
    assert faults("DescribeBroker", 200, body) == expected


@pytest.mark.parametrize(
    ("operation", "status", "body", "error", "expected"),
    [
        ("DescribeBroker", 404, GONE, "NotFoundException", []),
        ("DescribeBroker", 201, {}, None, ["status 201"]),
        ("CreateTags", 204, {}, None, ["a body with status 204"]),
        ("DescribeBroker", 404, GONE, None, ["error type None is not one of the operation's"]),
        ("DescribeBroker", 400, GONE, "NotFoundException", ["status 400 for NotFoundException"]),
        ("DescribeBroker", 404, {}, "NotFoundException", ["error has no message"]),
        ("ListUsers", 200, {"maxResults": 0}, None, ["reply.maxResults is out of range"]),
    ],
)
def test_statuses_and_errors(operation, status, body, error, expected):
    assert faults(operation, status, body, error) == expected


def test_xml_outside_the_services_namespace():
    operation = service_model("sts").operation_model("GetCallerIdentity")
    body = b"<GetCallerIdentityResponse><GetCallerIdentityResult/></GetCallerIdentityResponse>"
    assert "namespace" in violations(operation, 200, HEADERS, body)[0]


def test_a_client_raises_on_a_reply_that_boto3_would_take():
    class Sloppy(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            for name, value in HEADERS.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b'{"brokers": []}')

    with HTTPServer(("127.0.0.1", 0), Sloppy) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        client = aws_client("mq", f"http://127.0.0.1:{server.server_port}", "id", "secret")
        with pytest.raises(AssertionError, match=r"reply\.brokers is unknown"):
            client.list_brokers()
