"""What all messages share."""

from pydantic import BaseModel, ConfigDict


class Message(BaseModel):
    """Unknown fields are ignored, so a release can talk to the one after it."""

    model_config = ConfigDict(extra="ignore", frozen=True, hide_input_in_errors=True)
