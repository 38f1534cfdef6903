from api.amazon.routing import AmazonRoutes, EmptyReply
from api.dependencies import AmazonPage, TheCaller, ThePlane
from api.errors import bad_request
from controller.configurations import schemas, service

route = AmazonRoutes("configurations")

_CONFIGURATION = "/configurations/{configuration_id}"


@route("POST", "/configurations")
def create_configuration() -> EmptyReply:
    """Always refused."""
    raise bad_request("CreateConfiguration is not offered yet.")


@route("GET", "/configurations")
def list_configurations(
    plane: ThePlane, caller: TheCaller, page: AmazonPage
) -> schemas.ListConfigurationsReply:
    return service.list_configurations(plane, caller, page)


@route("GET", _CONFIGURATION)
def describe_configuration(
    plane: ThePlane, caller: TheCaller, configuration_id: str
) -> schemas.ConfigurationSummary:
    return service.describe_configuration(plane, caller, configuration_id)


@route("PUT", _CONFIGURATION)
def update_configuration(configuration_id: str) -> EmptyReply:
    """Always refused."""
    raise bad_request("UpdateConfiguration is not offered yet.")


@route("DELETE", _CONFIGURATION)
def delete_configuration(
    plane: ThePlane, caller: TheCaller, configuration_id: str
) -> schemas.DeleteConfigurationReply:
    """Refused while a broker uses it."""
    return service.delete_configuration(plane, caller, configuration_id)


@route("GET", _CONFIGURATION + "/revisions")
def list_configuration_revisions(
    plane: ThePlane, caller: TheCaller, configuration_id: str, page: AmazonPage
) -> schemas.ListConfigurationRevisionsReply:
    return service.list_revisions(plane, caller, configuration_id, page)


@route("GET", _CONFIGURATION + "/revisions/{revision}")
def describe_configuration_revision(
    plane: ThePlane, caller: TheCaller, configuration_id: str, revision: int
) -> schemas.DescribeConfigurationRevisionReply:
    return service.describe_revision(plane, caller, configuration_id, revision)
