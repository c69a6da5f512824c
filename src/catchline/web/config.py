"""The [web] table of a line's config."""

import ssl
from ipaddress import IPv4Address
from typing import Self

from pydantic import Field, IPvAnyAddress, SecretStr, model_validator

from catchline.devices.config import ConfigPath, Port, Table, Text

MIN_PASSWORD_LENGTH = 8


class WebConfig(Table):
    address: IPvAnyAddress = Field(
        default=IPv4Address("127.0.0.1"), description="Any address but loopback needs a password."
    )
    port: Port = Field(default=8080, description="The page's port.")
    password: SecretStr | None = Field(
        default=None,
        description="At least 8 characters. A login lasts until Log out or a restart. Five "
        "wrong guesses from one address stop it for a minute.",
    )
    engineer_password: SecretStr | None = Field(
        default=None, description="Guards set-up, recipes, risk and promotion on the page."
    )
    names: tuple[Text, ...] = Field(
        default=(),
        description="Host names to answer to, beside localhost and numeric addresses. Needs a "
        "password.",
    )
    certificate: ConfigPath | None = Field(
        default=None,
        description="A PEM file, for HTTPS. Without it the password crosses the network "
        "unencrypted.",
    )
    key: ConfigPath | None = Field(
        default=None, description="The certificate's key, as PEM with no pass phrase."
    )

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if self.password is None:
            # A name on loopback means a proxy, which opens the page to the network too.
            if self.names or not self.address.is_loopback:
                reached = self.names[0] if self.address.is_loopback else self.address
                raise ValueError(
                    f"other computers can reach the page at {reached}, so it needs a password. "
                    "Set password, or keep the page on 127.0.0.1"
                )
        elif len(self.password.get_secret_value()) < MIN_PASSWORD_LENGTH:
            raise ValueError(f"password needs at least {MIN_PASSWORD_LENGTH} characters")
        if self.engineer_password is not None:
            if len(self.engineer_password.get_secret_value()) < MIN_PASSWORD_LENGTH:
                raise ValueError(
                    f"engineer_password needs at least {MIN_PASSWORD_LENGTH} characters"
                )
            if self.engineer_password == self.password:
                raise ValueError("engineer_password guards nothing unless it differs from password")
        if (self.certificate is None) != (self.key is None):
            raise ValueError("HTTPS needs both certificate and key")
        if self.certificate:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(
                    self.certificate, self.key, password=""
                )
            except OSError as error:
                raise ValueError(
                    f"cannot use {self.certificate} with {self.key} ({error.strerror}). Give a "
                    "PEM certificate and its key, with no pass phrase"
                ) from None
        return self
