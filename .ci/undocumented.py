#!/usr/bin/python3
"""Fails if a public name in the API reference's headers has no comment, and lists each one.

Usage: .ci/undocumented.py, from the project's root.
Doxygen's own warnings miss enumerators, and whatever is in a file or a namespace that has no
comment itself. So this has Doxygen write everything as XML, and looks for empty descriptions.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

OVERRIDES = """
EXTRACT_ALL = YES
GENERATE_HTML = NO
GENERATE_XML = YES
XML_PROGRAMLISTING = NO
WARN_AS_ERROR = NO
WARN_IF_DOC_ERROR = NO
"""


def has_comment(element: Element) -> bool:
    descriptions = element.findall("briefdescription") + element.findall("detaileddescription")
    return any(text.strip() for each in descriptions for text in each.itertext())


def needs_comment(member: Element, scope: str) -> bool:
    """Only names need one: not destructors, nor deleted functions or defaulted constructors."""
    name = member.findtext("name", "")
    arguments = member.findtext("argsstring", "").replace(" ", "")
    is_special = name in (re.sub("<.*", "", scope).split("::")[-1], "operator=")
    if member.get("kind") == "friend":
        return arguments != ""
    return not (
        member.get("prot") == "private"
        or name.startswith("~")
        or arguments.endswith("=delete")
        or (is_special and arguments.endswith("=default"))
        or name.startswith("@")  # An anonymous enum. Its enumerators are checked.
    )


def complaint(located: Element, kind: str, name: str) -> str:
    place = located.find("location")
    where = "" if place is None else f"{place.get('file')}:{place.get('line', '1')}: "
    return f"{where}the {kind} {name} has no comment"


def complaints(compound: Element) -> Iterator[str]:
    kind = compound.get("kind", "")
    scope = compound.findtext("compoundname", "")
    if compound.get("prot") == "private" or kind in ("dir", "page"):
        return
    # A namespace such as `std` is listed if a header so much as uses it.
    is_empty = kind == "namespace" and not any(
        child.tag == "sectiondef" or child.tag.startswith("inner") for child in compound
    )
    if not has_comment(compound) and not is_empty and not scope.endswith(".dox"):
        yield complaint(compound, kind, scope)
    for member in compound.iter("memberdef"):
        if not has_comment(member) and needs_comment(member, scope):
            yield complaint(member, member.get("kind", ""), member.findtext("name", ""))
        for value in member.findall("enumvalue"):
            if not has_comment(value) and member.get("prot") != "private":
                yield complaint(member, "enumerator", value.findtext("name", ""))


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        settings = Path("docs/Doxyfile").read_text() + OVERRIDES + f'OUTPUT_DIRECTORY = "{folder}"'
        subprocess.run(["doxygen", "-"], input=settings + "\n", text=True, check=True)
        compounds = [
            compound
            for file in Path(folder, "xml").glob("*.xml")
            for compound in parse(file).iter("compounddef")
        ]
    if not any(compound.get("kind") == "class" for compound in compounds):
        sys.exit("Doxygen found no class; check INPUT in docs/Doxyfile")
    found = sorted({line for compound in compounds for line in complaints(compound)})
    for line in found:
        print(line, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
