// Refreshes the page's figures. It patches only the changed nodes, which preserves scroll, focus, hover and previews.
const INTERVAL_SECONDS = 5;
const TIMEOUT_SECONDS = 30;

function patchAttributes(element, updated) {
  for (const { name } of [...element.attributes]) {
    if (!updated.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const { name, value } of updated.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

// Children are paired by position, so a part that comes and goes needs a wrapper that is always there.
function patchChildren(parent, updatedParent) {
  const nodes = [...parent.childNodes];
  const updatedNodes = [...updatedParent.childNodes];
  updatedNodes.forEach((updated, index) => {
    const node = nodes[index];
    if (!node) parent.append(updated);
    else if (node.nodeName !== updated.nodeName) node.replaceWith(updated);
    else if (node.isEqualNode(updated)) return;
    else if (node.nodeType !== Node.ELEMENT_NODE) node.nodeValue = updated.nodeValue;
    else {
      patchAttributes(node, updated);
      patchChildren(node, updated);
    }
  });
  nodes.slice(updatedNodes.length).forEach((node) => node.remove());
}

async function refreshPage() {
  const options = { headers: { "X-Refresh": "1" }, signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000) };
  const response = await fetch(location.href, options);
  if (response.redirected || [403, 404].includes(response.status)) return location.reload(); // signed out, or gone
  if (!response.ok) throw new Error(response.statusText);
  const updated = document.createElement("template");
  updated.innerHTML = await response.text();
  patchChildren(document.getElementById("live"), updated.content);
}

async function pollForUpdates() {
  if (!document.hidden) {
    document.getElementById("offline").hidden = await refreshPage().then(() => true, () => false);
  }
  setTimeout(pollForUpdates, INTERVAL_SECONDS * 1000);
}

setTimeout(pollForUpdates, INTERVAL_SECONDS * 1000);
