"""LaTeX as MathML, which browsers typeset with no script, font file or network."""

from functools import cache
from html import unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

BREAK_BEFORE = set("≤<=⟹+−∀∃")


@cache
def mathml(latex: str) -> Markup:
    """Browsers never break a line inside <math>, so each top-level operator starts a new one."""
    pieces: list[Element] = []
    for node in convert_to_element(rf"\displaystyle {latex}").find("mrow/mstyle") or ():
        _compact(node)
        if not pieces or node.text in BREAK_BEFORE or node.tag == "mtext":
            if pieces and node.tag == "mo":
                node.set("form", "infix")
            pieces.append(Element("math"))
        pieces[-1].append(node)
    return Markup(" ".join(tostring(piece, encoding="unicode") for piece in pieces))


def _compact(node: Element) -> None:
    """Write characters for entities, and drop the markup that changes nothing."""
    node.text = node.text and unescape(node.text)
    for position, child in enumerate(node):
        while child.tag == "mrow" and len(child) == 1:
            child = node[position] = child[0]
        _compact(child)
    if node.get("fence"):
        node.attrib.clear()
