"""Which of a method's options the page may edit, as JSON schema to build a form from."""

from collections.abc import Collection, Mapping
from typing import Any

from catchline.core.errors import InputError
from catchline.core.method import Method
from catchline.web.refusals import NOT_IN_FORM


def form_schema(method: Method, names: Collection[str]) -> dict[str, Any]:
    """Options of free text are left out: they may name a file, or something to download."""
    schema = method.options.model_json_schema()
    properties = {
        name: part
        for name, part in schema["properties"].items()
        if name in names and not _is_free_text(part)
    }
    return {"type": "object", "properties": properties, "$defs": schema.get("$defs", {})}


def _is_free_text(schema: Mapping[str, Any]) -> bool:
    kinds = schema.get("anyOf", [schema])
    return any(kind.get("type") == "string" and "enum" not in kind for kind in kinds)


def check_fits(schema: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    """The method validates the values. This only keeps out what the form does not offer."""
    for name, value in given.items():
        part = schema["properties"].get(name)
        if part is None or (isinstance(value, str) and value not in _choices(schema, part)):
            raise InputError(NOT_IN_FORM(name=name, value=value))


def _choices(root: Mapping[str, Any], schema: Mapping[str, Any]) -> list[Any]:
    if "$ref" in schema:
        return _choices(root, root["$defs"][schema["$ref"].rpartition("/")[2]])
    nested = [choice for kind in schema.get("anyOf", ()) for choice in _choices(root, kind)]
    return [*schema.get("enum", ()), *nested]
