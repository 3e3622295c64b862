// Builds a control from a field's description (landing/pages/sections/fields.py). It edits `record[name]` in place.
import { createElement, createIcon, createIconButton } from "./dom.js";
import { addFormattingToolbar } from "./formatting.js";
import { setUpImageControl } from "./images.js";
import { createHandle, moveEntry } from "./reorder.js";

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
let idCount = 0;

// `path` is the value's dotted path, by which the server names its errors. `onChange(path)` follows each edit.
export function createControl(field, record, name, path, onChange) {
  const error = createElement("p", { className: "problem", role: "alert", id: `error-${++idCount}`, "data-path": path });
  if (field.control === "items") {
    return createElement("div", { className: "field" }, ...createItemList(field, (record[name] ??= []), path, onChange), error);
  }
  const id = `control-${idCount}`;
  const value = record[name] ?? "";
  const isGroup = "choices" in field;
  const control = isGroup ? createChoices(field, name, value || field.default) : createInput(field, id, value, error.id);
  const label = isGroup ? createElement("b", {}, field.label) : createElement("label", { htmlFor: id }, field.label);
  const help = field.help && createElement("p", { className: "hint" }, field.help);
  const element = createElement("div", { className: "field" }, label, control, error, help);
  element.addEventListener("input", (event) => {
    event.stopPropagation();
    record[name] = event.target.value;
    onChange(path);
  });
  return element;
}

function createInput({ control, label }, id, value, errorId) {
  if (control === "image") {
    const box = createElement("div", { className: "image-control", "data-label": label, "data-id": id });
    box.append(createElement("input", { type: "hidden", value }));
    setUpImageControl(box);
    return box;
  }
  const properties = { id, value, dir: "auto", "aria-describedby": errorId };
  if (control === "text") return createElement("input", { type: "text", ...properties });
  if (control === "link") return createElement("input", { type: "text", inputMode: "url", placeholder: "https://", ...properties });
  const area = createElement("textarea", { className: control, ...properties });
  if (control !== "markdown") return area;
  const box = createElement("div", { className: "formatted" }, area);
  addFormattingToolbar(box);
  return box;
}

// The radio buttons belong to no form, so that only the sections' JSON is posted.
function createChoices({ control, label, choices }, name, value) {
  const kind = control === "icon" ? "icons" : name === "background" ? "swatches" : "options";
  const group = createElement("div", { className: `choices ${kind}`, role: "radiogroup", "aria-label": label });
  for (const [key, text] of Object.entries(choices)) {
    const radio = createElement("input", { type: "radio", name: `choice-${idCount}`, value: key, checked: key === value });
    radio.setAttribute("form", "none");
    if (kind === "icons") radio.ariaLabel = key;
    const content = kind === "icons" ? createPathIcon(text) : createElement("span", {}, text);
    group.append(createElement("label", { title: kind === "icons" ? key : "", "data-value": key }, radio, content));
  }
  return group;
}

function createPathIcon(pathData) {
  const svg = document.createElementNS(SVG_NAMESPACE, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.appendChild(document.createElementNS(SVG_NAMESPACE, "path")).setAttribute("d", pathData);
  return svg;
}

export function createRecord(fields) {
  return Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, structuredClone(field.default)]));
}

function createItemList(field, items, path, onChange) {
  const noun = field.label.toLowerCase();
  const list = createElement("ol", { className: "entries items" });
  const addButton = createElement("button", { type: "button", className: "button add" }, createIcon("add"), `Add ${noun}`);
  const textNames = Object.keys(field.fields).filter((name) => ["text", "textarea"].includes(field.fields[name].control));
  const getSummary = (item) => textNames.map((name) => item[name]).filter(Boolean).join(" · ") || field.label;
  let openItem = items.length === 1 ? items[0] : null;

  function applyChange(change) {
    change();
    render();
    onChange();
  }

  function insertItem(index, item) {
    applyChange(() => items.splice(index, 0, (openItem = item)));
    list.children[index].querySelector("[type=text], textarea")?.select();
  }

  function createEntry(item, index) {
    const summary = createElement("span", {}, getSummary(item));
    const toggle = createElement("button", { type: "button", className: "open", ariaExpanded: item === openItem }, summary);
    const body = createElement("div", { className: "values", hidden: item !== openItem });
    for (const [name, subfield] of Object.entries(field.fields)) {
      body.append(
        createControl(subfield, item, name, `${path}.${index}.${name}`, (changedPath) => {
          summary.textContent = getSummary(item);
          onChange(changedPath);
        }),
      );
    }
    toggle.onclick = () => {
      openItem = item === openItem ? null : item;
      [...list.children].forEach((entry, position) => {
        entry.querySelector(".values").hidden = items[position] !== openItem;
        entry.querySelector(".open").ariaExpanded = items[position] === openItem;
      });
    };
    const label = `${noun} ${index + 1}`;
    const row = createElement(
      "div",
      { className: "entry" },
      createHandle(label, (from, to) => applyChange(() => moveEntry(items, from, to))),
      toggle,
      createIconButton("content_copy", `Duplicate ${label}`, () => insertItem(index + 1, structuredClone(item)), { disabled: addButton.disabled }),
      createIconButton("delete", `Remove ${label}`, () => {
        applyChange(() => items.splice(index, 1));
        addButton.focus();
      }),
    );
    return createElement("li", { "data-movable": "" }, row, body);
  }

  function render() {
    addButton.disabled = items.length >= field.maxCount;
    addButton.title = addButton.disabled ? `The limit is ${field.maxCount}.` : "";
    list.replaceChildren(...items.map(createEntry));
  }

  addButton.onclick = () => insertItem(items.length, createRecord(field.fields));
  render();
  return [list, addButton];
}

// Expands the list entry that contains `element`, if it is collapsed.
export function revealControl(element) {
  element.closest(".items > li")?.querySelector(".open[aria-expanded=false]")?.click();
}

// Shows each message of `errors` at its path. A field that is being typed in gets no new message until it is left.
export function showErrors(form, errors) {
  for (const element of form.querySelectorAll("[data-path]")) {
    const field = element.parentElement;
    const input = field.querySelector(":scope > :is([type=text], textarea), :scope > .formatted > textarea");
    const message = errors[element.dataset.path] ?? "";
    if (element.textContent === message || (!element.textContent && input === document.activeElement)) continue;
    element.textContent = message;
    if (input) input.ariaInvalid = Boolean(message);
  }
}

// A brand's colours come as codes, which the browser's picker hides.
export function setUpColourControls(form) {
  for (const [picker, code] of [...form.querySelectorAll(".colour")].map((box) => box.children)) {
    picker.addEventListener("input", () => (code.value = picker.value));
    code.addEventListener("input", () => code.value && code.validity.valid && (picker.value = `#${code.value.slice(-6)}`));
  }
}
