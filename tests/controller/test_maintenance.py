"""The maintenance window, as a pure function."""

from datetime import datetime, timedelta

import pytest

from controller.brokers.maintenance import DURATION, Window, find_zone

SECOND = timedelta(seconds=1)


@pytest.mark.parametrize(
    ("asked", "after", "start"),
    [
        ("monday 3:00 UTC", "2026-01-05T03:00Z", "2026-01-12T03:00Z"),
        ("SUNDAY 23:30:15 UTC", "2026-01-01T00:00Z", "2026-01-04T23:30:15Z"),
        ("MONDAY 01:00 +05:30", "2026-01-01T00:00Z", "2026-01-04T19:30Z"),
        ("SUNDAY 22:00 UTC-8", "2026-01-01T00:00Z", "2026-01-05T06:00Z"),
        ("MONDAY 03:00 Europe/Paris", "2026-01-01T00:00Z", "2026-01-05T02:00Z"),
        ("MONDAY 03:00 Europe/Paris", "2026-07-01T00:00Z", "2026-07-06T01:00Z"),
        # The clocks skip this time, and then repeat it.
        ("SUNDAY 02:30 Europe/Paris", "2026-03-28T00:00Z", "2026-03-29T01:30Z"),
        ("SUNDAY 02:30 Europe/Paris", "2026-10-24T00:00Z", "2026-10-25T00:30Z"),
        ("SUNDAY 02:30 Europe/Paris", "2026-10-25T00:31Z", "2026-11-01T01:30Z"),
    ],
)
def test_it_opens_at_local_time_for_two_hours(asked, after, start):
    window = Window.of(
        dict(zip(("dayOfWeek", "timeOfDay", "timeZone"), asked.split(), strict=True))
    )
    start = datetime.fromisoformat(start)
    assert window.next_start(datetime.fromisoformat(after)) == start
    moments = (start - SECOND, start, start + DURATION - SECOND, start + DURATION)
    assert [window.opened_at(moment) for moment in moments] == [None, start, start, None]


@pytest.mark.parametrize("name", ["", "Mars/Olympus", "../UTC", "+15:00", "+02:60"])
def test_unknown_zones(name):
    assert find_zone(name) is None
