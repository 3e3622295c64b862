"""Find a page's forms and blocks, and number them with attributes by which rendering finds them again."""

import re
from collections import defaultdict
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from landing.campaigns import naming
from landing.pages.forms import RESERVED_NAMES
from landing.pages.uploaded import dom

FORM_ATTRIBUTE, CONTROL_ATTRIBUTE, BLOCK_ATTRIBUTE = "data-leadgen-form", "data-leadgen-control", "data-leadgen-block"
MAX_FORMS = 10
MAX_FIELDS = 40  # in one form
MAX_BLOCKS = 40

_EMAIL_HINT = re.compile(r"e-?_?mail|\bmail\b|courriel|correo|メール|@", re.IGNORECASE)
_SECRET_HINT = re.compile(r"passw|\bcc-|card.?(num|no)|cv[cv]", re.IGNORECASE)
_SKIPPED_TYPES = {"submit", "button", "image", "reset", "file", "password"}
_KINDS_BY_TYPE = {"tel": "phone", "number": "number", "hidden": "hidden", "radio": "radio", "checkbox": "checkbox"}

type Spec = dict[str, Any]  # an entry of Revision.fields, with the numbers of its "controls"


def detect_forms(document: LexborHTMLParser) -> list[dict[str, Any]]:
    """Return each form's "index", "label" and "fields". One with no field named "email" is not taken over."""
    for node in document.css(f"[{FORM_ATTRIBUTE}], [{CONTROL_ATTRIBUTE}], [{BLOCK_ATTRIBUTE}]"):
        dom.remove_attributes(node, FORM_ATTRIBUTE, CONTROL_ATTRIBUTE, BLOCK_ATTRIBUTE)
    labels = {dom.get_attribute(label, "for"): dom.get_text(label) for label in document.css("label[for]")}
    forms = []
    for index, form in enumerate(document.css("form")[:MAX_FORMS]):
        form.attrs[FORM_ATTRIBUTE] = str(index)
        button = form.css_first("button, input[type=submit]")
        label = button and (dom.get_text(button) or dom.get_attribute(button, "value"))
        forms.append({"index": str(index), "label": (label or "")[:60], "fields": _detect_fields(form, labels)})
    return forms


def detect_blocks(document: LexborHTMLParser) -> list[str]:
    """Return a description of each top-level block, after which our own form can stand."""
    container = document.css_first("main") or document.body
    while container is not None and len(blocks := _list_blocks(container)) == 1 and _list_blocks(blocks[0]):
        container = blocks[0]  # a wrapper around the whole page
    descriptions = []
    for index, block in enumerate(_list_blocks(container)[:MAX_BLOCKS] if container is not None else []):
        block.attrs[BLOCK_ATTRIBUTE] = str(index)
        descriptions.append(dom.get_text(block.css_first("h1, h2, h3") or block)[:50] or f"<{block.tag}>")
    return descriptions


def get_choice_value(node: LexborNode) -> str:
    """Return what a browser sends for this <option>, radio button or checkbox."""
    default = dom.get_text(node) if node.tag == "option" else "on"
    return dom.get_attribute(node, "value") if "value" in node.attributes else default


def _list_blocks(container: LexborNode) -> list[LexborNode]:
    tags = ("header", "section", "div", "article", "h1", "p", "table", "aside")
    return [node for node in container.iter() if node.tag in tags and "modal" not in dom.get_attribute(node, "class")]


