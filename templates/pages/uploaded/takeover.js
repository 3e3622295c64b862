{
  // This runs first, so the page's own handlers never get to send a form to their service, or to cancel it.
  const form = "form[data-leadgen-active]";
  const button = `${form} :is(button:not([type=button], [type=reset]), input[type=submit], input[type=image])`;
  addEventListener("submit", (event) => event.target.matches(form) && event.stopImmediatePropagation(), true);
  addEventListener("click", (event) => event.target.closest?.(button) && event.stopImmediatePropagation(), true);
  const enableButtons = () => document.querySelectorAll(`${button}:is(:disabled, .disabled)`).forEach((element) => {
    element.disabled = false;
    element.classList.remove("disabled");
  });
  addEventListener("load", enableButtons);
  addEventListener("input", () => setTimeout(enableButtons), true);
}
