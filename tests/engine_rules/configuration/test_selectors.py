import pytest

from engine_rules.activemq.configuration.message_selectors import SELECTOR
from engine_rules.activemq.configuration.values import InvalidValue
from tests.engine_rules.configuration.selector_samples import INVALID, NOT_OFFERED, USABLE


@pytest.mark.parametrize("selector", USABLE)
def test_a_selector_is_kept_as_it_was_written(selector):
    assert SELECTOR.parse(selector) == selector


@pytest.mark.parametrize("selector", INVALID + NOT_OFFERED, ids=lambda selector: selector[:30])
def test_a_selector_that_could_stop_the_broker_or_reach_outside_it_is_invalid(selector):
    with pytest.raises(InvalidValue, match="not a message selector"):
        SELECTOR.parse(selector)
