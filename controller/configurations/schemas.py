from datetime import datetime

from pydantic import Field

from controller.core.schemas import AmazonModel


class ConfigurationRevision(AmazonModel):
    created: datetime
    description: str | None = None
    revision: int


class ConfigurationSummary(AmazonModel):
    arn: str
    authentication_strategy: str
    created: datetime
    description: str
    engine_type: str
    engine_version: str
    id: str
    latest_revision: ConfigurationRevision
    name: str
    tags: dict[str, str]


class ListConfigurationsReply(AmazonModel):
    configurations: list[ConfigurationSummary]
    max_results: int
    next_token: str | None = None


class ListConfigurationRevisionsReply(AmazonModel):
    configuration_id: str
    max_results: int
    next_token: str | None = None
    revisions: list[ConfigurationRevision]


class DescribeConfigurationRevisionReply(AmazonModel):
    configuration_id: str
    created: datetime
    data: str = Field(description="The document, in base64.")
    description: str | None = None


class DeleteConfigurationReply(AmazonModel):
    configuration_id: str
