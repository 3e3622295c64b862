// Credits a leadgen campaign's URL variants with the conversions on this site.
(() => {
  const tag = document.currentScript;
  const campaign = tag.dataset.campaign;
  const endpoint = new URL(`${campaign}/track`, tag.src);
  const key = `leadgen-token:${campaign}`;
  const attempt = (action) => {
    try {
      return action();
    } catch {} // Nothing here may break the site.
  };

  let token = attempt(() => sessionStorage.getItem(key) || localStorage.getItem(key));
  const arrived = location.search.match(/[?&]_leadgen=([^&]*)/);
  // A site may have the tags of several campaigns. A token begins with its campaign's id.
  if (arrived?.[1].startsWith(tag.dataset.id ? `${tag.dataset.id}~` : "")) {
    token = decodeURIComponent(arrived[1]);
    attempt(() => sessionStorage.setItem(key, token));
    const search = location.search.replace(arrived[0], "").replace(/^&/, "?");
    history.replaceState(history.state, "", location.pathname + search + location.hash);
  }

  const report = (event, data) =>
    fetch(endpoint, {
      method: "POST",
      keepalive: true,
      credentials: "omit",
      body: JSON.stringify({ event, token: token || "", url: location.origin + location.pathname, ...data }),
    }).then((response) => response.json()).catch(() => ({}));

  let reportedPath;
  const reportView = async () => {
    if (reportedPath === location.pathname) return;
    reportedPath = location.pathname;
    const { remember } = await report("view");
    if (remember) attempt(() => localStorage.setItem(key, token));
  };
  reportView();
  window.navigation?.addEventListener("currententrychange", reportView);

  const earlier = window.leadgen?.convert;
  (window.leadgen ??= {}).convert = (name) => {
    earlier?.(name);
    if (token) report("convert", { name: String(name ?? "") });
  };
  if ("convert" in tag.dataset && token) report("convert", { name: tag.dataset.convert });

  const secret = /passw|pwd|\bpass\b|\bcc-|card|\bcc_?(n|exp)|cv[cv]|csc|expir|iban|ssn|secret|token|one-time|\b(otp|pin)\b|security.?code/i;
  const isAnswer = (field) =>
    field.matches("input, select, textarea") &&
    !/^(password|hidden|file|submit|button|reset|image)$/.test(field.type) &&
    !secret.test([field.name, field.id, field.autocomplete, field.placeholder, field.labels?.[0]?.textContent, field.dataset.stripe]) &&
    !field.matches("[data-leadgen-ignore], [data-leadgen-ignore] *, form [aria-hidden=true] *") &&
    (!/^(radio|checkbox)$/.test(field.type) || field.checked);

  addEventListener("submit", ({ target }) => attempt(() => {
    if (!token || target.querySelector("[autocomplete=current-password]")) return;
    const fields = [...Reflect.get(HTMLFormElement.prototype, "elements", target)].filter(isAnswer);
    const email = fields.find((field) => field.type === "email") ?? fields.find((field) => /mail/i.test([field.name, field.id, field.placeholder]) && field.value.includes("@"));
    if (!email) return;
    const answers = fields.filter((field) => field !== email && field.value).slice(0, 40).map((field) => [
      field.name || field.id || field.placeholder || "answer",
      (field.multiple && field.selectedOptions ? [...field.selectedOptions].map((option) => option.value).join("; ") : field.value).slice(0, 5000),
    ]);
    report("submit", { email: email.value, answers });
  }), true);
})();
