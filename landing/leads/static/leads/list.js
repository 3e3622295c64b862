// Keeps the list's tick boxes in step: the rows, the whole page, and all that match.
const review = document.getElementById("review");

review?.addEventListener("change", ({ target }) => {
  const rows = [...review.querySelectorAll("[name=lead]")];
  const all = review.elements.all_up_to;
  if (target.name !== "lead") rows.forEach((row) => (row.checked = target.checked));
  const wholePage = rows.every((row) => row.checked);
  document.getElementById("whole-page").checked = wholePage;
  if (all && !wholePage) all.checked = false;
});

for (const select of document.querySelectorAll(".lead-filters select")) {
  select.addEventListener("change", () => select.form.requestSubmit());
}
