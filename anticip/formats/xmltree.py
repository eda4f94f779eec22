"""XML as a tree whose elements know their line. Entities are refused, never expanded."""

import re
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from anticip.formats.reading import MAX_NESTING, Source, Unreadable


@dataclass(slots=True, eq=False)
class Element:
    """`tag` is in lower case and has no namespace. `text` is stripped."""

    tag: str
    attributes: dict[str, str]
    line: int
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    def all(self, *tags: str) -> list["Element"]:
        return [child for child in self.children if child.tag in tags]

    def optional(self, tag: str) -> "Element | None":
        found = self.all(tag)
        if len(found) > 1:
            raise Unreadable(f"<{self.tag}> has a second <{tag}>. Remove one.", found[1].line)
        return found[0] if found else None

    def one(self, tag: str) -> "Element":
        if found := self.optional(tag):
            return found
        raise Unreadable(f"<{self.tag}> has no <{tag}>. Add it.", self.line)

    def text_of(self, tag: str) -> str:
        found = self.optional(tag)
        return found.text if found else ""

    def need(self, attribute: str) -> str:
        if value := self.attributes.get(attribute, "").strip():
            return value
        raise Unreadable(f'<{self.tag}> has no {attribute}="...". Add it.', self.line)

    def allow(self, *tags: str) -> None:
        """Refuse any other child: passing over it could change the numbers."""
        for child in self.children:
            if child.tag not in tags:
                raise Unreadable(
                    f"<{child.tag}> is not read inside <{self.tag}>. Correct or remove it.",
                    child.line,
                )


class _Builder:
    def __init__(self) -> None:
        self.open: list[tuple[Element, list[str]]] = [(Element("", {}, 0), [])]
        self.parser = DefusedXMLParser(target=self)

    @property
    def line(self) -> int:
        return int(self.parser.parser.CurrentLineNumber)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self.open) > MAX_NESTING:
            message = f"elements nest deeper than the limit of {MAX_NESTING}. Flatten them."
            raise Unreadable(message, self.line)
        named = {key.lower(): value for key, value in attributes.items()}
        element = Element(tag.rpartition("}")[2].lower(), named, self.line)
        self.open[-1][0].children.append(element)
        self.open.append((element, []))

    def data(self, text: str) -> None:
        self.open[-1][1].append(text)

    def end(self, tag: str) -> None:
        element, parts = self.open.pop()
        element.text = "".join(parts).strip()


def parse(source: Source) -> Element:
    builder = _Builder()
    try:
        builder.parser.feed(source.text() if source.encoding else source.data)
        builder.parser.close()
    except ElementTree.ParseError as error:
        raise Unreadable(
            f"the XML is broken at column {error.position[1] + 1}: {ErrorString(error.code)}. "
            "Correct it, or pass encoding= if the file declares the wrong one.",
            error.position[0],
        ) from None
    except DefusedXmlException:
        raise Unreadable(
            "it declares an XML entity, and entities are not expanded. Write their text out.",
            builder.line,
        ) from None
    except (LookupError, ValueError) as error:
        raise Unreadable(f"{error}. Save it as UTF-8, or pass encoding=.", 1) from None
    return builder.open[0][0].children[0]


def legal(text: str) -> str:
    """Text without the characters that XML cannot hold, or that a parser would change."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", text.replace("\r\n", "\n")).strip()


def add(
    parent: ElementTree.Element, tag: str, text: str | None = None, /, **attributes: str
) -> ElementTree.Element:
    child = ElementTree.SubElement(parent, tag, attributes)
    child.text = text
    return child


def document(root: ElementTree.Element) -> str:
    ElementTree.indent(root)
    body = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'
