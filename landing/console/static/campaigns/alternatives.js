// "Test alternatives": the options of each element, and the choice of the combination that the preview shows.
// They are JSON in a hidden input, in the format of landing/campaigns/combinations.py.
import { createControl } from "./controls.js";
import { createElement, createIcon, createIconButton } from "./dom.js";

const KEYS = [..."abcdefghijklmnopqrstuvwxyz"];

export function createAlternatives(form, { lockedKeys, columnControls }, { onShow, onRender }) {
  const input = form.elements.tested_elements;
  const picker = form.querySelector(".combination");
  const renderers = new Map(); // by element id
  const shownKeys = {}; // the option that the preview shows, by element id
  let elements = JSON.parse(input.value || "[]");
  let formFields = [];

  function writeInput(path) {
    input.value = JSON.stringify(elements);
    input.dispatchEvent(new CustomEvent("input", { bubbles: true, detail: path }));
  }

  function showOption(id, key) {
    if (shownKeys[id] === key || !elements.some((element) => element.id === id)) return;
    shownKeys[id] = key;
    onShow();
  }

  // `target` is {id, label, getInitialValue(), createEditor(option, path)}. Returns the box that lists its options.
  function createBox(target, buttonText) {
    const { id, label } = target;
    const box = createElement("div", { className: "alternatives", "data-element": id });
    const findElement = () => elements.find((element) => element.id === id);
    const findUnusedKey = () => KEYS.find((key) => ![...(lockedKeys[id] ?? ["a"]), ...(findElement()?.options ?? []).map((option) => option.key)].includes(key));

    function applyChange(change, focusSelector) {
      change();
      writeInput();
      render();
      onRender();
      (box.querySelector(focusSelector) ?? box.querySelector("button")).focus();
    }

    function addOption() {
      const key = findUnusedKey();
      const firstControl = `[data-option=${key}] > :last-child :is([type=text], [type=checkbox], textarea, .image-control button)`;
      applyChange(() => {
        if (!findElement()) elements.push({ id, options: [{ key: "a", paused: false }] });
        findElement().options.push({ key, paused: false, value: target.getInitialValue() });
      }, firstControl);
      document.activeElement.select?.();
    }

    function removeOption(option) {
      const element = findElement();
      applyChange(() => {
        element.options = element.options.filter((other) => other !== option);
        if (element.options.length === 1) elements = elements.filter((other) => other !== element);
      }, ".add");
    }

    function createOption(option) {
      const name = `option ${option.key.toUpperCase()}`;
      const isRemovable = option.key !== "a" && !lockedKeys[id]?.includes(option.key);
      const togglePause = () => applyChange(() => (option.paused = !option.paused), `[data-option=${option.key}] button`);
      const header = createElement(
        "div",
        { className: "option-header" },
        createElement("b", {}, option.key.toUpperCase()),
        createElement("span", {}, [option.key === "a" && "As above", option.paused && "Paused"].filter(Boolean).join(" · ")),
        createIconButton(option.paused ? "play_arrow" : "pause", `${option.paused ? "Resume" : "Pause"} ${name}`, togglePause),
        isRemovable && createIconButton("delete", `Remove ${name}`, () => removeOption(option)),
      );
      const editor = option.key !== "a" && target.createEditor(option, `${id}.${option.key}`);
      const row = createElement("div", { className: option.paused ? "is-paused" : "", "data-option": option.key }, header, editor);
      for (const type of ["focusin", "click"]) row.addEventListener(type, () => showOption(id, option.key));
      return row;
    }

    function render() {
      const element = findElement();
      box.classList.toggle("is-active", Boolean(element));
      if (!element) {
        const properties = { type: "button", className: buttonText ? "button add" : "test", title: "Test alternatives", onclick: addOption };
        if (!buttonText) properties.ariaLabel = `Test alternatives of: ${label}`;
        return box.replaceChildren(createElement("button", properties, createIcon("science"), buttonText ?? "Test"));
      }
      box.replaceChildren(
        ...element.options.map(createOption),
        createElement("p", { className: "problem", role: "alert", "data-path": id }),
        createElement("button", { type: "button", className: "button quiet add", disabled: !findUnusedKey(), onclick: addOption }, createIcon("add"), "Add an alternative"),
      );
    }

    renderers.set(id, render);
    render();
    return box;
  }

  // Returns `control`, which edits the page's own value of `field`, in a wrapper with that field's alternatives.
  function wrapControl(control, id, field, getInitialValue) {
    const createEditor = (option, path) => createControl({ ...field, help: "", label: `${field.label} ${option.key.toUpperCase()}` }, option, "value", path, writeInput);
    const wrapper = createElement("div", { className: "testable" });
    control.replaceWith(wrapper);
    wrapper.append(control, createBox({ id, label: field.label, getInitialValue, createEditor }));
    control.addEventListener("focusin", () => showOption(id, "a"));
    return wrapper;
  }

  function createCheckbox(label, isChecked, onChange) {
    const checkbox = createElement("input", { type: "checkbox", checked: isChecked });
    checkbox.addEventListener("input", (event) => {
      event.stopPropagation();
      onChange(checkbox.checked);
      writeInput();
    });
    return createElement("label", {}, checkbox, label);
  }

  function createCheckboxField(path, ...checkboxes) {
    return createElement("div", { className: "field checkboxes" }, ...checkboxes, createElement("p", { className: "problem", role: "alert", "data-path": path }));
  }

  // `originalControls` edit the page's own version of the section.
  function createSectionBox(section, fields, originalControls) {
    for (const control of originalControls) control.addEventListener("focusin", () => showOption(`${section.id}.section`, "a"));
    const createEditor = (option, path) => {
      const controls = Object.entries(fields).map(([name, field]) => createControl(field, option.value, name, `${path}.${name}`, writeInput));
      const values = createElement("div", { className: "values", hidden: Boolean(option.value.hidden) }, ...controls);
      const checkbox = createCheckbox("Hide the section", Boolean(option.value.hidden), (isHidden) => (option.value.hidden = values.hidden = isHidden));
      return createElement("div", { className: "values" }, createCheckboxField(path, checkbox), values);
    };
    const getInitialValue = () => ({ ...structuredClone(section), hidden: !section.hidden });
    return createBox({ id: `${section.id}.section`, getInitialValue, createEditor }, "Test alternatives of the whole section");
  }

  function createFormEditor(option, path) {
    const toggleField = (name, isAsked) => (option.value = isAsked ? option.value.filter((other) => other !== name) : [...option.value, name]);
    const checkboxes = formFields.map(([name, label]) => createCheckbox(label, !option.value.includes(name), (isAsked) => toggleField(name, isAsked)));
    return createCheckboxField(path, createElement("p", { className: "hint" }, "Asks for the email address, and for:"), ...checkboxes);
  }

  // `serverElements` are tuples: [id, label, [[key, label, isPaused]]].
  function renderPicker(serverElements, shown) {
    const signature = JSON.stringify(serverElements);
    picker.hidden = !serverElements.length;
    if (picker.dataset.signature !== signature) {
      picker.dataset.signature = signature;
      const count = serverElements.reduce((product, [, , options]) => product * options.filter(([, , isPaused]) => !isPaused).length, 1);
      const groups = serverElements.map(([id, label, options]) => {
        const buttons = options.map(([key, title, isPaused]) => {
          const properties = { type: "button", title, className: isPaused ? "is-paused" : "", "data-id": id, value: key, onclick: () => showOption(id, key) };
          return createElement("button", properties, key.toUpperCase());
        });
        return createElement("div", { role: "group", ariaLabel: label }, label, createElement("div", { className: "segments" }, ...buttons));
      });
      picker.replaceChildren(createElement("b", {}, `${count} combination${count === 1 ? "" : "s"}`), ...groups);
    }
    for (const button of picker.querySelectorAll("button")) button.ariaPressed = shown[button.dataset.id] === button.value;
  }

  for (const [id, control] of Object.entries(columnControls)) {
    const original = form.elements[id.split(".")[1]];
    const box = original.closest(".field");
    wrapControl(box, id, { control, label: box.querySelector("label").textContent }, () => original.value);
  }
  const formTarget = { id: "form.fields", getInitialValue: () => formFields.map(([name]) => name), createEditor: createFormEditor };
  form.querySelector("[data-form-alternatives]").replaceWith(createBox(formTarget, "Test a shorter form"));

  return {
    wrapControl,
    createSectionBox,
    // Returns the control of the alternative that the preview shows in place of the input `original`, if there is one.
    findShownControl(original) {
      const box = original.closest(".testable")?.querySelector(".alternatives");
      return box?.querySelector(`[data-option=${shownKeys[box.dataset.element] ?? "a"}] .field :is([type=text], textarea, .image-control button)`);
    },
    listPreviewParameters: () => Object.entries(shownKeys).map(([id, key]) => [`show:${id}`, key]),
    reload() {
      elements = JSON.parse(input.value || "[]");
      renderers.forEach((render) => render());
    },
    showStatus(result) {
      for (const [id, key] of Object.entries(result.shown)) shownKeys[id] ??= key;
      renderPicker(result.elements, result.shown);
      if (JSON.stringify(result.fields) === JSON.stringify(formFields)) return;
      formFields = result.fields;
      renderers.get("form.fields")();
    },
  };
}
