"""The failure that a person, not a programmer, must act on."""


class ActionableError(Exception):
    """Its message says what is wrong and what to do, so it is shown without a traceback."""
