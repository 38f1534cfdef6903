"""JMS selectors. ActiveMQ parses one as it starts, and stops if it cannot."""

import re
from enum import Enum, auto

from engine_rules.activemq.configuration.values import InvalidValue, ValueType

_MAX_NESTING = 20
_MAX_TOKENS = 1000
_TOKEN = re.compile(
    r" *+('(?:[^']|'')*+'|[A-Za-z_$][\w$]*+|[0-9.][\w.]*+(?:(?<=[0-9.][eE])[+-][0-9]++)?"
    r"|<>|<=|>=|-(?!-)|/(?!\*)|[=<>+*%(),])",
    re.ASCII,
)
_NUMBER = re.compile(
    r"[1-9][0-9]{0,17}|0[0-7]{0,18}|0[xX][0-9a-fA-F]{1,15}|[1-9][0-9]{0,17}[lL]"
    r"|([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+"
)
_KEYWORDS = {"NOT", "AND", "OR", "BETWEEN", "LIKE", "ESCAPE", "IN", "IS", "XPATH", "XQUERY"}
_XPATH_CALL = re.compile(r"(?<![\w.:-])([\w.:-]++) *+\(")
_HARMLESS_XPATH_CALL = re.compile(
    r"([a-z-]+::)?(text|node|not|and|or|true|false|count|sum|last|position|name|local-name"
    r"|string|number|boolean|concat|contains|starts-with|string-length|normalize-space"
    r"|substring(-before|-after)?)"
)


class _Term(Enum):
    CONDITION = auto()
    PROPERTY = auto()
    CALCULATION = auto()
    NUMBER = auto()
    STRING = auto()
    TRUTH = auto()
    NULL = auto()


_CONSTANTS = (_Term.NUMBER, _Term.STRING, _Term.TRUTH)


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise InvalidValue(f"is not a message selector that can be used here: {problem}")


def _as_condition(term: _Term) -> _Term:
    conditions = (_Term.CONDITION, _Term.PROPERTY, _Term.TRUTH, _Term.NULL)
    _require(term in conditions, "a value stands where a condition must")
    return _Term.CONDITION


def _as_ordered(term: _Term) -> None:
    ordered = (_Term.PROPERTY, _Term.CALCULATION, _Term.NUMBER)
    _require(term in ordered, "only numbers can be compared by size")


class _Parser:
    def __init__(self, selector: str) -> None:
        self._tokens: list[str] = []  # the next one last
        self._nesting = 0
        position = 0
        while token := _TOKEN.match(selector, position):
            self._tokens.append(token[1])
            position = token.end()
        _require(position == len(selector), f"it cannot be read from character {position + 1}")
        _require(len(self._tokens) <= _MAX_TOKENS, "it is too long")
        self._tokens.reverse()

    def parse(self) -> None:
        _as_condition(self._logic())
        _require(not self._tokens, "something follows its end")

    def _take(self, *wanted: str) -> bool:
        found = bool(self._tokens) and self._tokens[-1].upper() in wanted
        if found:
            self._tokens.pop()
        return found

    def _expect(self, wanted: str) -> None:
        _require(self._take(wanted), f"{wanted} is missing")

    def _string(self) -> str:
        _require(bool(self._tokens) and self._tokens[-1][0] == "'", "a 'string' is missing")
        return self._tokens.pop()[1:-1].replace("''", "'")

    def _logic(self) -> _Term:
        term = self._equality()
        while self._take("AND", "OR"):
            _as_condition(term)
            term = _as_condition(self._equality())
        return term

    def _equality(self) -> _Term:
        term = self._comparison()
        while True:
            if self._take("=", "<>"):
                other = self._comparison()
                _require(_Term.NULL not in (term, other), "write IS NULL")
                constants = term in _CONSTANTS and other in _CONSTANTS
                _require(not constants or term == other, "it compares values of two types")
            elif self._take("IS"):
                self._take("NOT")
                self._expect("NULL")
            else:
                return term
            term = _Term.CONDITION

    def _comparison(self) -> _Term:
        term = self._calculation()
        while True:
            negated = self._take("NOT")
            if self._take("LIKE"):
                self._string()
                if self._take("ESCAPE"):
                    escape = self._string()
                    _require(len(escape) == 1 and escape.isascii(), "ESCAPE takes one character")
            elif self._take("BETWEEN"):
                _as_ordered(term)
                _as_ordered(self._calculation())
                self._expect("AND")
                _as_ordered(self._calculation())
            elif self._take("IN"):
                _require(term is _Term.PROPERTY, "IN must follow a property")
                self._expect("(")
                self._string()
                while self._take(","):
                    self._string()
                self._expect(")")
            elif not negated and self._take("<", "<=", ">", ">="):
                _as_ordered(term)
                _as_ordered(self._calculation())
            else:
                _require(not negated, "LIKE, BETWEEN or IN is missing after NOT")
                return term
            term = _Term.CONDITION

    def _calculation(self) -> _Term:
        term = self._operand()
        while self._take("+", "-", "*", "/", "%"):
            self._operand()
            term = _Term.CALCULATION
        return term

    def _operand(self) -> _Term:
        self._nesting += 1
        _require(self._nesting <= _MAX_NESTING, "it is nested too deeply")
        if self._take("+"):
            term = self._operand()
        elif self._take("-"):
            self._operand()
            term = _Term.CALCULATION
        elif self._take("NOT"):
            term = _as_condition(self._operand())
        elif self._take("XPATH"):
            calls = _XPATH_CALL.findall(self._string())
            harmless = all(_HARMLESS_XPATH_CALL.fullmatch(call) for call in calls)
            _require(harmless, "its XPath calls a function that is not permitted")
            term = _Term.CONDITION
        elif self._take("("):
            term = self._logic()
            self._expect(")")
        else:
            term = self._word()
        self._nesting -= 1
        return term

    def _word(self) -> _Term:
        _require(bool(self._tokens), "it ends too soon")
        word = self._tokens.pop().upper()
        if word[0] == "'":
            return _Term.STRING
        if _NUMBER.fullmatch(word):
            return _Term.NUMBER
        if word in ("TRUE", "FALSE", "NULL"):
            return _Term.NULL if word == "NULL" else _Term.TRUTH
        is_name = word[0].isalpha() or word[0] in "_$"
        _require(is_name and word not in _KEYWORDS, "a property or a value is missing")
        _require(not self._take("("), "functions are not permitted")
        return _Term.PROPERTY


def _selector(value: str) -> str:
    _Parser(value).parse()
    return value


SELECTOR = ValueType(_selector)
