(({ step, next, delay, repeat }) => {
  addEventListener("DOMContentLoaded", () => {
    const root = document.documentElement;
    // Only a site that frame-ancestors allows can be the parent, and the message holds nothing of the visitor's.
    const postState = () => {
      parent.postMessage({ leadgen: step, height: Math.ceil(root.getBoundingClientRect().height), next, delay, repeat }, "*");
      if (step === "thanks") repeat = true;
    };
    new ResizeObserver(postState).observe(root);
    postState();
    for (const link of document.links) if (!link.getAttribute("href").startsWith("#")) link.target ||= link.matches("[data-download]") ? "_blank" : "_top";
    // Browsers ignore autofocus in another site's frame.
    document.querySelector("[autofocus]")?.focus();
  });
})(document.currentScript.dataset);
