// The small behaviours that all campaign screens share.
import { deleteDraft } from "./drafts.js";
import "./uploads.js";

const savedDraftKey = new URLSearchParams(location.search).get("saved");
if (savedDraftKey) {
  deleteDraft(savedDraftKey);
  history.replaceState(null, "", location.pathname);
}

const findAll = (selector) => document.querySelectorAll(`.campaigns ${selector}`);

const thumbnails = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) target.style.setProperty("--scale", contentRect.width / 1280);
});
findAll(".thumbnail").forEach((thumbnail) => thumbnails.observe(thumbnail));

// On a phone, the open tab may be beyond the edge.
for (const tab of findAll(".tabs [aria-current]")) tab.parentElement.scrollLeft = tab.offsetLeft - tab.parentElement.offsetLeft - 80;

addEventListener("keydown", ({ key }) => key === "Escape" && findAll(".menu[open]").forEach((menu) => (menu.open = false)));
document.addEventListener("click", (event) => {
  for (const menu of findAll(".menu[open]")) menu.open = menu.contains(event.target);
  const question = event.target.closest(".campaigns [data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

for (const button of findAll("[data-copy]")) {
  button.hidden = !navigator.clipboard; // Browsers offer it only over HTTPS and on localhost.
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  });
}

// A double click must not make two campaigns or two clones.
for (const form of findAll("form[method=post]")) {
  let sentAt = -Infinity;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < 1000) event.preventDefault();
    else if (!event.defaultPrevented) sentAt = event.timeStamp;
  });
}

for (const form of findAll("[data-guard]")) {
  form.addEventListener("input", () => (form.dataset.guard = "unsaved"));
  form.addEventListener("submit", (event) => event.defaultPrevented || (form.dataset.guard = ""));
  addEventListener("beforeunload", (event) => form.dataset.guard && event.preventDefault());
}

for (const select of findAll("[data-local-zone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...select.options].some((option) => option.value === zone)) select.value = zone;
}

// Only a hint: the server makes the address, and numbers it if it is taken.
for (const address of findAll("[data-from]")) {
  document.getElementById(address.dataset.from).addEventListener("input", ({ target }) => {
    const words = target.value.normalize("NFKD").toLowerCase().replaceAll("ß", "ss").replace(/[^\w\s-]/g, "");
    address.placeholder = words.trim().replace(/[\s-]+/g, "-").slice(0, 50);
  });
}

for (const select of findAll("[name=learner]")) {
  const showParameters = () => findAll("[data-learner]").forEach((input) => (input.closest(".field").hidden = input.dataset.learner !== select.value));
  select.addEventListener("change", showParameters);
  showParameters();
}
