"""A YAML file as plain text values, with the line of each.

Scalars stay text, so that 8.10 is not 8.1 and `off` is not False until the schema says what is meant.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from benchlab.core.errors import BadInputError
from benchlab.matrix.mistakes import KeyPath

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 20


class Unquoted(str):
    """Text written without quotes, which may be a switch or a number in any spelling."""

    __slots__ = ()


@dataclass
class Document:
    source: str
    content: Any = None
    places: dict[KeyPath, str] = field(default_factory=dict)
    values_read: int = 0

    def place(self, path: KeyPath) -> str:
        """Where the value at `path` was written, or else the nearest value around it."""
        # A server option's name has underscores by now, however it was written.
        places = {tuple(str(key).replace("-", "_") for key in keys): at for keys, at in self.places.items()}
        for keys in (path[:end] for end in range(len(path), 0, -1)):
            if found := self.places.get(keys) or places.get(
                tuple(str(key).replace("-", "_") for key in keys)
            ):
                return found
        return self.places.get((), f"{self.source}:1")

    def override(self, assignment: str) -> None:
        """Apply one `--set KEY=YAML`."""
        key, equals, text = assignment.partition("=")
        origin = f"--set {assignment[:80]}"
        if not equals or not key.strip():
            raise BadInputError(f"{origin}: write it as KEY=YAML, as in 'axes.threads=[1,8]'")
        parent, path, rest = self.content, KeyPath(), key.strip()
        while True:
            name, rest = _next_key(parent, path, rest)
            path = (*path, name)
            if not rest:
                break
            if parent.get(name) is None:
                parent[name] = {}
                self.places[path] = origin
            parent = parent[name]
            if not isinstance(parent, dict):
                raise BadInputError(f"{origin}: {name} has no keys to set; set it as a whole")
        parent[name] = parse(text.encode(errors="replace"), origin).content
        self.places = {p: place for p, place in self.places.items() if p[: len(path)] != path}
        self.places[path] = origin


def _next_key(parent: dict[str, Any], path: KeyPath, dotted: str) -> tuple[str, str]:
    """Split off one key. Keys may hold dots themselves: `mysql-8.4`, `mysqld.sync_binlog`."""
    for name in sorted(parent, key=len, reverse=True):
        if f"{dotted}.".replace("-", "_").startswith(f"{name}.".replace("-", "_")):
            return name, dotted[len(name) + 1 :]
    if path in (("axes",), ("baseline",)) or path[-1:] == ("mysqld",):
        return dotted, ""
    name, _, rest = dotted.partition(".")
    while rest[:1].isdigit():
        part, _, rest = rest.partition(".")
        name = f"{name}.{part}"
    return name, rest


def read(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInputError(f"{path}: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise BadInputError(f"{path}: a matrix file may be 1 MB at most")
    document = parse(data, str(path))
    if not isinstance(document.content, dict):
        raise BadInputError(
            f"{path}:1: a matrix is a mapping with at least `builds:`; `benchlab init` writes one"
        )
    return document


def parse(data: bytes, source: str) -> Document:
    document = Document(source)
    try:
        _refuse_deep_nesting(data, source)
        root = yaml.compose(data, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        raise BadInputError(_broken_yaml(error, data, source)) from error
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise BadInputError(f"{source}:{line}: {error.reason}; save the file as plain UTF-8 text") from error
    document.content = _value(root, (), document) if root else None
    return document


def _broken_yaml(error: yaml.MarkedYAMLError, data: bytes, source: str) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    context = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
    fix = "Check the brackets and quotes, and indent with spaces, not tabs"
    if (position := data.find("\N{NO-BREAK SPACE}".encode())) >= 0:
        where = data.count(b"\n", 0, position) + 1
        fix = f"Line {where} has a no-break space, as text pasted from a web page may; type a plain one"
    return f"{source}:{line}: broken YAML: {error.problem}{context}. {fix}"


def _refuse_deep_nesting(data: bytes, source: str) -> None:
    # libyaml's composer recurses in C, so this must be known before it starts.
    depth = 0
    for event in yaml.parse(data, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise BadInputError(f"{source}:{line}: nested over {MAX_DEPTH} levels deep")


def _place(node: yaml.Node, document: Document) -> str:
    return f"{document.source}:{node.start_mark.line + 1}"


def _value(node: yaml.Node, path: KeyPath, document: Document, depth: int = 0) -> Any:
    document.values_read += 1
    if document.values_read > MAX_VALUES or depth > MAX_DEPTH:
        raise BadInputError(
            f"{_place(node, document)}: expands to over {MAX_VALUES:,} values or {MAX_DEPTH} levels; "
            "use fewer values or YAML aliases"
        )
    if not node.tag.startswith("tag:yaml.org,2002:") or "python/" in node.tag:
        raise BadInputError(f"{_place(node, document)}: YAML tags such as {node.tag} are not supported")
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, path, document, depth + 1)
    if isinstance(node, yaml.SequenceNode):
        document.places.update({(*path, i): _place(item, document) for i, item in enumerate(node.value)})
        return [_value(item, (*path, i), document, depth + 1) for i, item in enumerate(node.value)]
    if node.tag.endswith(":null"):
        return None
    # Aliases can also multiply one long text.
    document.values_read += len(node.value) // 100
    return node.value if node.style else Unquoted(node.value)  # type: ignore[attr-defined]


def _mapping(node: yaml.MappingNode, path: KeyPath, document: Document, depth: int) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value in node.value:
        place = _place(key, document)
        if not isinstance(key, yaml.ScalarNode):
            raise BadInputError(
                f"{place}: a key must be plain text; put quotes around text that has {{{{ }}}}"
            )
        if key.tag.endswith(":merge"):
            for part in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                if not isinstance(part, yaml.MappingNode):
                    raise BadInputError(f"{place}: << takes a mapping or a list of mappings")
                merged = _value(part, path, document, depth) | merged
        elif key.value in own:
            first = document.places[(*path, key.value)]
            raise BadInputError(f"{place}: {key.value!r} is repeated (first at {first}); keep one")
        else:
            document.places[(*path, key.value)] = place
            own[key.value] = _value(value, (*path, key.value), document, depth)
    return merged | own
