from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field


class EventView(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    at: datetime
    resource_id: str
    actor: str = Field(description="A key's name and id, or `mqplane` for the plane itself.")
    action: str
    message: str
