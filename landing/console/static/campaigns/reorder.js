// Reordering of a list by dragging an entry's handle, or with the arrow keys on it.
import { announce, createIconButton } from "./dom.js";

const SCROLL_MARGIN = 90; // pixels from the window's edge within which a drag scrolls

// `onMove(from, to)` must render the list again. Entries that can move have a handle and the attribute `data-movable`.
export function createHandle(label, onMove) {
  const handle = createIconButton("drag_indicator", `Move ${label}`, null, { title: "Drag, or press the arrow keys" });
  handle.classList.add("handle");
  const listEntries = (list) => [...list.querySelectorAll(":scope > [data-movable]")];

  function commit(list, from, to) {
    onMove(from, to);
    listEntries(list)[to].querySelector(".handle").focus();
    announce(`${label} is now at position ${to + 1} of ${listEntries(list).length}.`);
  }

  handle.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const entry = handle.closest("li");
    const entries = listEntries(entry.parentElement);
    const index = entries.indexOf(entry);
    if (entries[index + step]) commit(entry.parentElement, index, index + step);
  });

  handle.addEventListener("pointerdown", (start) => {
    if (start.button !== 0) return;
    const entry = handle.closest("li");
    const list = entry.parentElement;
    const from = listEntries(list).indexOf(entry);
    const drag = new AbortController();
    const listen = (type, listener) => handle.addEventListener(type, listener, { signal: drag.signal });
    handle.setPointerCapture(start.pointerId);
    entry.classList.add("dragging");
    // The other entries move, because moving this one would release the pointer capture.
    listen("pointermove", ({ clientY }) => {
      if (clientY < SCROLL_MARGIN) scrollBy(0, -12);
      else if (clientY > innerHeight - SCROLL_MARGIN) scrollBy(0, 12);
      const entries = listEntries(list);
      const isAbovePointer = (other) => other.getBoundingClientRect().top + other.offsetHeight / 2 < clientY;
      const index = entries.indexOf(entry);
      const [rising, sinking] = [entries.slice(index + 1).filter(isAbovePointer), entries.slice(0, index).filter((other) => !isAbovePointer(other))];
      entry.before(...rising);
      entry.after(...sinking);
    });
    listen("lostpointercapture", () => {
      drag.abort();
      entry.classList.remove("dragging");
      const to = listEntries(list).indexOf(entry);
      if (to !== from) commit(list, from, to);
    });
  });
  return handle;
}

export function moveEntry(array, from, to) {
  array.splice(to, 0, ...array.splice(from, 1));
}
