"""The API's documentation, rendered from its OpenAPI schema so that it needs no other host."""

import json
from collections import defaultdict
from typing import Any

from fastapi import APIRouter, Request, Response

from faultcast.service.answers import page

router = APIRouter(include_in_schema=False)
Schema = dict[str, Any]


@router.get("/docs")
def docs(request: Request) -> Response:
    schema, groups = request.app.openapi(), defaultdict(list)
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            groups[operation["tags"][0]].append(_operation(method, path, operation))
    shapes = [
        {"name": name, "about": _first_paragraph(shape), "fields": _fields(shape)}
        for name, shape in schema["components"]["schemas"].items()
    ]
    return page(request, "api.html", groups=groups, shapes=shapes)


def _operation(method: str, path: str, operation: Schema) -> Schema:
    status, answer = min(operation["responses"].items())
    return {
        "method": method.upper(),
        "path": path,
        "about": operation.get("description", ""),
        "parameters": [
            _field(each["name"], each["schema"] | each, each["required"])
            for each in operation.get("parameters", [])
        ],
        "body": _contents(operation.get("requestBody", {})),
        "status": status,
        "answer": _contents(answer),
    }


def _contents(message: Schema) -> list[tuple[str, list[str]]]:
    content = message.get("content", {})
    return [(kind, _spell(each.get("schema", {}))) for kind, each in content.items()]


def _fields(shape: Schema) -> list[Schema]:
    required = shape.get("required", [])
    return [_field(name, each, name in required) for name, each in shape["properties"].items()]


def _field(name: str, schema: Schema, is_required: bool) -> Schema:
    default = json.dumps(schema["default"]) if "default" in schema else ""
    return {
        "name": name,
        "type": _spell(schema),
        "default": "required" if is_required else default,
        "about": schema.get("description", ""),
    }


def _spell(schema: Schema) -> list[str]:
    """A type as words. One that starts with # is the name of a shape."""
    if "$ref" in schema:
        return [f"#{schema['$ref'].rpartition('/')[2]}"]
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return [word for choice in choices for word in ("or", *_spell(choice))][1:]
    if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return [" or ".join(map(json.dumps, values))]
    if inner := schema.get("items"):
        return ["list of", *_spell(inner)]
    if isinstance(inner := schema.get("additionalProperties"), dict):
        return ["object of", *_spell(inner)]
    return ["file" if "contentMediaType" in schema else schema.get("type", "")]


def _first_paragraph(shape: Schema) -> str:
    return shape.get("description", "").partition("\n\n")[0]
