"""Named tags on the PLC's own OPC UA server."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, SecretStr, field_validator, model_validator

from catchline.core.errors import InputError
from catchline.core.loading.extras import needs_extra
from catchline.devices.config import ConfigPath, Port, Text
from catchline.line.plc.polling import TIMEOUT_S, Change, Connection, PollingTransport, refuse_tags
from catchline.line.plc.tags import Block, LaneTags, Tag, Values
from catchline.line.plc.transports import opcua_certificates as certificates

VARIANT_TYPES = {"DINT": "Int32", "REAL": "Float"}
# A PLC has few sessions, and one that was cut off holds its place for this long.
_SESSION_TIMEOUT_MS = 10_000
_POLICIES = {
    "Basic256Sha256": "SecurityPolicyBasic256Sha256",
    "Aes128_Sha256_RsaOaep": "SecurityPolicyAes128Sha256RsaOaep",
    "Aes256_Sha256_RsaPss": "SecurityPolicyAes256Sha256RsaPss",
}


class OpcUaTransport(PollingTransport):
    protocol: ClassVar[str] = "OPC UA"

    kind: str = "opcua"
    port: Port = Field(default=4840, description="The port of the PLC's OPC UA server.")
    path: str = Field(
        default="", pattern=r"^(/\S*)?$", description="What follows the port in the server's URL."
    )
    namespace: int | Text = Field(default=3, description="The tags' namespace: its index or URI.")
    node: str = Field(
        default='"Catchline"."{lane}"."{block}"."{tag}"',
        description="A tag's string identifier, with {lane}, {block} and {tag} in it.",
    )
    security: (
        Literal["Basic256Sha256", "Aes128_Sha256_RsaOaep", "Aes256_Sha256_RsaPss", "none"] | None
    ) = Field(
        default=None,
        description="The policy that signs and encrypts. Basic256Sha256, or none on loopback.",
    )
    server_certificate: ConfigPath | None = Field(
        default=None, description="The PLC's certificate. No other server is trusted."
    )
    certificate: ConfigPath = Field(
        default=Path("opcua/catchline.der"),
        validate_default=True,
        description="Catchline's certificate, which the PLC must trust.",
    )
    private_key: ConfigPath = Field(
        default=Path("opcua/catchline-key.pem"),
        validate_default=True,
        description="The key of Catchline's certificate.",
    )
    user: Text | None = Field(default=None, description="A user of the PLC. Anonymous if none.")
    password: SecretStr | None = Field(default=None, description="That user's password.")

    @field_validator("node")
    @classmethod
    def _names_each_tag(cls, node: str) -> str:
        if "{lane}" not in node or "{tag}" not in node:
            raise ValueError("should hold {lane} and {tag}")
        return node

    @field_validator("namespace")
    @classmethod
    def _fits_a_node_id(cls, namespace: int | str) -> int | str:
        if isinstance(namespace, int) and not 0 <= namespace <= 65535:
            raise ValueError("should be a URI, or an index from 0 to 65535")
        return namespace

    @model_validator(mode="after")
    def _keeps_the_password_secret(self) -> Self:
        if self.password and not self.user:
            raise ValueError("a password needs a user")
        if self.password and not (self.policy or self._on_loopback):
            raise ValueError('security = "none" would send the password unprotected')
        return self

    @property
    def policy(self) -> str | None:
        """None for a link that is neither signed nor encrypted."""
        if self.security is None:
            return None if self._on_loopback and not self.server_certificate else "Basic256Sha256"
        return None if self.security == "none" else self.security

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"opc.tcp://{host}:{self.port}{self.path}"

    @property
    def _on_loopback(self) -> bool:
        with suppress(ValueError):
            return ip_address(self.host).is_loopback
        return self.host.lower() == "localhost"

    def describe(self) -> str:
        return f"OPC UA: {self.url}, {'signed and encrypted' if self.policy else 'not encrypted'}"

    def identifier(self, block: Block, tag: Tag) -> str:
        node = self.node.replace("{lane}", block.lane).replace("{block}", block.name)
        return node.replace("{tag}", tag.name)

    def address_of(self, lanes: Sequence[LaneTags], block: Block, tag: Tag) -> str:
        prefix = "ns" if isinstance(self.namespace, int) else "nsu"
        return f"{prefix}={self.namespace};s={self.identifier(block, tag)}"

    def make_credentials(self) -> list[Path]:
        if not self.policy or self.certificate.exists():
            return []
        with needs_extra("opcua", "The OPC UA link"):
            certificates.make(self.certificate, self.private_key)
        return [self.certificate, self.private_key]

    def check_start(self) -> None:
        with needs_extra("opcua", "The OPC UA link"):
            import asyncua  # noqa: F401
        if self.policy:
            self._credentials()

    @contextmanager
    def connect(self, lanes: Sequence[LaneTags]) -> Iterator[Connection]:
        from asyncua import Client

        logging.getLogger("asyncua").setLevel(logging.CRITICAL)
        # The library's own tasks, such as renewing keys, run during each request.
        with asyncio.Runner() as runner:
            client = Client(self.url, TIMEOUT_S)
            runner.run(self._open(client))
            try:
                yield _Nodes(self, runner, client, lanes)
            finally:
                with suppress(Exception):  # The first error is the one to report.
                    runner.run(client.disconnect())

    def _credentials(self) -> certificates.Credentials:
        if self.server_certificate is None:
            raise InputError(
                "An encrypted link needs plc.server_certificate. Export the certificate of the "
                "PLC's OPC UA server, and name that file."
            )
        return certificates.load(self.certificate, self.private_key, self.server_certificate)

    async def _open(self, client: Any) -> None:
        from asyncua import ua
        from asyncua.crypto import security_policies
        from asyncua.crypto.uacrypto import CertProperties

        client.name = client.description = "Catchline"
        client.session_timeout = _SESSION_TIMEOUT_MS
        if self.user:
            client.set_user(self.user)
            client.set_password(self.password.get_secret_value() if self.password else "")
        if self.policy:
            own = self._credentials()
            client.application_uri = own.application_uri
            await client.set_security(
                getattr(security_policies, _POLICIES[self.policy]),
                CertProperties(own.certificate, "der"),
                CertProperties(own.private_key, "pem"),
                server_certificate=CertProperties(own.server_certificate, "der"),
                mode=ua.MessageSecurityMode.SignAndEncrypt,
            )
        try:
            await client.connect()
        except (ua.UaError, TimeoutError, ConnectionError) as error:
            if isinstance(error, ConnectionRefusedError):
                raise
            trust = f"it trusts {self.certificate}, that plc.server_certificate is its own, that "
            raise InputError(
                f"The PLC opened no session ({self.describe()}): "
                f"{str(error) or type(error).__name__}. Check that {trust if self.policy else ''}"
                "it offers this security, and the user and password."
            ) from None


class _Nodes:
    def __init__(
        self, config: OpcUaTransport, runner: asyncio.Runner, client: Any, lanes: Sequence[LaneTags]
    ) -> None:
        from asyncua import ua

        self._run, self._session, self._lanes = runner.run, client.uaclient, lanes
        namespace = config.namespace
        if isinstance(namespace, str):
            if namespace not in (known := self._run(client.get_namespace_array())):
                raise InputError(
                    f"The PLC has no namespace {namespace}. Set plc.namespace to one of: "
                    f"{', '.join(known)}."
                )
            namespace = known.index(namespace)
        self._ids = {
            block: [ua.NodeId(config.identifier(block, tag), namespace) for tag in block.tags]
            for lane in lanes
            for block in lane.blocks
        }
        self._asked = [node_id for lane in lanes for node_id in self._ids[lane.from_plc]]
        refuse_tags([mistake for lane in lanes for mistake in self._mistakes(lane)])

    def read(self) -> list[Values]:
        replies = self._fetch(self._asked, "Value")
        for reply in replies:
            reply.StatusCode.check()
        values = (reply.Value.Value for reply in replies)
        return [{tag.name: next(values) for tag in lane.from_plc.tags} for lane in self._lanes]

    def write(self, changes: Sequence[Change]) -> None:
        from asyncua import ua

        node_ids, data = [], []
        for block, values, names in changes:
            for tag, node_id in zip(block.tags, self._ids[block], strict=True):
                if tag.name in names:
                    node_ids.append(node_id)
                    variant = ua.Variant(values[tag.name], ua.VariantType[VARIANT_TYPES[tag.type]])
                    # Siemens and Beckhoff refuse a write that carries a status or a time.
                    data.append(ua.DataValue(variant, StatusCode=None))
        for status in self._run(self._session.write_attributes(node_ids, data)):
            status.check()

    def _fetch(self, node_ids: Sequence[Any], attribute: str) -> Any:
        from asyncua import ua

        return self._run(self._session.read_attributes(node_ids, ua.AttributeIds[attribute]))

    def _mistakes(self, lane: LaneTags) -> Iterator[str]:
        from asyncua import ua

        for block in lane.blocks:
            node_ids = self._ids[block]
            replies, rights = (self._fetch(node_ids, each) for each in ("Value", "UserAccessLevel"))
            for tag, node_id, reply, right in zip(
                block.tags, node_ids, replies, rights, strict=True
            ):
                name = f"The tag {node_id.to_string()}"
                if reply.StatusCode.name == "BadNodeIdUnknown":
                    yield f"{name} is missing."
                elif not reply.StatusCode.is_good():
                    yield f"{name} cannot be read: {reply.StatusCode.name}."
                elif (found := _type_of(reply.Value)) != (wanted := _wanted_type(tag)):
                    yield f"{name} should be {wanted} ({tag.type}), but is {found}."
                elif block is not lane.from_plc and not (
                    (right.Value.Value or 0) & ua.AccessLevel.CurrentWrite.mask
                ):
                    yield f"{name} should be writable, but is not."


def _wanted_type(tag: Tag) -> str:
    return VARIANT_TYPES[tag.type] + f"[{tag.count}]" * (tag.count > 1)


def _type_of(variant: Any) -> str:
    length = f"[{len(variant.Value)}]" if isinstance(variant.Value, list) else ""
    return f"{variant.VariantType.name}{length}"
