"""LaTeX as MathML, which browsers typeset with no script, font file or network."""

import re
from functools import cache
from html import unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from regretcheck.reports.latex import SCRIPT

SHORT = 28  # characters of LaTeX, which are kept on one line
BREAK_BEFORE = set("≤<=⟹+−∀∃")


@cache
def mathml(latex: str) -> Markup:
    """Browsers never break a line inside <math>, so each top-level operator starts a new one."""
    pieces: list[Element] = []
    for node in convert_to_element(rf"\displaystyle {latex}").findall("mrow/mstyle/*"):
        _compact(node)
        may_break = len(latex) > SHORT and (node.text in BREAK_BEFORE or node.tag == "mtext")
        if not pieces or may_break:
            if pieces and node.tag == "mo":
                node.set("form", "infix")
            pieces.append(Element("math"))
        pieces[-1].append(node)
    return Markup(" ".join(tostring(piece, encoding="unicode") for piece in pieces))


def with_scripts(text: str) -> Markup:
    """Plain text, in which an index such as that of A_t is lowered or raised."""
    parts = re.split(f"({SCRIPT})", text)
    for place in range(1, len(parts), 2):
        tag = Markup("<sub>{}</sub>" if parts[place][0] == "_" else "<sup>{}</sup>")
        parts[place] = tag.format(parts[place][1:].strip("{}"))
    return Markup().join(parts)


def _compact(node: Element) -> None:
    """Write characters for entities, and drop the markup that changes nothing."""
    node.text = node.text and unescape(node.text)
    for position, child in enumerate(node):
        while child.tag == "mrow" and len(child) == 1:
            child = node[position] = child[0]
        _compact(child)
    if node.get("fence"):
        node.attrib.clear()
