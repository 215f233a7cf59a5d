"""A model's text as a list of words, and the expressions among them.

A model can have millions of words, so it is read by plain loops. Lark, which reads properties, takes ten times as long.
"""

import re
import string
import sys
from typing import NamedTuple

from exactbwr.core.errors import InputError
from exactbwr.language.syntax.grouping import Chain, ambiguity, cases, grouped
from exactbwr.language.syntax.numerals import number
from exactbwr.language.syntax.trees import BINDING, FALSE, TRUE, Apply, Literal, Name, Tree
from exactbwr.model.messages import quoted

END = ""  # the word after the last

_COMMENT_OR_STRING = re.compile(r'"[^"\n]*"|//[^\n]*|/\*[\s\S]*?(?:(\*/)|\Z)')
_NUMBER = re.compile(r"(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_SYMBOLS = ("<=>", "=>", "<=", ">=", "!=", "->", "..", "|||", "||", "|[", "]|", "/*")  # each before its own prefixes
_WORD = re.compile(
    "|".join(["[A-Za-z_][A-Za-z_0-9]*", _NUMBER.pattern, r'"[^"\n]*"', *map(re.escape, _SYMBOLS), r"\S"])
)
_LETTERS = frozenset(string.ascii_letters + "_")
_INFIXES = frozenset(BINDING) - {"?", "!", "neg"}
_FUNCTIONS = frozenset(("min", "max", "floor", "ceil", "round", "pow", "mod", "log"))
_LOOKAHEAD = 3


def is_name(word: str) -> bool:
    """A keyword is a name wherever the keyword cannot stand."""
    return word[:1] in _LETTERS


def is_string(word: str) -> bool:
    return len(word) > 1 and word[0] == '"'


def without_comments(text: str) -> str:
    """Each word keeps its line and its column."""
    return _COMMENT_OR_STRING.sub(_blanked, text)


class _Bracket(NamedTuple):
    """An open bracket, or a `?` that waits for its `:`, with what came before it."""

    opener: str  # "(", "?" or the name of a function
    arguments: list[Tree]  # of the function, so far
    arms: list[Tree]  # conditions and values in turn
    chain: Chain


class Words:
    """Each method takes what it names from the next words, or raises InputError with the line and the column."""

    def __init__(self, text: str) -> None:
        self._texts = without_comments(text).split("\n")
        self._words: list[str] = []
        self._lines: list[int] = []  # of each word
        for line, line_text in enumerate(self._texts, 1):
            words = _WORD.findall(line_text)
            self._words += map(sys.intern, words)
            self._lines += [line] * len(words)
        self._words += [END] * (_LOOKAHEAD + 1)
        self._at = 0
        self._atoms: dict[str, Tree] = {"true": TRUE, "false": FALSE}

    def peek(self, ahead: int = 0) -> str:
        return self._words[self._at + ahead]

    @property
    def line(self) -> int:
        """Of the next word, or else of the last."""
        return self._lines[min(self._at, len(self._lines) - 1)]

    def take(self) -> str:
        self._at += 1
        return self._words[self._at - 1]

    def accept(self, word: str) -> bool:
        """Take `word` if it is next."""
        if self._words[self._at] != word:
            return False
        self._at += 1
        return True

    def expect(self, *words: str) -> None:
        for word in words:
            if self._words[self._at] != word:
                raise self.expected(f"`{word}`")
            self._at += 1

    def name(self, expected: str = "a name") -> str:
        if not is_name(self._words[self._at]):
            raise self.expected(expected)
        return self.take()

    def string(self) -> str:
        """Without its quotes."""
        if not is_string(self.peek()):
            raise self.expected("a quoted name")
        return self.take()[1:-1]

    def expected(self, what: str) -> InputError:
        line, column = self._position()
        found = "the end" if self.peek() == END else quoted(self._texts[line - 1][column - 1 :].split()[0], 30)
        return self._error(f"expected {what}, not {found}")

    def _error(self, cause: str) -> InputError:
        line, column = self._position()
        return InputError(f"line {line}, column {column}: {cause}")

    def _position(self) -> tuple[int, int]:
        line = self.line
        starts = [word.start() for word in _WORD.finditer(self._texts[line - 1])]
        return line, starts[min(self._at - self._lines.index(line), len(starts) - 1)] + 1

    def expression(self) -> Tree:
        """Brackets go on a stack, since a generated sum or `?:` may have thousands."""
        brackets: list[_Bracket] = []
        arms: list[Tree] = []
        chain: Chain = []
        while True:
            if opener := self._extend(chain):
                brackets.append(_Bracket(opener, [], arms, chain))
                arms, chain = [], []
                continue
            tree = chain[0] if len(chain) == 1 else self._grouped(chain)
            if self.accept("?"):
                arms.append(tree)
                brackets.append(_Bracket("?", [], arms, []))
                arms, chain = [], []
                continue
            if arms:
                tree = cases([*arms, tree])
            if not brackets:
                return tree
            arms, chain = self._close(brackets, tree)

    def _extend(self, chain: Chain) -> str | None:
        """Add operands and operators until the chain ends, or a bracket opens. Returns the bracket's opener."""
        words, atoms = self._words, self._atoms
        has_operand = bool(chain)  # a bracket has just closed
        while True:
            word = words[self._at]
            if has_operand:
                if word not in _INFIXES:
                    return None
                chain.append(word)
                has_operand = False
            elif word in ("!", "-"):
                chain.append(word)
            elif word == "(" or (words[self._at + 1] == "(" and (word in _FUNCTIONS or word == "func")):
                return self._opener()
            else:
                chain.append(atoms.get(word) or self._new_atom(word))
                has_operand = True
            self._at += 1

    def _opener(self) -> str:
        opener = self.take()
        if opener != "(":
            self.expect("(")
        if opener == "func":
            opener = self.name()
            self.expect(",")
        return opener

    def _close(self, brackets: list[_Bracket], tree: Tree) -> tuple[list[Tree], Chain]:
        """Put `tree` into the innermost bracket. Returns the arms and the chain with which to go on."""
        opener, arguments, arms, chain = brackets[-1]
        if opener == "?":
            self.expect(":")
            arms.append(tree)
        elif opener == "(":
            self.expect(")")
            chain.append(tree)
        elif self.accept(","):
            arguments.append(tree)
            return [], []
        else:
            self.expect(")")
            chain.append(Apply(opener, (*arguments, tree)))
        brackets.pop()
        return arms, chain

    def _grouped(self, chain: Chain) -> Tree:
        if found := ambiguity(chain):
            operator = chain[found.place]
            self._go_back(operator, chain[found.place :].count(operator))
            raise self._error(found.cause)
        return grouped(chain)

    def _go_back(self, operator: str, count: int) -> None:
        """Over `count` of these operators, in the chain that has just ended. Those inside its brackets do not count."""
        depth = 0
        while count:
            self._at -= 1
            word = self.peek()
            if word == ")":
                depth += 1
            elif word == "(":
                depth -= 1
            elif word == operator and depth == 0:
                count -= 1

    def _new_atom(self, word: str) -> Tree:
        if is_name(word):
            self._atoms[word] = Name(word)
        elif word.isascii() and word.isdigit() and len(word) < 19:
            self._atoms[word] = Literal(int(word), word)
        elif _NUMBER.fullmatch(word):
            try:
                self._atoms[word] = number(word)
            except InputError as error:
                raise self._error(str(error)) from None
        else:
            raise self.expected("an expression")
        return self._atoms[word]


def _blanked(match: re.Match[str]) -> str:
    """A comment as spaces. One that never ends stays, and is refused."""
    text = match[0]
    if text.startswith("//"):
        return ""
    return re.sub(r"[^\n]", " ", text) if match[1] else text