def _detect_fields(form: LexborNode, labels: dict[str, str]) -> list[Spec]:
    has_other_handler = dom.get_attribute(form, "action").startswith(("http", "//"))
    groups: defaultdict[object, list[LexborNode]] = defaultdict(list)
    # Only an element inside the form marks a honeypot: a closed dialog around the form is aria-hidden too.
    hidden_elements = [node for node in form.css("[aria-hidden=true]") if node.tag != "form"]
    decoys = {control.mem_id for element in hidden_elements for control in element.css("input")}
    decoys |= {control.mem_id for control in form.css('input[tabindex="-1"]:not([type=checkbox])')}
    for number, control in enumerate(form.css("input, select, textarea")):
        input_type, name = dom.get_attribute(control, "type").lower(), dom.get_attribute(control, "name")
        # A form service's hidden fields are its keys and settings, and its honeypot is no question.
        is_plumbing = input_type == "hidden" and (has_other_handler or not name[:1].isalpha() or "token" in name)
        if input_type in _SKIPPED_TYPES or is_plumbing or control.mem_id in decoys or _is_secret(control):
            continue
        control.attrs[CONTROL_ATTRIBUTE] = str(number)
        groups[name if name and input_type in ("radio", "checkbox") else number].append(control)
    specs = [_describe_field(controls, labels) for controls in list(groups.values())[:MAX_FIELDS]]
    email = max(specs, key=lambda spec: spec["email_score"], default=None)
    names = {"email", *RESERVED_NAMES}
    for spec in specs:
        if spec.pop("email_score") and spec is email:
            spec |= {"name": "email", "kind": "email", "required": True}
        else:
            spec["name"] = naming.find_unused_name(spec["name"], names, "_")
            names.add(spec["name"])
    return specs


def _describe_field(controls: list[LexborNode], labels: dict[str, str]) -> Spec:
    control = controls[0]
    attributes = {name: value or "" for name, value in control.attributes.items()}
    input_type = attributes.get("type", "").lower()
    own_name = attributes.get("name") or attributes.get("id", "")
    label = _find_label(controls, labels) or own_name or "Answer"
    name = re.sub(r"\W+", "_", own_name, flags=re.ASCII).strip("_")[:50]
    spec: Spec = {
        "name": name or naming.make_field_name(label),
        "label": label,
        "kind": "long_text" if control.tag == "textarea" else _KINDS_BY_TYPE.get(input_type, "text"),
        "required": input_type != "hidden"
        and ("required" in attributes or "required" in attributes.get("data-sb-validations", "")),
        "controls": [dom.get_attribute(node, CONTROL_ATTRIBUTE) for node in controls],
    }
    if control.tag == "select" or spec["kind"] == "radio" or len(controls) > 1:
        values = map(get_choice_value, control.css("option") if control.tag == "select" else controls)
        is_multiple = "multiple" in attributes or spec["kind"] == "checkbox"
        kind = "multiple" if is_multiple else "choice" if control.tag == "select" else "radio"
        spec |= {"kind": kind, "choices": list(dict.fromkeys(filter(None, values)))}
    hints = [own_name, attributes.get("id", ""), attributes.get("autocomplete", "")]
    signs = [input_type == "email", any(map(_EMAIL_HINT.search, hints)), bool(_EMAIL_HINT.search(label))]
    # The strongest sign decides, and among equals the first field.
    email_score = 3 - signs.index(True) if any(signs) and spec["kind"] == "text" else 0
    return spec | {"email_score": email_score}


def _find_label(controls: list[LexborNode], labels: dict[str, str]) -> str:
    control = controls[0]
    if len(controls) > 1:
        fieldset = dom.find_ancestor(control, "fieldset")
        legend = fieldset and fieldset.css_first("legend")
        return dom.get_text(legend)[:200] if legend else ""
    wrapper = dom.find_ancestor(control, "label") if control.tag == "input" else None
    candidates = [
        labels.get(dom.get_attribute(control, "id") or "\0", ""),
        dom.get_text(wrapper) if wrapper else "",
        *(dom.get_attribute(control, name) for name in ("aria-label", "placeholder", "title")),
    ]
    return next(filter(None, (text.strip(" *:.…") for text in candidates)), "")[:200]


def _is_secret(control: LexborNode) -> bool:
    return any(_SECRET_HINT.search(dom.get_attribute(control, name)) for name in ("name", "id", "autocomplete"))
