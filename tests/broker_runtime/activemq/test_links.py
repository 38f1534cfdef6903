from broker_runtime.activemq.links import read_traffic
from broker_runtime.driver import Traffic
from contracts.reports import LinkReport


def test_a_report_keeps_names_and_reasons_as_text():
    text = "declared my+peer 3 refused%0Alink+x+1+\nlink to-b 7 \nqueued 0\n"
    assert read_traffic(text) == Traffic(
        links=(
            LinkReport(name="to-b", up=True, carried=7),
            LinkReport(
                name="my peer", declared=True, up=False, detail="refused?link x 1 ", carried=3
            ),
        ),
        queued_messages=0,
    )


def test_lines_of_an_unknown_kind_are_passed_over():
    assert read_traffic("news 1 2 3\nlink a many \nqueued some\n") == Traffic()
