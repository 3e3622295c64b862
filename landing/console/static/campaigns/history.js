// Undo and redo, as snapshots of the form's named inputs. The rows of the form builder are not among them.
const MAX_SNAPSHOTS = 200;
const COALESCE_MS = 1000; // Edits of one field that are closer than this are one step.
const UNTRACKED_NAME = /^(fields|change$|seen$|csrf|choice-)/;

export function setUpHistory(form, onRestore) {
  const [undoButton, redoButton] = form.querySelectorAll("[data-history]");
  const names = [...new Set([...form.elements].map(({ name }) => name))].filter((name) => name && !UNTRACKED_NAME.test(name));
  const takeSnapshot = () => names.map((name) => form.elements[name].value);
  const snapshots = [takeSnapshot()];
  let position = 0;
  let lastEdit = {};

  function updateButtons() {
    undoButton.disabled = position === 0;
    redoButton.disabled = position === snapshots.length - 1;
  }

  function recordEdit({ target, detail, timeStamp }) {
    const snapshot = takeSnapshot();
    if (snapshot.every((value, index) => value === snapshots[position][index])) return;
    const key = target.type === "hidden" ? detail : target;
    const isContinued = key && key === lastEdit.key && timeStamp - lastEdit.timeStamp < COALESCE_MS;
    snapshots.splice(isContinued ? position : position + 1, Infinity, snapshot);
    if (snapshots.length > MAX_SNAPSHOTS) snapshots.shift();
    [position, lastEdit] = [snapshots.length - 1, { key, timeStamp }];
    updateButtons();
  }

  function moveBy(step) {
    if (!snapshots[position + step]) return;
    [position, lastEdit] = [position + step, {}];
    const changed = names.filter((name, index) => form.elements[name].value !== snapshots[position][index]);
    // All values are set before any event fires, so that recordEdit sees no new state.
    for (const name of changed) form.elements[name].value = snapshots[position][names.indexOf(name)];
    for (const input of changed.map((name) => form.elements[name])) {
      (input instanceof RadioNodeList ? input[0] : input).dispatchEvent(new Event("input", { bubbles: true }));
    }
    updateButtons();
    onRestore();
  }

  form.addEventListener("input", recordEdit);
  undoButton.onclick = () => moveBy(-1);
  redoButton.onclick = () => moveBy(1);
  addEventListener("keydown", (event) => {
    const step = { z: event.shiftKey ? 1 : -1, y: 1 }[event.key?.toLowerCase()];
    // In a text box the browser's own undo applies.
    if (!step || !(event.ctrlKey || event.metaKey) || event.target.matches("[type=text], [type=search], textarea")) return;
    event.preventDefault();
    moveBy(step);
  });
}
