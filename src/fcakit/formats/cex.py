"""ConExp's XML. Saved lattices and rules reuse its tags, so only `Context` is read."""

from xml.etree.ElementTree import Element, ParseError, SubElement, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from fcakit.crosstable import CrossTable
from fcakit.errors import InputError, at_line
from fcakit.formats.source import Source
from fcakit.setlist import SetList


def read(source: Source) -> CrossTable:
    try:
        contexts = fromstring(source.text.lstrip()).findall("Contexts/Context")
    except ParseError as error:
        raise at_line(
            error.position[0], f"the XML is malformed or cut short ({error.msg})."
        ) from None
    except DefusedXmlException:
        raise InputError(
            "the XML declares entities, which are not read. Remove its DOCTYPE."
        ) from None
    if len(contexts) != 1:
        raise InputError(f"a ConExp file with one context is needed, and this has {len(contexts)}.")
    attributes = contexts[0].findall("Attributes/Attribute")
    objects = contexts[0].findall("Objects/Object")
    places = {attribute.get("Identifier"): place for place, attribute in enumerate(attributes)}
    if len(places) < len(attributes):
        raise InputError("two attributes have the same Identifier.")
    try:
        rows = [
            [
                places[cross.get("AttributeIdentifier")]
                for cross in each.iterfind("Intent/HasAttribute")
            ]
            for each in objects
        ]
    except KeyError as error:
        raise InputError(
            f"an object has the attribute with Identifier {error}, which is not declared."
        ) from None
    object_names, attribute_names = (
        [each.findtext("Name") or "" for each in elements] for elements in (objects, attributes)
    )
    return CrossTable.mended(
        SetList.from_lists(rows, len(attributes)).sorted(), object_names, attribute_names
    )


def write(table: CrossTable) -> bytes:
    system = Element("ConceptualSystem")
    SubElement(system, "Version", MajorNumber="1", MinorNumber="0")
    context = SubElement(SubElement(system, "Contexts"), "Context", Identifier="0", Type="Binary")
    attributes, objects = SubElement(context, "Attributes"), SubElement(context, "Objects")
    for place, name in enumerate(table.attributes.all):
        SubElement(SubElement(attributes, "Attribute", Identifier=str(place)), "Name").text = name
    for place, name in enumerate(table.objects.all):
        element = SubElement(objects, "Object")
        SubElement(element, "Name").text = name
        intent = SubElement(element, "Intent")
        for attribute in table.rows[place].tolist():
            SubElement(intent, "HasAttribute", AttributeIdentifier=str(attribute))
    SubElement(system, "RecalculationPolicy", Value="Clear")
    SubElement(system, "Lattices")
    return bytes(tostring(system, "UTF-8", xml_declaration=True))
