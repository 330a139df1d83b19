"""Takes the database's name out of a statement, so that it runs in whichever one its connection has."""

from collections.abc import Callable, Iterator

from benchlab.host.data.dump_file import unquoted
from benchlab.host.records.statement_file import Kind
from benchlab.matrix.sql.text import tokens
from benchlab.matrix.sql.text.template import Template
from benchlab.matrix.sql.text.tokens import Edit, Token


def _dotted(template: Template) -> Iterator[tuple[Token, Token, Token]]:
    flat = list(tokens.every(template.tokens))
    for before, name, dot, within in zip([None, *flat], flat, flat[1:], flat[2:], strict=False):
        if dot.text == "." and not (before and before.text == "."):
            yield name, dot, within


def named(template: Template) -> list[Token]:
    """The names that are surely of a database: those before a table or a procedure."""
    is_call = template.kind is Kind.ROUTINE and " . " in template.words
    return [*template.tokens[1 : 1 + is_call], *(each.database for each in template.tables if each.database)]


def qualifiers(template: Template, parts: tokens.Parts) -> set[str]:
    """Each may be a database, a table or an alias. What looks like a string is one under ANSI_QUOTES."""
    return {
        unquoted(parts[name.part]).lower() if name.text == tokens.VALUE else name.name
        for name, _, _ in _dotted(template)
    }


def unqualified(template: Template, is_object: Callable[[str, str], bool]) -> Iterator[Edit]:
    """`is_object` tells a database and its table from an alias and its column."""
    surely = named(template)
    for name, dot, within in _dotted(template):
        if name in surely or is_object(name.name, within.name):
            yield from (Edit.instead_of(name, b" "), Edit.instead_of(dot, b""))
