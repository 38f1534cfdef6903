"""Our signer, held against botocore's."""

from datetime import UTC, datetime
from urllib.parse import quote, urlsplit

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.utils import percent_encode_sequence
from hypothesis import example, given
from hypothesis import strategies as st

from plumbing import sigv4

HOST = "localhost:7610"
SEGMENTS = st.text(min_size=1).filter(lambda segment: segment not in (".", ".."))
HEADER_VALUES = st.text(st.sampled_from('ab ,;="\tàą'))


@given(
    method=st.sampled_from(["GET", "POST", "PUT", "DELETE"]),
    segments=st.lists(SEGMENTS, max_size=3),
    query=st.lists(st.tuples(st.sampled_from(["a", "a-b", "A", "ü"]), st.text()), max_size=4),
    header=HEADER_VALUES,
    body=st.binary(),
)
@example("DELETE", ["tags", "arn:aws:mq:r:1:broker:a"], [("k", "b"), ("k", "a +")], "à", b"")
def test_signatures_match_botocores(method, segments, query, header, body):
    path = "/" + "/".join(quote(segment, safe="") for segment in segments)
    url = f"http://{HOST}{path}?{percent_encode_sequence(query)}"
    theirs = AWSRequest(method, url, {"x-extra": header}, body)
    SigV4Auth(Credentials("KEY", "secret"), "mq", "eu-west-1").add_auth(theirs)
    at = datetime.strptime(theirs.headers["X-Amz-Date"], sigv4.TIME_FORMAT).replace(tzinfo=UTC)

    headers = {"host": HOST, "x-extra": header.encode().decode("latin-1")}
    request = sigv4.Request(method, path, urlsplit(url).query, headers, body)
    ours = sigv4.signed_headers(request, "KEY", "secret", "eu-west-1", "mq", at)
    assert ours["authorization"] == theirs.headers["Authorization"]


def test_spellings_of_one_query_sign_alike():
    def sign(query):
        request = sigv4.Request("GET", "/", query, {"host": HOST}, b"")
        return sigv4.signature(request, "20260131T120000Z", sigv4.Scope("20260131", "r", "s"), "k")

    assert sign("b=x+y&a&c=%7e:") == sign("a=&b=x%20y&c=~%3A") != sign("a=&b=x%2By&c=~%3A")
