// The live preview. The server renders the form's content, and the frame's document is patched to match it, so that
// nothing flickers and the scroll position stays. Scripts from DOMParser never run.
const MIN_INTERVAL_MS = 50; // between the end of one request and the start of the next

const FRAME_STYLE = `
  html { scroll-behavior: auto !important; scrollbar-width: thin }
  .section { cursor: pointer; outline-offset: -3px }
  .section:hover { outline: 2px dashed #6366f1 }`;

export function createPreview(form, { onClick = () => {}, onRender, listParameters = () => [] }) {
  const stage = form.querySelector(".stage");
  const frame = stage.querySelector("iframe");
  const errorElement = form.querySelector("[data-preview-error]");
  const widthButtons = form.querySelectorAll("[data-width]");
  let page;
  let isStale = false;
  let isUpdating = false;
  let pendingSelector;
  let styleSheet;

  function fitFrame() {
    const { width } = form.querySelector("[data-width][aria-pressed=true]").dataset;
    stage.style.setProperty("--width", width);
    stage.style.setProperty("--scale", stage.clientWidth / width);
  }

  const frameReady = new Promise((resolve) => {
    const isLoaded = frame.contentDocument.URL === "about:srcdoc" && frame.contentDocument.readyState === "complete";
    if (isLoaded) resolve();
    else frame.addEventListener("load", resolve, { once: true });
  }).then(() => {
    styleSheet = new frame.contentWindow.CSSStyleSheet();
    styleSheet.replaceSync(FRAME_STYLE);
    frame.contentDocument.adoptedStyleSheets = [styleSheet];
    frame.contentDocument.addEventListener("submit", (event) => event.preventDefault());
    frame.contentDocument.addEventListener("click", (event) => {
      if (!event.target.closest("summary")) event.preventDefault();
      onClick(event.target, page);
    });
  });

  // One request is in flight at a time; edits made meanwhile are sent together in the next.
  async function update() {
    isStale = true;
    if (isUpdating) return;
    isUpdating = true;
    while (isStale) {
      await new Promise((resolve) => setTimeout(resolve)); // Let the current event's other listeners finish.
      isStale = false;
      try {
        const body = new URLSearchParams([...new FormData(form), ["preview", page], ...listParameters()].filter(([, value]) => typeof value === "string"));
        const result = await (await fetch(location.href, { method: "POST", body, redirect: "error" })).json();
        await frameReady;
        patchNode(frame.contentDocument.documentElement, new DOMParser().parseFromString(result.html, "text/html").documentElement);
        errorElement.textContent = "";
        onRender(result);
        if (!isStale) scrollToPending();
      } catch {
        errorElement.textContent = "The preview is out of date: you are offline or signed out. Your edits are kept.";
      }
      await new Promise((resolve) => setTimeout(resolve, MIN_INTERVAL_MS));
    }
    isUpdating = false;
    scrollToPending();
  }

  // Unlike scrollIntoView, this leaves the admin's own window where it is.
  function scrollToPending() {
    const element = pendingSelector && frame.contentDocument.querySelector(pendingSelector);
    if (!element) return;
    pendingSelector = null;
    const { top, height } = element.getBoundingClientRect();
    const { innerHeight } = frame.contentWindow;
    if (top < 0 || top + height > innerHeight) frame.contentWindow.scrollBy({ top: top - Math.max((innerHeight - height) / 2, 0), behavior: "smooth" });
  }

  for (const button of widthButtons) {
    button.addEventListener("click", () => {
      widthButtons.forEach((other) => (other.ariaPressed = other === button));
      fitFrame();
    });
  }
  if (matchMedia("(max-width: 40rem)").matches) form.querySelector("[data-width='390']").click();
  form.addEventListener("input", update);
  new ResizeObserver(fitFrame).observe(stage);

  return {
    update,
    showPage(name) {
      if (name === page) return;
      page = name;
      frame.contentWindow.scrollTo(0, 0);
      update();
    },
    // Outlines the section that `selector` matches, if it is one. With `shouldScroll` it also scrolls there.
    select(selector, shouldScroll = true) {
      styleSheet?.replaceSync(`${FRAME_STYLE} .section:is(${selector}), .section:is(${selector}):hover { outline: 3px solid #6366f1 }`);
      pendingSelector = shouldScroll ? selector : null;
      if (!isUpdating) scrollToPending();
    },
  };
}

function patchNode(current, next) {
  if (current.isEqualNode(next)) return;
  if (current.nodeName !== next.nodeName) return current.replaceWith(next);
  if (current.nodeType !== Node.ELEMENT_NODE) return void (current.nodeValue = next.nodeValue);
  const isPatched = (name) => name !== "open"; // An answer that was expanded stays expanded.
  for (const name of current.getAttributeNames().filter(isPatched)) if (!next.hasAttribute(name)) current.removeAttribute(name);
  for (const { name, value } of next.attributes) if (isPatched(name) && current.getAttribute(name) !== value) current.setAttribute(name, value);
  const [currentChildren, nextChildren] = [[...current.childNodes], [...next.childNodes]];
  nextChildren.forEach((child, index) => (currentChildren[index] ? patchNode(currentChildren[index], child) : current.append(child)));
  currentChildren.slice(nextChildren.length).forEach((child) => child.remove());
}
