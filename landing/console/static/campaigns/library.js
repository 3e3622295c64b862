// The image library's screen.
import { uploadFiles } from "./uploads.js";

const picker = document.querySelector("[data-upload]");
const error = document.querySelector(".campaigns .problem");

picker.addEventListener("change", async () => {
  const images = await uploadFiles(picker, picker.files, error);
  if (!error.textContent) location.assign(location.pathname);
  else if (images.length) error.textContent += " Reload the page to see the other files.";
});
