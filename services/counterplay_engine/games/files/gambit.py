"""The tokens and the preamble that Gambit's two formats share."""

import math
import re

from counterplay_engine.errors import InputError

_TOKEN = re.compile(r'[\s,]*+("(?:[^"\\]|\\.)*+"|[{}"]|[^\s,{}"]++|\Z)', re.DOTALL)
_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)(?:/(0*[1-9]\d*))?", re.ASCII)


class Tokens:
    def __init__(self, data: bytes) -> None:
        self._text = data.decode("utf-8-sig")
        self._matches = _TOKEN.finditer(self._text)
        self._taken_at = self._next_at = 0
        self.next = ""  # empty at the end of the file
        self.take()

    def take(self) -> str:
        token, self._taken_at = self.next, self._next_at
        match = next(self._matches, None)
        self.next, self._next_at = (match[1], match.start(1)) if match else ("", len(self._text))
        return token

    def error(self, problem: str) -> InputError:
        """An error at the token last taken."""
        line = self._text.count("\n", 0, self._taken_at) + 1
        return InputError(f"line {line}: {problem}")

    def unexpected(self, wanted: str, token: str) -> InputError:
        return self.error(f"expected {wanted}, but {f'found {token[:40]!r}' if token else 'the file ends'}")

    def accept(self, token: str) -> bool:
        return self.next == token and bool(self.take())

    def expect(self, *choices: str) -> str:
        if (token := self.take()) not in choices:
            raise self.unexpected(" or ".join(choices), token)
        return token

    def at_text(self) -> bool:
        return self.next.startswith('"')

    def text(self) -> str:
        token = self.take()
        if len(token) < 2 or token[0] != '"':
            raise self.unexpected("text in quotes", token)
        return re.sub(r'\\(["\\])', r"\1", token[1:-1])

    def texts(self) -> list[str]:
        self.expect("{")
        items = []
        while not self.accept("}"):
            items.append(self.text())
        return items

    def number(self) -> float:
        token = self.take()
        match = _NUMBER.fullmatch(token) if len(token) < 1000 else None
        value = float(match[1]) / float(match[2] or 1) if match else math.nan
        if not math.isfinite(value):
            raise self.unexpected("a finite number", token)
        return value

    def index(self) -> int:
        token = self.take()
        if not (token.isascii() and token.isdigit() and len(token) < 19):
            raise self.unexpected("a whole number", token)
        return int(token)

    def payoffs(self) -> tuple[float, float]:
        """The two players' payoffs, and the brace after them."""
        pair = self.number(), self.number()
        self.expect("}")
        return pair

    def preamble(self, kind: str, version: str) -> None:
        self.expect(kind)
        self.expect(version)
        self.expect("R", "D")
        self.text()
        if (players := len(self.texts())) != 2:
            raise self.error(f"the game has {players} players; use a two-player game")
