"""Make one of a page's forms post to us, and show a failed submit's answers and errors in it."""

from html import escape
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import format_html
from selectolax.lexbor import LexborNode

from landing.pages.forms import LeadForm
from landing.pages.uploaded import dom
from landing.pages.uploaded.detection import CONTROL_ATTRIBUTE, Spec, get_choice_value

ERROR_STYLE = (
    "flex-basis:100%;grid-column:1/-1;margin:.4rem 0;padding:.3rem .6rem;border-radius:4px;background:#fef2f2;"
    "color:#b91c1c;font:600 14px/1.4 system-ui,sans-serif;text-align:start;text-transform:none;letter-spacing:0"
)

_FORM_SERVICE_ATTRIBUTES = ("onsubmit", "target", "enctype", "accept-charset", "data-sb-form-api-token", "data-netlify")
_BUTTON_OVERRIDES = ("disabled", "aria-disabled", "onclick", "formaction", "formmethod", "formtarget", "formenctype")
_SUBMIT_BUTTONS = "button:not([type=button]):not([type=reset]), input[type=submit], input[type=image]"
_OTHER_BUTTONS = "button[type=button], input[type=button], a[class*=btn], a[class*=button]"


def take_over_form(element: LexborNode, specs: list[Spec], form: LeadForm | None, context: dict[str, Any]) -> None:
    """`form` is the bound form if this `element` was sent and has errors. `context` is for additions.html."""
    dom.remove_attributes(element, *_FORM_SERVICE_ATTRIBUTES)
    element.attrs["method"], element.attrs["action"] = context["method"], context["action"]
    element.attrs["data-leadgen-active"] = ""
    names = {number: spec["name"] for spec in specs for number in spec["controls"]}
    controls = {}
    for control in element.css("input, select, textarea, button"):
        if (number := dom.get_attribute(control, CONTROL_ATTRIBUTE)) in names:
            control.attrs["name"], controls[number] = names[number], control
        else:  # With no name it is never sent, which covers password fields.
            dom.remove_attributes(control, "name", "required")
    for spec in specs:
        if field_controls := [controls[number] for number in spec["controls"] if number in controls]:
            _prepare_field(field_controls, spec)
            if form:
                _restore_answer(field_controls, spec, form)
    _enable_button(element, context["revision"].button)
    html = render_to_string("pages/uploaded/additions.html", context | {"bound_form": form, "error_style": ERROR_STYLE})
    element.insert_child(dom.parse_element(html))


def _prepare_field(controls: list[LexborNode], spec: Spec) -> None:
    control = controls[0]
    if spec["name"] == "email":
        control.attrs["inputmode"] = "email"
    if spec["kind"] == "checkbox":
        control.attrs["value"] = "on"
    if spec["required"] and spec["kind"] != "multiple":
        control.attrs["required"] = ""
    else:
        dom.remove_attributes(control, "required")


def _restore_answer(controls: list[LexborNode], spec: Spec, form: LeadForm) -> None:
    name, control = spec["name"], controls[0]
    values = form.data.getlist(name)  # type: ignore[attr-defined]
    if control.tag == "textarea":
        control.inner_html = escape("".join(values))
    elif spec["kind"] in ("choice", "radio", "multiple", "checkbox"):
        state = "selected" if control.tag == "select" else "checked"
        for choice in control.css("option") if control.tag == "select" else controls:
            dom.remove_attributes(choice, state)
            if get_choice_value(choice) in values:
                choice.attrs[state] = ""
    else:
        control.attrs["value"] = "".join(values).replace("\0", "")
    if errors := form.errors.get(name):
        control.attrs["aria-invalid"], control.attrs["aria-describedby"] = "true", f"leadgen-error-{name}"
        control.attrs["autofocus"] = ""
        message = format_html('<p id="leadgen-error-{}" style="{}">{}</p>', name, ERROR_STYLE, errors[0])
        (dom.find_ancestor(controls[-1], "label") or controls[-1]).insert_after(dom.parse_element(message))


def _enable_button(element: LexborNode, default_text: str) -> None:
    """Templates disable their button until a script of theirs has run, or use a link that a script handles."""
    if not element.css_first(_SUBMIT_BUTTONS):
        if others := element.css(_OTHER_BUTTONS):
            other = others[-1]
            text = dom.get_text(other) or dom.get_attribute(other, "value") or default_text
            attributes = (dom.get_attribute(other, name) for name in ("class", "style"))
            other.replace_with(
                dom.parse_element(format_html('<button class="{}" style="{}">{}</button>', *attributes, text))
            )
        else:
            element.insert_child(dom.parse_element(format_html("<button>{}</button>", default_text)))
    for button in element.css(_SUBMIT_BUTTONS):
        dom.remove_attributes(button, *_BUTTON_OVERRIDES)
        if "disabled" in (classes := dom.get_attribute(button, "class").split()):
            button.attrs["class"] = " ".join(name for name in classes if name != "disabled")
