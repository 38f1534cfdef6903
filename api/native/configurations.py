from api.dependencies import TheCaller, ThePlane
from api.native.routing import native_router
from controller.configurations import schemas, service

router = native_router("configurations")


@router.post("/configurations/check")
def check_configuration(
    plane: ThePlane, caller: TheCaller, request: schemas.CheckRequest
) -> schemas.CheckResult:
    """Says what would be removed from a file, and what in it may hurt. Nothing is stored."""
    return service.check_file(plane, caller, request)


@router.post("/configurations/import")
def import_configuration(
    plane: ThePlane, caller: TheCaller, request: schemas.ImportRequest
) -> schemas.ImportResult:
    """Turns a self-hosted server's file into a document and users. Nothing is stored."""
    return service.import_file(plane, caller, request)
