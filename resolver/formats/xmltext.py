"""The elements of an XML file, flat, through expat."""

from __future__ import annotations

import pyexpat

from resolver.model.errors import FormatError
from resolver.model.record import Record

_MAX_DEPTH = 100


class Element(Record):
    path: str
    """The names from the top element down, joined with `/`."""
    attributes: dict[str, str]
    text: str


def elements(text: str, wanted: tuple[str, ...]) -> list[Element]:
    """Each element whose own name is among `wanted`."""
    parser = pyexpat.ParserCreate()
    found: list[Element] = []
    unclosed: list[tuple[str, dict[str, str], list[str]]] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        unclosed.append((name, attributes, []))
        if len(unclosed) > _MAX_DEPTH:
            raise FormatError(f"the XML is nested more than {_MAX_DEPTH} deep", parser.CurrentLineNumber)

    def end(name: str) -> None:
        if name in wanted:
            _, attributes, pieces = unclosed[-1]
            found.append(Element("/".join(step[0] for step in unclosed), attributes, "".join(pieces).strip()))
        unclosed.pop()

    def entity(*_: object) -> None:
        raise FormatError("the XML declares an entity, which is not expanded", parser.CurrentLineNumber)

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, entity
    parser.CharacterDataHandler = lambda piece: unclosed[-1][2].append(piece)
    parser.buffer_text = True
    parser.UseForeignDTD(True)  # Maven takes HTML's entities, such as &oslash;, undeclared
    try:
        parser.Parse(text.lstrip(), True)
    except pyexpat.ExpatError as error:
        raise FormatError(f"not valid XML: {pyexpat.ErrorString(error.code)}", error.lineno) from None
    return found
