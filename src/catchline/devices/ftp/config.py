"""The keys of an FTP camera. Reading them imports no driver."""

from ipaddress import IPv4Address
from typing import Self

from pydantic import (
    Field,
    IPvAnyAddress,
    SecretStr,
    model_validator,
)

from catchline.devices.base import Frame
from catchline.devices.config import DriverConfig, Port, Text


class FtpConfig(DriverConfig):
    """A camera that pushes its photos. Needs the extra `line`.

    Tested against curl and ftplib. Photos stay in memory, and may be 128 MB at most. The camera
    can make folders, and list, measure, rename and delete its last 1,000 uploads. A photo may
    come in parts, by APPE or REST, up to 0.5 s apart. Its time is the start of its upload. A
    photo that is cut short is a fault. An upload that is no image is ignored.
    """

    driver = "catchline.devices.ftp.receiver:FtpReceiver"
    gives = Frame
    identified_by = ("address", "port")

    address: IPvAnyAddress = Field(
        default=IPv4Address("127.0.0.1"),
        description="This computer's address on the camera's network.",
    )
    port: Port = Field(default=2121, description="Each camera needs a port of its own.")
    user: Text = Field(default="camera", description="The camera's login.")
    password: SecretStr = Field(
        min_length=1, description="FTP sends it unencrypted, so use it for nothing else."
    )
    passive_ports: tuple[Port, Port] | None = Field(
        default=None,
        description="[first, last] for data connections, for a firewall. Any free port unless "
        "given.",
    )

    @model_validator(mode="after")
    def _ports_rise(self) -> Self:
        if self.passive_ports and self.passive_ports[0] > self.passive_ports[1]:
            raise ValueError("passive_ports should be [first, last], with the lower one first")
        return self
