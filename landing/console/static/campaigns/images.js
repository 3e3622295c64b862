// The control that shows a chosen image, and the dialog in which one is chosen from the library or uploaded.
import { createElement, setValue } from "./dom.js";
import { uploadFiles } from "./uploads.js";

const dialog = document.getElementById("image-dialog");
const [search, picker, error, moreButton] = ["[type=search]", "[type=file]", ".problem", "[data-more]"].map((selector) =>
  dialog.querySelector(selector),
);
let targetInput;
let pageNumber;
let requestCount = 0;

function getImageUrl(name) {
  const accent = document.querySelector("[name=accent]").value.slice(1);
  return name.startsWith("assets/") ? `/${name}?accent=${accent}` : `/${name}`;
}

// `box` holds a hidden input with the image's name.
export function setUpImageControl(box) {
  const input = box.querySelector("input");
  const { id, label } = box.dataset;
  const thumbnail = createElement("img", { alt: "", loading: "lazy" });
  const chooseButton = createElement("button", { type: "button", className: "button", id, onclick: () => openDialog(input) });
  const removeButton = createElement("button", { type: "button", className: "button quiet", "aria-label": `Remove ${label.toLowerCase()}` }, "Remove");
  removeButton.onclick = () => {
    setValue(input, "");
    chooseButton.focus();
  };

  function render() {
    thumbnail.hidden = removeButton.hidden = !input.value;
    chooseButton.textContent = input.value ? "Replace" : "Choose an image";
    if (input.value) thumbnail.src = getImageUrl(input.value);
  }

  box.append(thumbnail, chooseButton, removeButton);
  input.addEventListener("input", render);
  render();
}

function openDialog(input) {
  targetInput = input;
  search.value = error.textContent = "";
  dialog.showModal();
  loadPage(1);
}

function chooseImage({ name }) {
  dialog.close();
  setValue(targetInput, name);
}

function createTile(image) {
  const thumbnail = createElement("img", { src: image.thumbnail ?? getImageUrl(image.name), alt: "", loading: "lazy" });
  const properties = { type: "button", ariaPressed: image.name === targetInput.value, onclick: () => chooseImage(image) };
  return createElement("button", properties, thumbnail, createElement("span", {}, image.label));
}

async function loadPage(number) {
  const request = ++requestCount;
  try {
    const response = await fetch(`${dialog.dataset.url}?${new URLSearchParams({ q: search.value, page: number })}`);
    const { images, illustrations, hasNext } = await response.json();
    if (request !== requestCount) return;
    pageNumber = number;
    dialog.querySelector("[data-images]")[number === 1 ? "replaceChildren" : "append"](...images.map(createTile));
    dialog.querySelector("[data-illustrations]").replaceChildren(...illustrations.map(createTile));
    moreButton.hidden = !hasNext;
  } catch {
    error.textContent = "The library could not be loaded. Are you still signed in?";
  }
}

async function addFiles(files) {
  const [input, fileCount] = [targetInput, files.length];
  const images = await uploadFiles(picker, files, error);
  if (fileCount === 1 && images.length && input === targetInput && input.isConnected) chooseImage(images[0]);
  else loadPage(1);
}

search.addEventListener("input", () => loadPage(1));
moreButton.addEventListener("click", () => loadPage(pageNumber + 1));
picker.addEventListener("change", () => addFiles(picker.files));
dialog.addEventListener("dragover", (event) => event.preventDefault());
dialog.addEventListener("drop", (event) => {
  event.preventDefault();
  addFiles(event.dataTransfer.files);
});
document.querySelectorAll(".image-control").forEach(setUpImageControl);
