"""What every config table and every driver's keys build on. A driver is imported when made."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, cast, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializeAsAny,
    ValidationError,
    ValidationInfo,
)

from catchline.core.errors import InputError
from catchline.core.loading.lazy import module_exists
from catchline.core.loading.plugins import Plugins
from catchline.devices.base import Device, Reading

BACKSLASH_ADVICE = "write a path with / for each backslash, or in 'single quotes'"


def _from_config_folder(path: Path, info: ValidationInfo) -> Path:
    folder, typed = (info.context or {}).get("folder", ""), str(path)
    if any(letter < " " for letter in typed):  # TOML reads "photos\back" as holding a backspace.
        raise ValueError(f"should hold no control character ({BACKSLASH_ADVICE})")
    if os.name != "nt" and "\\" in typed and not os.path.lexists(Path(folder, path)):
        typed = typed.replace("\\", "/")
    if os.name != "nt" and re.match(r"[A-Za-z]:/", typed):
        raise ValueError("should be a path on this computer, with no Windows drive")
    return Path(folder, os.path.expanduser(typed))  # noqa: PTH111  (Path's raises on "~nobody".)


# Relative to the validation context's "folder", where the config file lies.
ConfigPath = Annotated[Path, AfterValidator(_from_config_folder)]
Port = Annotated[int, Field(ge=1, le=65535)]
Text = Annotated[str, Field(min_length=1)]


class Table(BaseModel):
    """Any table of a line's config."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def chosen_by_kind(kinds: Mapping[str, Any], default: str | None = None) -> BeforeValidator:
    """Validates a table with the plug-in that its `kind` names, and loads no other."""

    def validate(table: Any, info: ValidationInfo) -> Any:
        if not isinstance(table, dict):
            return table
        kind = table.get("kind", default)
        try:
            if not (isinstance(kind, str) and kind in kinds):
                raise InputError(f"should be one of {', '.join(sorted(kinds))}")
            chosen = kinds[kind]
        except InputError as error:
            problem = "value_error" if kind is not None else "missing"
            raise ValidationError.from_exception_data(
                "kind",
                [{"type": problem, "loc": ("kind",), "input": kind, "ctx": {"error": error}}],
            ) from None
        return chosen.model_validate({**table, "kind": kind}, context=info.context)

    return BeforeValidator(validate)


class DriverConfig(Table):
    """A device's keys, as a subclass that an entry point of `catchline.devices` names."""

    # "package.module:Class" of a `Device` that takes this config, imported when one is made.
    driver: ClassVar[str]
    gives: ClassVar[type[Reading]]
    # The keys that tell two devices apart, so that no two inputs share one. None: all keys.
    identified_by: ClassVar[tuple[str, ...] | None] = None
    # A camera that needs no trigger: the lane takes its first frame after the PLC's.
    free_running: ClassVar[bool] = False

    kind: str

    @property
    def identity(self) -> str:
        return self.model_dump_json(include=set(self.identified_by or type(self).model_fields))

    @property
    def silence_limit_s(self) -> float:
        """The key `silence_s`: how long the device may say nothing. 0 if silence is no fault."""
        return getattr(self, "silence_s", None) or 0.0


def _driver_mistakes(_: str, config: type) -> list[str]:
    if not issubclass(config, DriverConfig):
        return ["It must be a subclass of DriverConfig."]
    mistakes = []
    if getattr(config, "gives", None) not in get_args(Reading):
        readings = ", ".join(reading.__name__ for reading in get_args(Reading))
        mistakes.append(f"Set its `gives` to one of {readings}.")
    module, _, name = str(getattr(config, "driver", "")).partition(":")
    if not (name and module_exists(module)):
        mistakes.append('Set its `driver` to "package.module:Class" of an installed module.')
    if unknown := set(config.identified_by or ()) - config.model_fields.keys():
        mistakes.append(f"Its `identified_by` names {', '.join(sorted(unknown))}, not a key.")
    return mistakes


DRIVERS = Plugins("catchline.devices", type, _driver_mistakes)
DeviceConfig = Annotated[SerializeAsAny[DriverConfig], chosen_by_kind(DRIVERS)]


def make_device(config: DriverConfig) -> Device:
    """The device, not yet open. Raises InputError if the driver's extra is not installed."""
    return cast(Device, resolve_name(config.driver)(config))
