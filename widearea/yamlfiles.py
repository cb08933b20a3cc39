"""Reading the YAML files that users write, and checking them against a model."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from widearea.errors import InputError, suggestion

MAX_BYTES = 1 << 20
MAX_DEPTH = 12
MAX_VALUES = 50_000  # after aliases are expanded
SPACING = re.compile(r"(?:^|(?<=[:,-]))[ \t\xa0]+|\t", re.MULTILINE)  # where YAML takes plain spaces only
Model = TypeVar("Model", bound=BaseModel)
Location = tuple[str | int, ...]


@dataclass
class Document:
    """A file's values. Scalars stay text until a model says what they are, so `007` and `1:30` arrive as typed."""

    path: Path
    values: dict[str, Any] = field(default_factory=dict)
    lines: dict[Location, int] = field(default_factory=dict)

    def place(self, location: Location) -> str:
        """ "site.yaml, line 3: " if the file has something at this location."""
        line = self.lines.get(tuple(_key(part) for part in location))
        return f"{self.path}, line {line}: " if line else ""


def read_yaml(path: Path) -> Document:
    if not path.is_file():
        raise InputError(f"{path} does not exist: check the path")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB for settings: check the path")
    document = Document(path)
    try:
        content = yaml.reader.Reader(path.read_bytes()).prefix(MAX_BYTES).rstrip("\0")
        content = SPACING.sub(lambda match: match[0].replace("\xa0", " ").expandtabs(4), content)
        depth = 0
        for count, event in enumerate(yaml.parse(content, yaml.BaseLoader)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            _check_limits(path, depth, count // 2)  # a value has a key, or a start and an end
        root = yaml.compose(content, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        is_alias = "alias" in f"{error.context} {error.problem}"
        cure = "quote a value that starts with *" if is_alias else "write `key: value`, evenly indented"
        raise InputError(f"{path}, line {line}: {error.problem}; {cure}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    values = _plain(root, (), document) if root else None
    if not isinstance(values, dict | None):
        raise InputError(f"{path} does not hold settings: write `key: value` lines")
    document.values = values or {}
    return document


def validate(model: type[Model], values: Mapping[str, Any], document: Document | None = None) -> Model:
    """Check values against a model. The error names the key, its line in the document, and the cure."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        location = problem["loc"]
        if problem["type"] == "extra_forbidden":
            message = f"unknown key {'.'.join(map(str, location))!r}; {_nearest_key(model, location)}"
        else:
            value = f" is {problem['input']!r:.60}" if isinstance(problem["input"], str | int | float) else ""
            cure = problem["msg"].removeprefix("Value error, ")
            message = f"{'.'.join(map(str, location))}{value}: {cure[0].lower()}{cure[1:]}"
        place = (document.place(location) or document.place(location[:-1])) if document else ""
        raise InputError(place + message) from None


def with_known_keys(model: type[BaseModel], values: Any) -> Any:
    """Spell the model's keys as it does, whatever their letter case or hyphens, and drop those left empty."""
    if not isinstance(values, Mapping):
        return values
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    spelled = {}
    for key, value in values.items():
        known = fields.get(str(_key(key)))
        if known and (inner := _section(known.annotation)):
            if isinstance(value, list):
                value = [with_known_keys(inner, item) for item in value]
            elif isinstance(value, Mapping) and known.annotation is not inner:
                value = {name: with_known_keys(inner, item) for name, item in value.items()}
            else:
                value = with_known_keys(inner, value)
        if value is not None or not known:
            spelled[_key(key) if known else key] = value
    return spelled


def _key(key: str | int) -> str | int:
    return key.strip().lower().replace("-", "_").replace(" ", "_") if isinstance(key, str) else key


def _check_limits(path: Path, depth: int, values: int) -> None:
    if depth > MAX_DEPTH or values > MAX_VALUES:
        raise InputError(f"{path} exceeds {MAX_DEPTH} levels of nesting or {MAX_VALUES} values: simplify it")


def _plain(node: yaml.Node, location: Location, document: Document) -> Any:
    _check_limits(document.path, len(location), len(document.lines))
    document.lines.setdefault(location, node.start_mark.line + 1)
    if isinstance(node, yaml.ScalarNode):
        return None if not node.style and node.value.lower() in ("", "~", "null") else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*location, index), document) for index, item in enumerate(node.value)]
    merged: dict[str, Any] = {}
    own = {}
    for key, value in node.value:
        name, line = key.value, key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"{document.path}, line {line}: a list or a mapping stands where a key should")
        if (inner := (*location, _key(name))) in document.lines:
            raise InputError(f"{document.path}, line {line}: {name!r} is given twice; keep one")
        document.lines[inner] = line
        own[name] = _plain(value, inner, document)
    if isinstance(own.get("<<"), dict):
        merged = own.pop("<<")
    return merged | own


def _section(annotation: Any) -> type[BaseModel] | None:
    """The model that a field holds: alone, optionally, or in a list or a dict."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section, get_args(annotation))), None)


def _paths(model: type[BaseModel], prefix: Location = ()) -> Iterator[Location]:
    for name, known in model.model_fields.items():
        yield (path := (*prefix, known.alias or name))
        if inner := _section(known.annotation):
            yield from _paths(inner, path)


def _nearest_key(model: type[BaseModel], location: Location) -> str:
    paths, typed = list(_paths(model)), _key(location[-1])
    if homes := [path for path in paths if path[-1] == typed]:
        return f"did you mean {'.'.join(map(str, homes[0]))!r}?"
    parents = tuple(part for part in location[:-1] if any(part in path[:-1] for path in paths))
    return suggestion(str(typed), [str(path[-1]) for path in paths if path[:-1] == parents])
