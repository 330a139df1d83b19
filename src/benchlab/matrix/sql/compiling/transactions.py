"""The key `transactions`: statements with parameters, which are drawn by weight."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import count

from benchlab.host.records.statement_file import (
    Counted,
    Guide,
    Kind,
    Parameter,
    Statement,
    Transaction,
    Writer,
)
from benchlab.matrix.mistakes import MistakeError
from benchlab.matrix.sql import keys
from benchlab.matrix.sql.answers.examples import Examples
from benchlab.matrix.sql.definitions import Definitions
from benchlab.matrix.sql.log.sessions import Logged
from benchlab.matrix.sql.text import databases, kinds, tokens
from benchlab.matrix.sql.text.shapes import Shapes
from benchlab.matrix.sql.text.template import Template, Templates

_DRAWN_EXAMPLES = 500
_NOT_IN_A_TRANSACTION = {Kind.SETTING: kinds.SESSION_SETTINGS, Kind.SCHEMA: kinds.SCHEMA_CHANGES, None: None}


def _template(sql: str) -> Template:
    return Templates().of(sql.encode())[0]


def checked_statements(transaction: keys.TransactionEntry) -> list[str]:
    """Several statements get a BEGIN and a COMMIT, unless they have their own."""
    statements, templates = list(transaction.sql), list(map(_template, transaction.sql))
    begins, ends = bool(kinds.BEGIN.match(templates[0].words)), bool(kinds.END.match(templates[-1].words))
    for index, template in list(enumerate(templates))[begins : len(statements) - ends]:
        if kinds.BEGIN.match(template.words) or kinds.END.match(template.words):
            raise MistakeError("BEGIN can only come first, and COMMIT or ROLLBACK last", "sql", index)
        if why := template.why_left_out or _NOT_IN_A_TRANSACTION.get(template.kind):
            fix = "write :name, and define it under params" if "?" in why else "use a Lua `script` for it"
            raise MistakeError(f"`transactions` cannot run {why}; {fix}", "sql", index)
    if len(statements) == begins + ends:
        raise MistakeError("this transaction does nothing", "sql")
    if len(statements) == 1:
        return statements
    return ["BEGIN"] * (not begins) + statements + ["COMMIT"] * (not ends)


def qualifiers(given: Sequence[keys.TransactionEntry], definitions: Definitions) -> set[str]:
    """Those that are left once the database's name is gone."""
    pieces = (piece for each in given for piece in _Compiled(each, Shapes(), {}, definitions).pieces)
    return {name for parts, _ in pieces for name in databases.qualifiers(*Templates().of(b"0".join(parts)))}


def _in_any_database(sql: str, definitions: Definitions) -> str:
    (template, parts), own = Templates().of(sql.encode()), definitions.database.lower()
    if others := [each.name for each in databases.named(template) if each.name != own]:
        raise MistakeError(f"it names the database {others[0]}, but a running server gives the lab only one")
    edits = databases.unqualified(
        template, lambda first, name: first == own and definitions.may_have(own, name)
    )
    return tokens.edited(parts, edits).decode()


def writes(statements: Sequence[str]) -> bool:
    return any(_template(sql).kind in (Kind.WRITE, Kind.ROUTINE) for sql in statements)


def _literal(value: int | str) -> bytes:
    if isinstance(value, int):
        return b"%d" % value
    # What a backslash means depends on the variant's sql_mode.
    is_plain = "\\" not in value
    return (
        b"'%b'" % value.encode().replace(b"'", b"''")
        if is_plain
        else b"_utf8mb4 X'%b'" % value.encode().hex().encode()
    )


class _Compiled:
    def __init__(
        self, given: keys.TransactionEntry, shapes: Shapes, counters: dict[int, int], definitions: Definitions
    ) -> None:
        statements = checked_statements(given)
        if definitions.names_no_database:
            statements = [_in_any_database(sql, definitions) for sql in statements]
        self.pieces = [keys.split_at_placeholders(sql) for sql in statements]
        self.templates = [shapes.templates.of(b"0".join(parts))[0] for parts, _ in self.pieces]
        self.shapes = list(map(shapes.number, self.templates))
        # Sequences that begin at one value are one, so that two inserts into a table never meet.
        self.parameters: dict[str, Parameter] = {
            name: each.values
            if each.sequence is None
            else Counted(each.sequence, counters.setdefault(each.sequence, len(counters)))
            for name, each in given.params.items()
        }


def compile_transactions(
    given: Sequence[keys.TransactionEntry], definitions: Definitions, writer: Writer, clock: int
) -> None:
    shapes, weights, counters = Shapes(), Counter[int](), dict[int, int]()
    compiled = [_Compiled(each, shapes, counters, definitions) for each in given]
    for each, own in zip(given, compiled, strict=True):
        weights.update(dict.fromkeys(own.shapes, each.weight))
    (texts, places), weight = shapes.ranked(weights), 0.0
    for each, own in zip(given, compiled, strict=True):
        weight, order = weight + each.weight, list(own.parameters)
        statements = [
            Statement(
                places[shape],
                definitions.kind_of(template),
                b"?".join(parts),
                binds=tuple(map(order.index, names)),
            )
            for (parts, names), template, shape in zip(own.pieces, own.templates, own.shapes, strict=True)
        ]
        writer.add(Transaction(statements, parameters=list(own.parameters.values())), weight)

    examples, draw = Examples(definitions, shapes, clock), random.Random(1)
    sequences = {first: count(first) for first in counters}
    drawn = draw.choices(compiled, [each.weight for each in given], k=_DRAWN_EXAMPLES)
    # A rare one gets its examples too.
    for number, own in enumerate([*compiled, *drawn, *compiled * 10]):
        values = {
            name: _literal(
                next(sequences[some.first])
                if isinstance(some, Counted)
                else some[int(draw.random() * len(some))]
            )
            for name, some in own.parameters.items()
        }
        logged = [
            Logged(
                b"".join(
                    part + values.get(name, b"") for part, name in zip(parts, [*names, ""], strict=True)
                ),
                definitions.kind_of(template),
                shape,
            )
            for (parts, names), template, shape in zip(own.pieces, own.templates, own.shapes, strict=True)
        ]
        examples.offer(0, (), logged, is_needed=number < len(compiled))
    writer.finish(Guide(texts, examples.chosen(), definitions.secret))
