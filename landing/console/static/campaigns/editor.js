// The variant editor: connects its tabs, the two pages' sections, the preview, the undo history and the draft.
import { createAlternatives } from "./alternatives.js";
import { builder } from "./builder.js";
import { revealControl, setUpColourControls, showErrors } from "./controls.js";
import { setValue } from "./dom.js";
import { setUpDraft } from "./drafts.js";
import { addFormattingToolbar } from "./formatting.js";
import { setUpHistory } from "./history.js";
import { createPreview } from "./preview.js";
import { createSectionEditor } from "./sections.js";

const form = document.getElementById("editor");
const config = JSON.parse(document.getElementById("editor-config").textContent);
const tabs = [...form.querySelectorAll("[role=tab]")];
const getPart = (tab) => document.getElementById(tab.getAttribute("aria-controls"));

// The input that a click in the preview leads to, by selector. The first match counts.
const FORM_TARGETS = { "form h2": "form_heading", "form .button, .to-form": "button", form: "fields" };
const FIXED_TARGETS = {
  landing: { h1: "headline", ".eyebrow": "eyebrow", ".lede": "subheadline", ".text": "text", header: "logo", img: "image", main: "headline" },
  thanks: { h1: "thanks_headline", header: "logo", main: "thanks_text" },
};

// The server has rendered the errors of its own inputs; `config.errors` has those of the sections.
const renderedErrors = [...form.querySelectorAll("[data-path]")].map(({ dataset, textContent }) => [dataset.path, textContent]);
let errors = { ...Object.fromEntries(renderedErrors), ...config.errors };

const preview = createPreview(form, {
  onClick: editClickedElement,
  listParameters: () => alternatives.listPreviewParameters(),
  onRender(result) {
    alternatives.showStatus(result);
    showErrors(form, (errors = result.errors));
    Object.values(editors).forEach((editor) => editor.showStatus(result));
  },
});
const alternatives = createAlternatives(form, config, { onShow: preview.update, onRender: () => showErrors(form, errors) });
const editors = {
  landing: createSectionEditor(document.getElementById("page-part"), {
    config,
    fixed: { id: "hero", title: "Hero", icon: "web", input: form.elements.headline },
    alternatives,
    onOpen: selectSection,
  }),
  thanks: createSectionEditor(document.getElementById("thanks-part"), {
    config,
    fixed: { id: "thanks", title: "Message", icon: "check_circle", input: form.elements.thanks_headline },
    isThankYouPage: true,
    onOpen: selectSection,
  }),
};

function selectSection(id, shouldScroll = true) {
  showErrors(form, errors);
  preview.select(["hero", "thanks"].includes(id) ? "header, main" : `#section-${CSS.escape(id)}`, Boolean(id) && shouldScroll);
}

function openPart(part) {
  for (const tab of tabs) {
    tab.ariaSelected = getPart(tab) === part;
    getPart(tab).hidden = getPart(tab) !== part;
  }
  preview.showPage(part === editors.thanks.part ? "thanks" : "landing");
  if (part.id === "form-part") preview.select("#form");
}

// Opens the tab and the view that contain `element`, an input that the server rendered.
function revealInput(element) {
  const part = element.closest("[role=tabpanel]");
  const page = Object.keys(editors).find((name) => editors[name].part === part);
  if (part) openPart(part);
  editors[page]?.openSection(element.closest("[data-view=fixed]") ? { landing: "hero", thanks: "thanks" }[page] : null, false);
}

function editClickedElement(clicked, page) {
  const findTarget = (targets) => Object.entries(targets).find(([selector]) => clicked.closest(selector))?.[1];
  const sectionId = clicked.closest(".section")?.id.replace("section-", "");
  const name = findTarget(FORM_TARGETS) ?? (sectionId ? null : findTarget(FIXED_TARGETS[page]));
  if (name) {
    const original = name === "fields" ? form.querySelector(".row [type=text]") : document.getElementById(`id_${name}`);
    const input = alternatives.findShownControl(original) ?? original;
    revealInput(input);
    input.focus();
  } else if (sectionId) {
    const editor = Object.values(editors).find((candidate) => candidate.hasSection(sectionId));
    openPart(editor.part);
    focusMatchingControl(editor.openSection(sectionId, false), clicked);
  }
}

// Sections mark nothing up for the editor: the control is the one whose value has the clicked text or image.
function focusMatchingControl(view, clicked) {
  const normalize = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");
  const text = normalize(clicked.matches("img") ? clicked.getAttribute("src").split("?")[0] : clicked.textContent);
  const item = clicked.closest(".inner > * > :is(li, details)");
  const itemEntry = item && view.querySelector(".items")?.children[[...item.parentElement.children].indexOf(item)];
  const inputs = [itemEntry, view].flatMap((scope) => [...(scope?.querySelectorAll("[type=text], [type=hidden], textarea") ?? [])]);
  const match = text && (inputs.find(({ value }) => normalize(value) === text) ?? inputs.find(({ value }) => normalize(value).includes(text)));
  const input = match || (itemEntry && inputs[0]);
  if (!input) return;
  revealControl(input);
  (input.type === "hidden" ? input.parentElement.querySelector("button") : input).focus();
}

function revealFirstError() {
  showErrors(form, errors);
  const rendered = form.querySelector("[role=tabpanel] .problem:not(:empty)");
  const editor = Object.values(editors).find((candidate) => candidate.findInvalidId());
  if (rendered) return revealInput(rendered);
  openPart((editor ?? editors.landing).part);
  editor?.openSection(editor.findInvalidId()).querySelectorAll(".problem:not(:empty)").forEach(revealControl);
}

builder(document.getElementById("form-part"));
form.querySelectorAll(".formatted:not(:has(.buttons))").forEach(addFormattingToolbar);
setUpColourControls(form);
setUpHistory(form, () => [alternatives, ...Object.values(editors)].forEach((editor) => editor.reload()));
setUpDraft(form, config);
tabs.forEach((tab) => tab.addEventListener("click", () => openPart(getPart(tab))));
revealFirstError();

form.querySelector("[data-apply-brand]")?.addEventListener("click", () => {
  for (const [name, value] of Object.entries(config.brand)) form.elements[name].value = value;
  for (const [name, value] of Object.entries(config.brand)) setValue(form.elements[name], value);
  if (config.footerLinks.length) editors.landing.setFooterLinks(config.footerLinks);
});

// The background swatches show the page's own colours.
function updateSwatches() {
  for (const name of ["accent", "background"]) form.style.setProperty(`--page-${name}`, form.elements[name].value);
}
updateSwatches();
form.addEventListener("input", updateSwatches);
form.addEventListener("focusout", () => setTimeout(() => showErrors(form, errors)));

// The browser can point at a missing value only if its input is visible.
form.addEventListener(
  "invalid",
  () => {
    const input = form.querySelector("[role=tabpanel] :is(input, select, textarea):invalid");
    if (input) revealInput(input);
  },
  true,
);

// Enter in a one-line input would save and leave the editor.
form.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault());

// Once the page itself has changed, saving needs an answer to "small fix or new idea?".
form.addEventListener("input", ({ target }) => {
  const answer = form.querySelector("[name=change]");
  if (answer && target.name !== "name") answer.required = true;
});
