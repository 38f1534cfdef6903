"""The size of a request, and how many may come."""

import http.client

import pytest

from api.gate import MAX_BODY_BYTES, MAX_TARGET_BYTES
from api.rate_limit import RateLimiter
from tests.support.served_api import refusal, served_api


@pytest.fixture
def connection(api):
    opened = http.client.HTTPConnection(api.url.removeprefix("http://"), timeout=20)
    yield opened
    opened.close()


def test_a_long_body_is_refused_before_it_is_sent(connection):
    connection.request("POST", "/v1/brokers", headers={"Content-Length": MAX_BODY_BYTES + 1})
    reply = connection.getresponse()
    assert (reply.status, reply.headers["x-amzn-ErrorType"]) == (413, "BadRequestException")
    assert str(MAX_BODY_BYTES).encode() in reply.read()


def test_a_long_body_in_chunks(connection):
    connection.request("POST", "/v1/brokers", iter([b" " * MAX_BODY_BYTES, b" "]))
    assert connection.getresponse().status == 413


def test_a_body_at_the_limit_is_read(api):
    body = b'{"name": "ci"}'.ljust(MAX_BODY_BYTES)
    assert api.http.post("/api/v1/keys", content=body).status_code == 201


def test_a_body_that_never_comes(connection, monkeypatch):
    monkeypatch.setattr("api.gate.BODY_SECONDS", 0.05)
    connection.request("POST", "/v1/brokers", headers={"Content-Length": 10})
    assert connection.getresponse().status == 408


def test_a_long_url(api):
    assert api.http.get("/v1/brokers/" + "x" * MAX_TARGET_BYTES).status_code == 414


def test_too_many_tag_keys(api):
    keys = [str(n) for n in range(51)]
    assert refusal(api.mq.delete_tags, ResourceArn="arn", TagKeys=keys)[1] == "tagKeys"


def test_a_busy_account_is_throttled_alone_and_strangers_by_address(tmp_path):
    with served_api(tmp_path, request_rate=1e-6, request_burst=3) as api:
        other = api.call("POST", "/accounts", {"name": "other"})["key"]
        api.mq.list_brokers()
        api.mq.list_brokers()
        assert refusal(api.mq.list_brokers)[0] == "TooManyRequestsException"
        assert refusal(api.aws("sts").get_caller_identity)[0] == "Throttling"
        assert api.call("GET", "/brokers", key=other)["items"] == []
        replies = [api.http.get("/api/v1/brokers", auth=None) for _ in range(7)]
        assert [reply.status_code for reply in replies] == [401] * 6 + [429]
        assert replies[-1].headers["Retry-After"] == "1"


def test_a_bucket_refills_up_to_its_burst():
    limiter = RateLimiter(rate=2, burst=2)
    times = [0, 0, 0, 0.4, 0.6, 0.6, 99, 99, 99]
    assert [limiter.admit("a", at) for at in times] == [1, 1, 0, 0, 1, 0, 1, 1, 0]


def test_a_crowd_of_addresses_does_not_refill_an_empty_bucket():
    limiter = RateLimiter(rate=1, burst=2)
    assert [limiter.admit("greedy", 0) for _ in range(2)] == [True, True]
    assert all(limiter.admit(str(n), 0) for n in range(25_000))
    assert not limiter.admit("greedy", 0)
