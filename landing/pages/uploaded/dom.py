"""Small operations on a parsed HTML5 document."""

from selectolax.lexbor import LexborHTMLParser, LexborNode


def get_attribute(node: LexborNode, name: str) -> str:
    return node.attributes.get(name) or ""


def get_text(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").split())


def remove_attributes(node: LexborNode, *names: str) -> None:
    for name in set(names) & node.attributes.keys():
        del node.attrs[name]


def remove_elements(root: LexborHTMLParser | LexborNode, selector: str) -> None:
    for node in reversed(root.css(selector)):  # Descendants go first, so that no node is freed twice.
        node.decompose()


def find_ancestor(node: LexborNode, tag: str) -> LexborNode | None:
    parent = node.parent
    while parent is not None and parent.tag != tag:
        parent = parent.parent
    return parent


def parse_element(html: str) -> LexborNode:
    """`html` must be one element. `strip` also turns a SafeString into the plain `str` that the parser requires."""
    element = LexborHTMLParser(html.strip(), is_fragment=True).root
    assert element is not None
    return element
