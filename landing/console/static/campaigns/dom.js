// Creates an element. Keys of `properties` that contain a hyphen, and `role`, are set as attributes.
export function createElement(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...children.filter(Boolean));
  return element;
}

export function createIcon(name) {
  return createElement("span", { className: "material-symbols-outlined", "aria-hidden": "true" }, name);
}

export function createIconButton(icon, label, onclick, properties = {}) {
  const defaults = { type: "button", className: "button quiet", title: label, "aria-label": label, onclick };
  return createElement("button", { ...defaults, ...properties }, createIcon(icon));
}

// Sets an input's value as typing would, so that the preview, the undo history and the draft follow.
export function setValue(input, value) {
  input.value = value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

export function announce(text) {
  const region = document.querySelector("[data-announcer]");
  if (region) region.textContent = text;
}
