"""The syntax that Hugin and Netica share: named blocks in braces, holding `key = value;`.

A value is one token, split later, so that a table of a million numbers costs the parser one step.
"""

import functools
import re
from dataclasses import dataclass, field

import lark
from lark.lexer import TerminalDef

from anticip.formats.reading import MAX_NESTING, Unreadable, number, numbers, shown
from anticip.model.distributions import Floats

_STRING = r'"(?:[^"\\]++|\\[\s\S])*+"'
_GRAMMAR = r"""
start: _item*
_item: attribute | block | ";"
attribute: WORD VALUE | WORD "=" block
block: WORD+ ARGUMENTS? OPEN _item* CLOSE

OPEN: "{"
CLOSE: "}"
WORD: /[\w.:-]++/
ARGUMENTS: /\((?:_COMMENT_|[^(){}])*+\)/
VALUE.2: /=(?:[^;{}"%\/]++|_STRING_|_COMMENT_|[%\/])*+;/
%ignore /_COMMENT_/
%ignore /\s++/
"""
_ONCE = ("states", "parents", "data", "probs", "functable", "levels")
_ESCAPE = re.compile(r'\\(\n\t*+|[nt"\\])')


@dataclass
class Value:
    """What stands after `=`, without its comments."""

    text: str
    line: int

    def words(self) -> list[str]:
        """The strings and bare words, whatever brackets and commas lie between."""
        if '"' not in self.text:
            return self.text.replace("(", " ").replace(")", " ").replace(",", " ").split()
        found = re.findall(rf'{_STRING}|[^\s(),"]++', self.text)
        return [_unescaped(word[1:-1]) if word[0] == '"' else word for word in found]

    def numbers(self) -> Floats:
        return numbers(self.words(), self.line)

    def point(self) -> tuple[float, float]:
        if len(words := self.words()) != 2:
            raise Unreadable("a position needs two numbers. Give x and y.", self.line)
        return number(words[0], self.line), number(words[1], self.line)


def _unescaped(text: str) -> str:
    meanings = {"n": "\n", "t": "\t", '"': '"', "\\": "\\"}
    return _ESCAPE.sub(lambda match: meanings.get(match[1], ""), text)


@dataclass
class Block:
    """`words (arguments) { values and blocks }`. The keys of `values` are in lower case."""

    words: list[str]
    line: int
    arguments: str | None = None
    values: dict[str, Value] = field(default_factory=dict)
    blocks: list["Block"] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.words[0].lower()

    def items(self, key: str) -> list[str]:
        return self.values[key].words() if key in self.values else []

    def text(self, key: str) -> str:
        return "".join(self.items(key))


@functools.cache
def _parser(comment: str) -> lark.Lark:
    def fill(terminal: TerminalDef) -> None:
        pattern = terminal.pattern
        pattern.value = pattern.value.replace("_COMMENT_", comment).replace("_STRING_", _STRING)

    return lark.Lark(_GRAMMAR, parser="lalr", lexer="basic", edit_terminals=fill)


def parse(text: str, comment: str) -> Block:
    """The whole file as a block. `comment` is the pattern of the language's comments."""
    try:
        parsing, depth = _parser(comment).parse_interactive(text), 0
        for token in parsing.iter_parse():
            depth += (token.type == "OPEN") - (token.type == "CLOSE")
            if depth > MAX_NESTING:
                message = f"blocks nest deeper than the limit of {MAX_NESTING}. Flatten them."
                raise Unreadable(message, token.line)
        tree = parsing.feed_token(lark.Token("$END", ""))
    except lark.UnexpectedInput as error:
        if isinstance(error, lark.UnexpectedToken) and error.token.type == "$END":
            message = "the file ends inside a block. Check that it is whole."
            raise Unreadable(message, text.rstrip().count("\n") + 1) from None
        raise Unreadable(
            f"cannot read on from {shown(text[error.pos_in_stream :][:41])}. "
            "Check for a missing ';', quote or brace here or just before.",
            error.line,
        ) from None
    # A string may lack its end, or else the rest would be searched again from each quote in it.
    return _block(tree, re.compile(f"({_STRING}?)|{comment}"))


def _block(tree: lark.Tree[lark.Token], comments: re.Pattern[str]) -> Block:
    def cleaned(text: str) -> str:
        return comments.sub(lambda m: m[1] or " ", text) if "%" in text or "/" in text else text

    block = Block([], 1)
    for child in tree.children:
        if isinstance(child, lark.Token):
            if child.type == "WORD":
                block.words.append(str(child))
                block.line = child.line or 1
            elif child.type == "ARGUMENTS":
                block.arguments = cleaned(child[1:-1])
        elif child.data == "block":
            block.blocks.append(_block(child, comments))
        else:
            key, value = child.children
            assert isinstance(key, lark.Token)
            text, line = cleaned(value[1:-1]) if isinstance(value, str) else "", key.line or 1
            # Only Hugin's expressions compare things; elsewhere '=' starts the next statement.
            if key != "model_data" and "=" in text and "=" in re.sub(_STRING, "", text):
                raise Unreadable(f"the value of {key} has no end. Add a ';'.", line)
            if (
                block.values.setdefault(key.lower(), Value(text, line)).text != text
                and key in _ONCE
            ):
                raise Unreadable(f"{key} is given twice. Remove one.", line)
    return block
