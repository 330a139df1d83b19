"""Turns a log or weighted transactions into the file that the benchmark host runs."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from benchlab.host import statement_file
from benchlab.host.statement_file import Example, ExampleStatement, Guide, Statement
from benchlab.matrix.mistakes import MistakeError
from benchlab.matrix.sql import keys, statement_text
from benchlab.matrix.sql.sample import Sample

MOST_SHAPES = 1000
OTHER_SHAPES = "(all other statements)"
EXAMPLES_OF_A_SHAPE = 10
_MOST_EXAMPLE_STATEMENTS = 5000
_MOST_EXAMPLE_BYTES = 4 * 2**20
_BEGIN, _END = re.compile(rb"begin\b|start transaction\b"), re.compile(rb"(commit|rollback)\b(?! to\b)")


class _Shapes:
    """Numbers the shapes, the most frequent first. Case and spacing make no difference."""

    def __init__(self, statements: Iterable[tuple[bytes, float]]) -> None:
        self._keys: dict[bytes, str] = {}
        texts: dict[str, str] = {}
        weights: dict[str, float] = Counter()  # type: ignore[assignment]
        for sql, weight in statements:
            if sql not in self._keys:
                text = statement_text.shape(sql)
                key = re.sub(r"[\s`]", "", text.lower())
                self._keys[sql] = texts.setdefault(key, text)
            weights[self._keys[sql]] += weight
        self.count = len(weights)
        self.texts = sorted(weights, key=lambda text: -weights[text])[:MOST_SHAPES]
        self._numbers = {text: number for number, text in enumerate(self.texts)}
        self.texts += [OTHER_SHAPES] * (self.count > MOST_SHAPES)

    def number(self, sql: bytes) -> int:
        return self._numbers.get(self._keys[sql], MOST_SHAPES)


def of_sample(sample: Sample) -> tuple[bytes, int]:
    """The file, and the number of shapes."""
    counted = sample.transactions
    shapes = _Shapes((sql, count) for (_, statements), count in counted.items() for sql in statements)
    transactions = [
        statement_file.Transaction(
            count,
            database.decode(errors="replace"),
            [Statement(shapes.number(sql), sql) for sql in statements],
        )
        for (database, statements), count in counted.items()
    ]
    # In an order in which a transaction comes early in proportion to its weight.
    draw = random.Random(1)
    candidates = (
        Example(
            each.database, [ExampleStatement(s.shape, [s.sql.decode("latin-1")], []) for s in each.statements]
        )
        for each in sorted(transactions, key=lambda each: draw.expovariate(each.weight))
    )
    return statement_file.encode(transactions, Guide(shapes.texts, _covering(candidates))), shapes.count


def _covering(candidates: Iterable[Example]) -> list[Example]:
    """A few examples of each shape. All first examples come before any second one, in case time runs out."""
    seen: Counter[int] = Counter()
    chosen: list[tuple[int, Example]] = []
    for example in candidates:
        shapes = {statement.shape for statement in example.statements} - {MOST_SHAPES}
        if shapes and (fewest := min(seen[shape] for shape in shapes)) < EXAMPLES_OF_A_SHAPE:
            chosen.append((fewest, example))
            seen.update(shapes)
    kept, statements, size = [], 0, 0
    for _, example in sorted(chosen, key=lambda pair: pair[0]):
        statements += len(example.statements)
        size += sum(len(part) for statement in example.statements for part in statement.parts)
        if statements > _MOST_EXAMPLE_STATEMENTS or size > _MOST_EXAMPLE_BYTES:
            break
        kept.append(example)
    return kept


def checked_statements(transaction: keys.Transaction) -> list[str]:
    """Several statements get a BEGIN and a COMMIT, unless they have their own."""
    statements, words = (
        list(transaction.sql),
        [statement_text.first_words(sql.encode()) for sql in transaction.sql],
    )
    begins, ends = bool(_BEGIN.match(words[0])), bool(_END.match(words[-1]))
    for index in range(begins, len(statements) - ends):
        why = statement_text.why_left_out(statements[index].encode(), words[index])
        if _BEGIN.match(words[index]) or _END.match(words[index]):
            raise MistakeError("BEGIN can only come first, and COMMIT or ROLLBACK last", "sql", index)
        if why and not re.match(rb"set @[^@]", words[index]):
            fix = "write :name, and define it under params" if "?" in why else "use a Lua `script` for it"
            raise MistakeError(f"`transactions` cannot run {why}; {fix}", "sql", index)
    if len(statements) == begins + ends:
        raise MistakeError("this transaction does nothing", "sql")
    if len(statements) == 1:
        return statements
    return ["BEGIN"] * (not begins) + statements + ["COMMIT"] * (not ends)


def of_transactions(given: Sequence[keys.Transaction]) -> bytes:
    split = [[keys.split_at_placeholders(sql) for sql in checked_statements(each)] for each in given]
    shapes = _Shapes(
        (b"?".join(parts), each.weight)
        for each, pieces in zip(given, split, strict=True)
        for parts, _ in pieces
    )
    transactions, examples, draw = [], [], random.Random(1)
    for each, pieces in zip(given, split, strict=True):
        positions = {name: position for position, name in enumerate(each.params)}
        statements = [
            Statement(shapes.number(sql := b"?".join(parts)), sql, tuple(positions[name] for name in names))
            for parts, names in pieces
        ]
        parameters = [parameter.values for parameter in each.params.values()]
        transactions.append(statement_file.Transaction(each.weight, "", statements, parameters))
        for _ in range(EXAMPLES_OF_A_SHAPE):
            drawn = [json.dumps(values[int(draw.random() * len(values))]) for values in parameters]
            steps = [
                ExampleStatement(
                    s.shape, [part.decode("latin-1") for part in parts], [drawn[i] for i in s.binds]
                )
                for s, (parts, _) in zip(statements, pieces, strict=True)
            ]
            examples.append(Example("", steps))
    return statement_file.encode(transactions, Guide(shapes.texts, _covering(examples)))
