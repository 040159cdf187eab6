"""Tokens still to be read, and the ways in which TeX takes arguments from them."""

from collections.abc import Sequence

from derivata.verify.document.source.tokens import Token, spelt

_CLOSERS = {"[": "]", "(": ")", "{": "}", "|": "|"}


class Stream:
    """A stack of tokens, with the next on top."""

    def __init__(self) -> None:
        self.pending: list[Token] = []
        self.last: Token | None = None  # The token that was taken last.

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def pop(self) -> Token:
        self.last = self.pending.pop()
        return self.last

    def upcoming(self) -> str:
        """The next token's text, past any space."""
        return next((text for token in reversed(self.pending) if (text := token.text.lstrip())), "")

    def single(self) -> Token | None:
        """The next command or character that is no space."""
        while self.pending and self.pending[-1].text.isspace():
            self.pop()
        if not self.pending:
            return None
        token = self.pop()
        if token.is_command or token.is_directive:
            return token
        token = token.split(len(token.text) - len(token.text.lstrip()))[1]
        self.last, rest = token.split(1)
        if rest.text:
            self.pending.append(rest)
        return self.last

    def take(self, text: str) -> bool:
        """Take a character or a command, if it comes next."""
        upcoming = self.upcoming()
        found = upcoming == text if text[0] == "\\" else upcoming[:1] == text
        return found and self.single() is not None

    def argument(self) -> list[Token]:
        """What a pair of braces holds, or else one token."""
        if (group := self.enclosed("{")) is not None:
            return group
        return [] if self.upcoming() == "}" or (token := self.single()) is None else [token]

    def word(self) -> str:
        return spelt(self.argument()).strip()

    def enclosed(self, opener: str) -> list[Token] | None:
        """What stands between an opener that comes next and its partner. None if there is no such pair."""
        if self.upcoming() != opener:
            return None
        closer, braces, depth, count = _CLOSERS[opener], 0, 0, 0
        for count, token in enumerate(reversed(self.pending), start=1):  # noqa: B007
            text = token.text
            if text == closer and depth and (opener == "{" or not braces):
                if not (depth := depth - 1):
                    break
            elif text == opener and (opener == "{" or not braces):
                depth += 1
            elif (braces := braces + (text == "{") - (text == "}")) < 0:
                return None
        if depth:
            return None
        taken = [self.pop() for _ in range(count)]
        return taken[[token.text for token in taken].index(opener) + 1 : -1]

    def until(self, delimiter: str) -> list[Token]:
        """The tokens before a character or a command, outside braces. The delimiter is taken too."""
        taken: list[Token] = []
        depth = 0
        while self.pending and (depth or self.pending[-1].text != "}"):
            token = self.pop()
            if not depth and token.text == delimiter:
                break
            if not depth and not token.is_command and delimiter in token.text:
                before, rest = token.split(token.text.index(delimiter))
                self.push([part for part in [rest.split(len(delimiter))[1]] if part.text])
                return [*taken, before] if before.text else taken
            depth += (token.text == "{") - (token.text == "}")
            taken.append(token)
        return taken
