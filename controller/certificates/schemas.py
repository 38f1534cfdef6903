from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field, StrictBool

from controller.core.schemas import NativeRequest

Pem = Annotated[str, Field(max_length=32 * 1024)]


class CertificateAndKey(NativeRequest):
    certificate_pem: Pem = Field(description="The certificate, then those above it.")
    private_key_pem: Pem = Field(repr=False, description="RSA or EC, with no passphrase.")


class AuthorityChange(CertificateAndKey):
    renew_now: StrictBool = Field(
        False, description="Otherwise each broker moves to it when its certificate is next renewed."
    )


class CertificateView(BaseModel):
    subject: str
    issuer: str
    expires_at: datetime
    certificate_pem: str
    root_pem: str | None = Field(description="What clients must trust, if the plane has it.")


class BrokerCertificateView(CertificateView):
    own: bool = Field(description="Brought by its owner, who must replace it before it expires.")
    renews_at: datetime | None
