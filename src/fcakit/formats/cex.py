"""ConExp's XML. Saved lattices and rules reuse its tags, so only `Context` is read."""

import io
import sys
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

import polars as pl
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, iterparse

from fcakit.data.crosstable import CrossTable
from fcakit.data.names import Names
from fcakit.data.setlist import SetList
from fcakit.data.sheet import joined_sets
from fcakit.engine.watch import watch
from fcakit.errors import InputError, at_line
from fcakit.formats.source import Source
from fcakit.words import option

LETTERS_AT_ONCE = 1 << 14
_DOCUMENT = """\
<?xml version="1.0" encoding="UTF-8"?>
<ConceptualSystem>
<Version MajorNumber="1" MinorNumber="0"/>
<Contexts><Context Identifier="0" Type="Binary">
<Attributes>
{attributes}</Attributes>
<Objects>
{objects}</Objects>
</Context></Contexts>
<RecalculationPolicy Value="Clear"/>
<Lattices/>
</ConceptualSystem>
"""

Objects = dict[Element, tuple[str, tuple[str, ...]]]  # each one's name and attribute identifiers


def read(source: Source) -> CrossTable:
    try:
        root, contents = _parse(source.text.lstrip() if source.encoding else source.data.lstrip())
    except ParseError as error:
        problem = f"the XML is malformed or cut short ({error.msg})."
        raise at_line(error.position[0], problem) from None
    except DefusedXmlException:
        problem = "the XML declares entities, which are not read. Remove its DOCTYPE."
        raise InputError(problem) from None
    except (LookupError, ValueError) as error:  # Expat knows few encodings
        raise InputError(
            f"the XML cannot be decoded ({error}). Name its encoding with {option('encoding')}."
        ) from None
    contexts = root.findall("Contexts/Context")
    if len(contexts) != 1:
        raise InputError(f"a ConExp file with one context is needed, and this has {len(contexts)}.")
    attributes = contexts[0].findall("Attributes/Attribute")
    objects = [contents[each] for each in contexts[0].iterfind("Objects/Object")]
    places = {attribute.get("Identifier"): place for place, attribute in enumerate(attributes)}
    if len(places) < len(attributes):
        raise InputError("two attributes have the same Identifier.")
    try:
        rows = [[places[identifier] for identifier in intent] for _, intent in objects]
    except KeyError as error:
        raise InputError(
            f"an object has the attribute with Identifier {error}, which is not declared."
        ) from None
    return CrossTable.mended(
        SetList.from_lists(rows, len(attributes)).sorted(),
        [name for name, _ in objects],
        [attribute.findtext("Name") or "" for attribute in attributes],
    )


def _parse(text: str | bytes) -> tuple[Element, Objects]:
    """Objects are emptied as they end, since an element for each cross would fill the memory."""
    # Entities are declared before the root, so the slow, guarded parser need go no further.
    data, encoding = (text.encode(), "utf-8") if isinstance(text, str) else (text, None)
    next(iterparse(io.BytesIO(data), ["start"], DefusedXMLParser(encoding=encoding)))
    parser: Any = XMLPullParser()
    objects: Objects = {}
    for start in range(0, len(text), LETTERS_AT_ONCE):
        watch.check()
        parser.feed(text[start : start + LETTERS_AT_ONCE])
        for _, element in parser.read_events():
            if element.tag == "Object":
                objects[element] = element.findtext("Name") or "", _identifiers(element)
                element.clear()
    parser.close()
    return element, objects  # the root is the last to end


def _identifiers(element: Element) -> tuple[str, ...]:
    return tuple(
        sys.intern(cross.get("AttributeIdentifier", ""))
        for intent in element.findall("Intent")
        for cross in intent.findall("HasAttribute")
    )


def write(table: CrossTable) -> bytes:
    numbers = Names("attribute", len(table.attributes)).series
    crosses = joined_sets(table.rows, '<HasAttribute AttributeIdentifier="' + numbers + '"/>', "")
    attributes = '<Attribute Identifier="' + numbers + '">' + _tagged(table.attributes)
    objects = "<Object>" + _tagged(table.objects) + "<Intent>" + crosses
    return _DOCUMENT.format(
        attributes="".join(attributes + "</Attribute>\n"),
        objects="".join(objects + "</Intent></Object>\n"),
    ).encode()


def _tagged(names: Names) -> pl.Series:
    escaped = names.series.str.replace_many({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
    return "<Name>" + escaped + "</Name>"
