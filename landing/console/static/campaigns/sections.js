// The sections of one page: their outline, and the form of the one that is open. They are JSON in a hidden input.
import { createControl, createRecord } from "./controls.js";
import { announce, createElement, createIcon, createIconButton } from "./dom.js";
import { createHandle, moveEntry } from "./reorder.js";

const MISSING_TYPE = { title: "Not installed", icon: "error", fields: {} };
const TESTABLE_CONTROLS = ["text", "textarea", "markdown", "image"];
const dialog = document.getElementById("section-dialog");

const generateId = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(16).padStart(8, "0");

// `fixed` describes the page's first section, whose inputs the server renders: {id, title, icon, input}.
// `onOpen(id, shouldScroll)` is called when a section is opened, or with null when the outline is.
export function createSectionEditor(part, { config, fixed, isThankYouPage, alternatives, onOpen }) {
  const input = part.querySelector("[name$=sections]");
  const list = part.querySelector(".entries");
  const views = Object.fromEntries([...part.querySelectorAll("[data-view]")].map((view) => [view.dataset.view, view]));
  const addButton = part.querySelector("[data-add-section]");
  const getType = (section) => config.types[section.type] ?? MISSING_TYPE;
  const findEntry = (id) => list.querySelector(`[data-id="${CSS.escape(id)}"]`);
  let sections;
  let openId = null;
  let status = { errors: config.errors, placeholders: {} };

  // `path` names the edited value, so that the history can merge its keystrokes.
  function writeInput(path) {
    input.value = JSON.stringify(sections);
    input.dispatchEvent(new CustomEvent("input", { bubbles: true, detail: path }));
  }

  function applyChange(change) {
    change();
    sections.sort((first, second) => (first.type === "footer") - (second.type === "footer"));
    writeInput();
    renderOutline();
  }

  function createEntry(section, index) {
    const { title, icon, isUnique } = getType(section);
    const summary = section.heading || section.items?.map((item) => item.name || item.title || item.value || item.label).filter(Boolean).join(", ") || section.text;
    const isMovable = section.type !== "footer";
    const moveSection = (from, to) => {
      applyChange(() => moveEntry(sections, from, to));
      onOpen(section.id);
    };
    const buttons = [
      createIconButton("content_copy", `Duplicate ${title}`, () => insertSection(index + 1, structuredClone(section)), { disabled: isUnique || addButton.disabled }),
      createIconButton(section.hidden ? "visibility_off" : "visibility", `${section.hidden ? "Show" : "Hide"} ${title}`, () => {
        applyChange(() => (section.hidden = !section.hidden));
        findEntry(section.id).querySelector(".actions > :nth-child(2)").focus();
      }),
      createIconButton("delete", `Remove ${title}`, () => {
        applyChange(() => sections.splice(index, 1));
        list.children[Math.min(index + 1, sections.length)].querySelector(".open").focus();
        announce(`${title} is removed. Undo brings it back.`);
      }),
    ];
    const entry = createRow({ id: section.id, title, icon, summary }, isMovable && createHandle(title, moveSection), buttons);
    entry.toggleAttribute("data-movable", isMovable);
    entry.classList.toggle("is-hidden", Boolean(section.hidden));
    return entry;
  }

  function createRow({ id, title, icon, summary }, handle, buttons = []) {
    const text = createElement("span", {}, createElement("b", {}, title), createElement("small", {}, summary));
    const open = createElement("button", { type: "button", className: "open", onclick: () => openSection(id) }, createIcon(icon), text);
    const actions = buttons.length && createElement("div", { className: "actions" }, ...buttons);
    const row = createElement("div", { className: "entry" }, handle || createElement("span", { className: "handle" }), open, createElement("span", { className: "badge" }), actions);
    return createElement("li", { "data-id": id }, row);
  }

  function renderOutline() {
    addButton.disabled = sections.length >= config.maxSections;
    addButton.title = addButton.disabled ? `A page can have ${config.maxSections} sections.` : "";
    list.replaceChildren(createRow({ ...fixed, summary: fixed.input.value }), ...sections.map(createEntry));
    renderBadges();
  }

  function hasError(id) {
    if (id === fixed.id && views.fixed.querySelector(".problem:not(:empty)")) return true;
    return Object.keys(status.errors).some((path) => path.split(".")[0] === id);
  }

  function renderBadges() {
    for (const entry of list.children) {
      const [badge, placeholders] = [entry.querySelector(".badge"), status.placeholders[entry.dataset.id] ?? []];
      const isInvalid = hasError(entry.dataset.id);
      badge.classList.toggle("is-error", isInvalid);
      badge.textContent = isInvalid ? "Error" : placeholders.length ? `${placeholders.length} to fill in` : "";
    }
  }

  function insertSection(index, section) {
    applyChange(() => sections.splice(index, 0, Object.assign(section, { id: generateId() })));
    openSection(section.id);
  }

  function openSection(id, shouldScroll = true) {
    const section = sections.find((candidate) => candidate.id === id);
    const viewName = section ? "section" : id === fixed.id ? "fixed" : "outline";
    const hadFocus = part.contains(document.activeElement) || document.activeElement === document.body;
    const previousId = openId;
    openId = viewName === "outline" ? null : id;
    for (const [name, view] of Object.entries(views)) view.hidden = name !== viewName;
    const { title, fields } = section ? getType(section) : { fields: {} };
    const controls = Object.entries(fields).map(([name, field]) => {
      const control = createControl(field, section, name, `${id}.${name}`, writeInput);
      const isTestable = alternatives && TESTABLE_CONTROLS.includes(field.control);
      return isTestable ? alternatives.wrapControl(control, `${id}.${name}`, field, () => section[name] ?? "") : control;
    });
    if (alternatives && controls.length) controls.push(alternatives.createSectionBox(section, fields, controls));
    const error = section ? [createElement("p", { className: "problem", role: "alert", "data-path": id })] : [];
    views.section.querySelector("h3").textContent = title ?? "";
    views.section.querySelector(".values").replaceChildren(...error, ...controls);
    if (!openId) renderOutline();
    if (openId !== previousId && hadFocus) {
      (openId ? views[viewName].querySelector("[data-back]") : findEntry(previousId)?.querySelector(".open"))?.focus();
    }
    onOpen(openId, shouldScroll);
    return views[viewName];
  }

  function showTypeDialog() {
    const tiles = Object.entries(config.types).filter(([, type]) => type.allowsThanks || !isThankYouPage);
    dialog.querySelector(".type-grid").replaceChildren(...tiles.map(createTypeTile));
    dialog.showModal();
  }

  function createTypeTile([name, type]) {
    const isTaken = type.isUnique && sections.some((section) => section.type === name && !section.hidden);
    const onclick = () => {
      dialog.close();
      const links = name === "footer" ? { items: structuredClone(config.footerLinks) } : {};
      insertSection(sections.length, { type: name, ...createRecord(type.fields), ...links });
    };
    const text = createElement("span", {}, createElement("b", {}, type.title), createElement("small", {}, isTaken ? "The page has one already." : type.description));
    return createElement("button", { type: "button", disabled: isTaken, onclick }, createIcon(type.icon), text);
  }

  function readInput() {
    sections = JSON.parse(input.value || "[]");
    renderOutline();
  }

  addButton.onclick = showTypeDialog;
  part.querySelectorAll("[data-back]").forEach((button) => (button.onclick = () => openSection(null)));
  readInput();

  return {
    part,
    openSection,
    hasSection: (id) => sections.some((section) => section.id === id),
    findInvalidId: () => [fixed, ...sections].find(({ id }) => hasError(id))?.id,
    reload() {
      readInput();
      if (openId) openSection(openId, false);
    },
    setFooterLinks(links) {
      applyChange(() => sections.filter(({ type }) => type === "footer").forEach((footer) => (footer.items = structuredClone(links))));
      this.reload();
    },
    showStatus(result) {
      status = result;
      renderBadges();
    },
  };
}
