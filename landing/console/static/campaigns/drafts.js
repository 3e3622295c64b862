// Keeps unsaved edits in localStorage, so that they survive a closed tab or a crash. A save deletes the draft.
import { createElement } from "./dom.js";

const SAVE_DELAY_MS = 300;

export function deleteDraft(key) {
  localStorage.removeItem(`leadgen-draft-${key}`);
}

export function setUpDraft(form, { draftKey, isBound }) {
  const storageKey = `leadgen-draft-${draftKey}`;
  const banner = form.querySelector("[data-draft]");
  const draft = JSON.parse(localStorage.getItem(storageKey));
  let timer;

  function saveDraft() {
    timer = clearTimeout(timer);
    const entries = [...new FormData(form)].filter(([name]) => name !== "csrfmiddlewaretoken");
    localStorage.setItem(storageKey, JSON.stringify({ entries, savedAt: Date.now() }));
  }

  form.addEventListener("input", () => (timer ??= setTimeout(saveDraft, SAVE_DELAY_MS)));
  addEventListener("pagehide", () => timer && saveDraft());
  if (!draft || isBound) return;

  const savedAt = new Date(draft.savedAt).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  banner.querySelector("p").textContent = `This browser has edits from ${savedAt} that were not saved.`;
  banner.hidden = false;
  banner.querySelector("[data-discard]").onclick = () => {
    deleteDraft(draftKey);
    banner.hidden = true;
  };
  // The server redisplays the posted values, as it does after an error.
  banner.querySelector("[data-restore]").onclick = () => {
    const entries = [...draft.entries, ["csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value], ["restore", ""]];
    const inputs = entries.map(([name, value]) => createElement("input", { type: "hidden", name, value }));
    form.dataset.guard = "";
    HTMLFormElement.prototype.submit.call(document.body.appendChild(createElement("form", { method: "post" }, ...inputs)));
  };
}
