// The brand screen.
import { createControl, revealControl, setUpColourControls, showErrors } from "./controls.js";
import { setValue } from "./dom.js";
import { createPreview } from "./preview.js";
import { uploadFiles } from "./uploads.js";

const form = document.getElementById("editor");
const config = JSON.parse(document.getElementById("editor-config").textContent);
const linksInput = form.elements.footer_links;
const record = { links: JSON.parse(linksInput.value || "[]") };
const links = createControl(config.footerLinks, record, "links", "footer_links", () => setValue(linksInput, JSON.stringify(record.links)));
let errors = config.errors;

linksInput.after(links);
showErrors(links, errors);
links.querySelectorAll(".problem:not(:empty)").forEach(revealControl);
form.querySelector(".problem:not(:empty)")?.scrollIntoView({ block: "center" });
links.addEventListener("focusout", () => setTimeout(() => showErrors(links, errors)));
setUpColourControls(form);
createPreview(form, { onRender: (result) => showErrors(links, (errors = result.errors)) }).showPage("landing");

const fontPicker = form.querySelector("[data-upload]");
fontPicker.addEventListener("change", async () => {
  const selects = [form.elements.heading_font, form.elements.body_font];
  for (const { name, label } of await uploadFiles(fontPicker, fontPicker.files, fontPicker.closest(".field").querySelector(".problem"))) {
    for (const select of selects) {
      // A family's name lists its files, so it changes with each upload.
      const option = [...select.options].find(({ text, value }) => text === label && value.startsWith("assets/"));
      if (option) option.value = name;
      else select.add(new Option(label, name), 1);
      setValue(select, select.value || name);
    }
  }
});
