from api.amazon.routing import AmazonRoutes
from api.dependencies import AmazonPage, TheCaller, ThePlane
from controller.configurations import schemas, service

route = AmazonRoutes("configurations")

_CONFIGURATION = "/configurations/{configuration_id}"


@route("POST", "/configurations")
def create_configuration(
    plane: ThePlane, caller: TheCaller, request: schemas.CreateConfigurationRequest
) -> schemas.CreateConfigurationReply:
    """Its first revision is the engine's default."""
    return service.create_configuration(plane, caller, request)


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
def update_configuration(
    plane: ThePlane,
    caller: TheCaller,
    configuration_id: str,
    request: schemas.UpdateConfigurationRequest,
) -> schemas.UpdateConfigurationReply:
    """Makes a revision, without whatever is not permitted. No broker changes."""
    return service.update_configuration(plane, caller, configuration_id, request)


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
