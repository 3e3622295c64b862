// File inputs: those that are posted with their form, and those that upload at once.
const BUSY_RETRY_MS = 1500;
const MAX_BUSY_RETRIES = 40;

// Uploads the files one at a time to the URL in `input.dataset.upload`. Returns the results, and shows any errors.
export async function uploadFiles(input, files, errorElement) {
  const results = [];
  const errors = [];
  input.parentElement.ariaBusy = true;
  errorElement.textContent = "";
  for (const file of [...files]) {
    const result = await uploadFile(input.dataset.upload, file).catch(() => ({ error: "The upload failed. Please try again." }));
    if (result.error) errors.push(`${file.name}: ${result.error}`);
    else results.push(result);
  }
  input.parentElement.ariaBusy = false;
  input.value = "";
  errorElement.textContent = errors.join(" ");
  return results;
}

async function uploadFile(url, file) {
  const body = new FormData();
  body.set("csrfmiddlewaretoken", document.querySelector("[name=csrfmiddlewaretoken]").value);
  body.set("file", file);
  for (let attempt = 0; ; attempt++) {
    const response = await fetch(url, { method: "POST", body });
    if (response.status !== 429 || attempt === MAX_BUSY_RETRIES) return response.json();
    await new Promise((resolve) => setTimeout(resolve, BUSY_RETRY_MS));
  }
}

for (const box of document.querySelectorAll(".campaigns .upload")) {
  const selectors = ["[type=file]", "[type=hidden]", "img", ".filename", "button"];
  const [picker, token, thumbnail, filename, removeButton] = selectors.map((selector) => box.querySelector(selector));
  const error = box.parentElement.querySelector(".problem");

  function showFile(name) {
    thumbnail.hidden = true;
    filename.textContent = name;
    removeButton.hidden = !name;
    error.textContent = "";
    token.dispatchEvent(new Event("input", { bubbles: true }));
  }

  picker.addEventListener("change", () => {
    const [file] = picker.files;
    if (file?.size > picker.dataset.limit) {
      picker.value = "";
      error.textContent = picker.dataset.tooLarge;
    } else if (file) showFile(file.name);
  });

  removeButton.addEventListener("click", () => {
    picker.value = token.value = "";
    showFile("");
  });
}
