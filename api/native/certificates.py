from fastapi import Response

from api.dependencies import TheCaller, ThePlane
from api.native.brokers import NameOrId
from api.native.routing import native_router
from controller.certificates import schemas, service

router = native_router("certificates")


class PemResponse(Response):
    media_type = "application/x-pem-file"


class Pkcs12Response(Response):
    media_type = "application/x-pkcs12"


@router.get("/ca.pem", response_class=PemResponse)
def get_ca_certificate(plane: ThePlane) -> Response:
    """The CA that signs brokers' certificates, and any earlier one that is still in use."""
    return PemResponse(service.ca_certificates(plane))


@router.get("/truststore.p12", response_class=Pkcs12Response)
def get_trust_store(plane: ThePlane) -> Response:
    """The same CA as a Java trust store, with the password `changeit`."""
    return Pkcs12Response(service.java_trust_store(plane))


@router.put("/ca")
def replace_authority(
    plane: ThePlane, caller: TheCaller, request: schemas.AuthorityChange
) -> schemas.CertificateView:
    """Signs with your own CA from now on. For admins of the installation's account."""
    return service.replace_authority(plane, caller, request)


@router.get("/brokers/{broker}/certificate")
def get_certificate(
    plane: ThePlane, caller: TheCaller, broker: NameOrId
) -> schemas.BrokerCertificateView:
    return service.view_certificate(plane, caller, broker)


@router.put("/brokers/{broker}/certificate")
def set_certificate(
    plane: ThePlane, caller: TheCaller, broker: NameOrId, request: schemas.CertificateAndKey
) -> schemas.BrokerCertificateView:
    """Gives the broker a certificate of your own, with no restart."""
    return service.set_certificate(plane, caller, broker, request)


@router.post("/brokers/{broker}/certificate/renew")
def renew_certificate(
    plane: ThePlane, caller: TheCaller, broker: NameOrId
) -> schemas.BrokerCertificateView:
    """Gives the broker a new certificate from the installation's CA, with no restart."""
    return service.renew_certificate(plane, caller, broker)
