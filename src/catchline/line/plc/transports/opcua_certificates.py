"""The certificates with which Catchline and the PLC know each other."""

from __future__ import annotations

import socket
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from catchline.core.errors import InputError
from catchline.core.system.files import replacing

if TYPE_CHECKING:
    from cryptography import x509

# A machine's life: an expiry would stop the line.
_VALID_DAYS = 20 * 365
_MAKE_ADVICE = "`catchline plc` makes a new pair if plc.certificate does not exist."


@dataclass(frozen=True)
class Credentials:
    """The certificates are DER, and the key is PEM."""

    application_uri: str
    certificate: bytes
    private_key: bytes
    server_certificate: bytes


def make(certificate_path: Path, key_path: Path) -> None:
    """Makes a self-signed certificate. A key that exists is used, and never replaced."""
    from asyncua.crypto import cert_gen
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding, load_pem_private_key
    from cryptography.x509.oid import ExtendedKeyUsageOID

    if not key_path.exists():
        with replacing(key_path) as draft:
            draft.touch(mode=0o600)
            draft.write_bytes(cert_gen.dump_private_key_as_pem(cert_gen.generate_private_key()))
    names = [
        x509.UniformResourceIdentifier(f"urn:catchline:{uuid.uuid4()}"),
        x509.DNSName(socket.gethostname().encode("idna").decode()),
    ]
    key = load_pem_private_key(_key(key_path), None)
    certificate = cert_gen.generate_self_signed_app_certificate(
        key, "Catchline", {}, names, [ExtendedKeyUsageOID.CLIENT_AUTH], _VALID_DAYS
    )
    with replacing(certificate_path) as draft:
        draft.write_bytes(certificate.public_bytes(Encoding.DER))


def load(certificate_path: Path, key_path: Path, server_path: Path) -> Credentials:
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding, load_pem_private_key

    server = _certificate(server_path, "Export it from the PLC's project again.")
    own, key = _certificate(certificate_path, _MAKE_ADVICE), _key(key_path)
    if own.public_key() != load_pem_private_key(key, None).public_key():
        raise InputError(f"{key_path} is not the key of {certificate_path}. {_MAKE_ADVICE}")
    try:
        names = own.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        uri = names.get_values_for_type(x509.UniformResourceIdentifier)[0]
    except (x509.ExtensionNotFound, IndexError):
        raise InputError(f"{certificate_path} has no application URI. {_MAKE_ADVICE}") from None
    return Credentials(uri, own.public_bytes(Encoding.DER), key, server.public_bytes(Encoding.DER))


def _certificate(path: Path, advice: str) -> x509.Certificate:
    from cryptography import x509

    data = _read(path, advice)
    try:
        if b"-----BEGIN" in data:
            return x509.load_pem_x509_certificate(data)
        return x509.load_der_x509_certificate(data)
    except ValueError:
        raise InputError(f"{path} should be a certificate, in DER or PEM. {advice}") from None


def _key(path: Path) -> bytes:
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    data = _read(path, _MAKE_ADVICE)
    try:
        load_pem_private_key(data, None)
    except (ValueError, TypeError):
        raise InputError(f"{path} should be a private key in PEM, with no password.") from None
    return data


def _read(path: Path, advice: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {advice}") from None
