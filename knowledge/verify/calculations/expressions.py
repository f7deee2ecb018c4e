"""Parse and evaluate the calculations that a sentence writes out.

Words are dropped, and each number is replaced by a name. Python's parser then gives the order of
operations, and this module walks the tree. Nothing is ever executed.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from ...text.wording import Token, Wording

_SPELLINGS = {
    "+": r"\+|\bplus\b|加上?(?= ?[\d(])",
    "-": r"(?<![^\W\d])[-−–]|[-−–](?![^\W\d])|\bminus\b|减去?(?= ?[\d(])",
    "*": r"[×·✕]|(?<!\*)\*(?!\*)|(?<![a-z])(?:x|times|multiplied by)(?= ?[\d($])|乘以?",
    "/": r"[÷]|/(?![^\W\d])|\bdivided by\b|除以",
    "**": r"\^",
    "(": r"[(\[]",
    ")": r"[)\]]",
    "=": r"(?<![<>!])=|≈|\bequals\b|等于",
    ",": r"[,;:|。]|\b(?:and|or|so|while|which|but)\b",
}
_SYMBOL = re.compile("|".join(f"({spelling})" for spelling in _SPELLINGS.values()), re.IGNORECASE)
_OPERATORS = ("+", "-", "*", "/", "**")
_OPERATIONS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_FUNCTION = re.compile(r"(?:sqrt|log\d*|ln|exp|sin|cos|tan|max|min|abs|round|√)$", re.IGNORECASE)
_MOST_SYMBOLS = 200

Span = tuple[float, float]
"""A span is the lowest and highest that a value can be, given how its inputs were rounded."""


@dataclass(frozen=True)
class _Symbol:
    text: str
    start: int
    end: int
    number: Token | None = None


@dataclass(frozen=True, eq=False)
class Expression:
    tree: ast.expr
    numbers: dict[str, Token]
    text: str

    @cached_property
    def operands(self) -> list[Token]:
        names = (node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name))
        return [self.numbers[name] for name in names]

    @property
    def is_calculation(self) -> bool:
        return len(self.operands) > 1

    @cached_property
    def _operations(self) -> list[ast.BinOp]:
        return [node for node in ast.walk(self.tree) if isinstance(node, ast.BinOp)]

    @cached_property
    def divisors(self) -> list[Token]:
        parts = (n.right for n in self._operations if isinstance(n.op, ast.Div | ast.Pow))
        return [token for part in parts for token in self._part(part).operands]

    @cached_property
    def factors(self) -> list[Token]:
        """Factors are the numbers that are multiplied or divided, and not added or subtracted."""
        products = (n for n in self._operations if not isinstance(n.op, ast.Add | ast.Sub))
        sides = (side for n in products for side in (n.left, n.right))
        return [self.numbers[side.id] for side in sides if isinstance(side, ast.Name)]

    def steps(self) -> list["Expression"]:
        return [self._part(node) for node in self._operations]

    def evaluate(self, value_of: Callable[[Token], Span]) -> Span | None:
        """Evaluate by interval arithmetic. Return None on an error such as division by zero."""

        def span(node: ast.expr) -> Span:
            if isinstance(node, ast.Name):
                return value_of(self.numbers[node.id])
            if isinstance(node, ast.UnaryOp):
                low, high = span(node.operand)
                return -high, -low
            assert isinstance(node, ast.BinOp)
            ends = product(span(node.left), span(node.right))
            values = [_OPERATIONS[type(node.op)](left, right) for left, right in ends]
            return min(values), max(values)

        try:
            found = span(self.tree)
        except (ArithmeticError, ValueError):
            return None
        return found if all(map(math.isfinite, found)) else None

    def _part(self, node: ast.expr) -> "Expression":
        if node is self.tree:
            return self
        text = re.sub(r"n\d+", lambda name: self.numbers[name[0]].written, ast.unparse(node))
        return Expression(node, self.numbers, text)


Equation = list[Expression]
Equations = list[Equation]


def find_equations(wording: Wording) -> Equations:
    """Return each chain of expressions joined by "=". A lone expression is a chain of one."""
    chains: Equations = [[]]
    for symbols, joint, is_whole in _symbol_runs(wording):
        expression = _parse(symbols, wording.plain)
        # In "a + b = total cost = 5", the words in the middle do not break the chain.
        if joint != "=":
            chains.append([])
        if expression:
            chains[-1].append(expression)
        if not is_whole:  # A fragment may give a result, but cannot prove the other side wrong.
            chains.append([])
    return [chain for chain in chains if len(chain) > 1 or (chain and not _is_range(chain[0]))]


def _is_range(expression: Expression) -> bool:
    """Return whether an expression without a result is a range or a date, as "3-5" or "24/7"."""
    has_operator = re.search(r" [-−/x] |[+*×÷^(加减乘除]|us |by |of ", expression.text)
    return expression.is_calculation and not has_operator


def _symbols(wording: Wording) -> Iterator[_Symbol]:
    text, done = wording.plain, 0
    amounts = set(wording.amounts)
    for number in [*wording.numbers, None]:
        for found in _SYMBOL.finditer(text, done, number.start + 1 if number else len(text)):
            symbol = list(_SPELLINGS)[(found.lastindex or 1) - 1]
            if symbol == "(" and _FUNCTION.search(text, max(found.start() - 6, 0), found.start()):
                yield _Symbol("?", *found.span())
            yield _Symbol(symbol, *found.span())
        if number is None:
            return
        done = number.end
        if number in amounts or (number.is_year and _is_beside_operator(wording, number)):
            yield _Symbol("n", number.start, done, number)
            if number.written.endswith("%") and re.match(r" of [\d$€£¥]", text[done : done + 6]):
                yield _Symbol("*", done, done)


def _is_beside_operator(wording: Wording, number: Token) -> bool:
    """Return whether what looks like a year is an operand, as in "2000 + 500"."""
    before = wording.before(number, 3)
    precedes = re.match(r" ?[+×*]", wording.plain[number.end : number.end + 2])
    follows = before.endswith(("+ ", "× ", "* ", "/ ", "= "))
    return follows or bool(precedes and not before.rstrip()[-1:].isalpha())


def _symbol_runs(wording: Wording) -> Iterator[tuple[list[_Symbol], str, bool]]:
    """Yield each run of symbols, the sign before it, and whether the run is complete."""
    run: list[_Symbol] = []
    joint, is_whole = ",", True
    for symbol in _without_asides(list(_symbols(wording))):
        awaits_number = bool(run) and run[-1].text in (*_OPERATORS, "(")
        if symbol.text == "," and (awaits_number or (not run and joint == "=")):
            continue  # The break is within a label: "5 + depreciation and amortization of 3".
        if symbol.text in ("=", ","):
            yield run, joint, is_whole
            run, joint, is_whole = [], symbol.text, True
        elif symbol.text in ("n", "(") and run and not awaits_number:
            # Words alone end a run here, since "$100 a year for 3 years + $50" is not 3 + 50.
            yield run, joint, is_whole
            is_aside = symbol.text == "(" and symbol.start > run[-1].end
            run, joint, is_whole = [symbol], ",", is_aside
        else:
            run.append(symbol)
    yield run, joint, is_whole


def _without_asides(symbols: list[_Symbol]) -> list[_Symbol]:
    """Drop brackets that contain no number, as in "$5 million (net, before tax)"."""
    kept: list[_Symbol] = []
    for symbol in symbols:
        kept.append(symbol)
        if symbol.text == ")":
            start = next((at for at in range(len(kept) - 2, -1, -1) if kept[at].text != ","), None)
            if start is not None and kept[start].text == "(":
                del kept[start:]
    return kept


def _parse(symbols: list[_Symbol], text: str) -> Expression | None:
    symbols = _balanced(symbols)
    if not symbols or len(symbols) > _MOST_SYMBOLS:
        return None
    for before, symbol, after in zip([None, *symbols], symbols, [*symbols[1:], None], strict=False):
        has_left_operand = before is not None and before.text in ("n", ")")
        is_sign = symbol.text == "-" and after is not None and after.start == symbol.end
        # An operator may have lost an operand that was a word, as in "revenue - 5".
        if symbol.text in _OPERATORS and not has_left_operand and not is_sign:
            return None
    numbers = {f"n{at}": symbol.number for at, symbol in enumerate(symbols) if symbol.number}
    source = " ".join(f"n{at}" if s.number else s.text for at, s in enumerate(symbols))
    try:
        tree = ast.parse(source, mode="eval").body
    except SyntaxError:
        return None
    if any(isinstance(node, ast.Call | ast.Tuple) for node in ast.walk(tree)):
        return None
    return Expression(tree, numbers, " ".join(text[symbols[0].start : symbols[-1].end].split()))


def _balanced(symbols: list[_Symbol]) -> list[_Symbol]:
    """Drop an unmatched outer bracket, as each side of "(5 + 6 = 11)" has."""
    excess = sum((symbol.text == "(") - (symbol.text == ")") for symbol in symbols)
    if excess == 1 and symbols[0].text == "(":
        return symbols[1:]
    return symbols[:-1] if excess == -1 and symbols[-1].text == ")" else symbols
