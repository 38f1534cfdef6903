"""Settings of the HTTP server."""

from pydantic import Field

from plumbing.settings import CommonSettings


class ApiSettings(CommonSettings):
    port: int = Field(7610, ge=0, le=65535, description="The API's port; 0 picks a free one.")
    request_rate: float = Field(100, gt=0, description="Requests a second, for each account.")
    request_burst: int = Field(300, ge=1, description="Requests at once, for each account.")
