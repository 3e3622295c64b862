// Adds, moves and removes the rows of the form fields builder. The server reads them in the order that they stand in.
export function builder(part) {
  const rows = part.querySelector(".rows");
  let count = rows.children.length;

  part.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-add], [data-row]");
    if (!button) return;
    const row = button.closest(".row");
    if (!row) add(button.dataset);
    else if (button.dataset.row === "remove") row.remove();
    // The neighbour moves, so that the button keeps the focus.
    else if (button.dataset.row === "up") row.after(row.previousElementSibling ?? "");
    else row.before(row.nextElementSibling ?? "");
    rows.dispatchEvent(new Event("input", { bubbles: true }));
  });

  function add({ add: label, kind = "text" }) {
    rows.insertAdjacentHTML("beforeend", part.querySelector("template").innerHTML.replaceAll("NEW", ++count));
    const input = rows.lastElementChild.querySelector("[type=text]");
    rows.lastElementChild.querySelector("select").value = kind;
    input.value = label;
    input.focus();
  }
}
