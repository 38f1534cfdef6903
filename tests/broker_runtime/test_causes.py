import pytest

from broker_runtime.causes import explain_exit, presentable
from tests.broker_runtime.specs import make_spec


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"exit_code": -9}, "killed by SIGKILL"),
        ({"exit_code": 143}, "killed by SIGTERM"),
        ({"exit_code": -9, "out_of_memory": True}, "more memory than it may"),
        ({"engine_cause": "The journal is torn."}, "The journal is torn."),
        ({"output": "one\ntwo\nthree\n"}, "exited with code 1. two three"),
        ({"exit_code": None}, "without giving a reason"),
    ],
)
def test_an_exit_is_explained(facts, expected):
    usual = {"exit_code": 1, "out_of_memory": False, "output": "", "engine_cause": None}
    assert expected in explain_exit(**usual | facts)


def test_a_cause_is_one_short_line_without_secrets():
    workload = make_spec().workload
    text = f"a\n\x1b[2Jb {workload.management_secret} {workload.logins[0].password_hash} "
    shown = presentable(text + "x" * 9000, workload)
    assert shown.startswith("a [2Jb *** *** x")
    assert len(shown) == 500
