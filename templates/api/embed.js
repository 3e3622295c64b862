// Shows a leadgen campaign where this tag stands. With no data-campaign it only remembers how the visitor arrived.
(async () => {
  const tag = document.currentScript;
  const campaign = tag.dataset.campaign;
  const site = new URL(tag.src).origin;
  const name = `leadgen:${campaign}`;

  // The token is kept in this site's own storage, which browsers that block third-party cookies allow.
  const withStorage = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };

  // The form may be several clicks away from the page that an ad led to.
  const arrivalKey = "leadgen-arrival";
  const isArrival = /[?&;](utm_\w+|\w*clid|[gw]braid|li_fat_id)=/i.test(location.search) || (document.referrer && new URL(document.referrer).host !== location.host);
  let arrival = { url: location.origin + location.search, referrer: document.referrer };
  try {
    if (!isArrival) arrival = JSON.parse(sessionStorage.getItem(arrivalKey)) ?? arrival;
    else if (!campaign) sessionStorage.setItem(arrivalKey, JSON.stringify(arrival));
  } catch {} // Storage is blocked.
  if (!campaign) return;

  const requestDecision = async () => {
    if (document.prerendering) await new Promise((go) => document.addEventListener("prerenderingchange", go));
    const ticket = withStorage((storage) => storage.getItem(name)) || "";
    const body = new URLSearchParams({ ...arrival, ticket });
    const reply = await fetch(`${site}/embed/${campaign}/decide`, { method: "POST", body, credentials: "omit" });
    const decision = await reply.json();
    if (!reply.ok) throw new Error(decision.problem);
    withStorage((storage) => (decision.keep ? storage.setItem(name, decision.keep) : storage.removeItem(name)));
    return decision;
  };

  // Two tags on one page are one visit.
  const pending = (window[Symbol.for("leadgen")] ??= {});
  let decision;
  try {
    decision = await (pending[name] ??= requestDecision());
  } catch (error) {
    return console.error(`leadgen: ${error.message}`);
  } finally {
    delete pending[name];
  }
  if (document.readyState === "loading" && (tag.dataset.target || !document.body)) {
    await new Promise((go) => document.addEventListener("DOMContentLoaded", go));
  }

  const frame = document.createElement("iframe");
  const setStyle = (property, value) => frame.style.setProperty(property, value, "important");
  Object.entries({ all: "initial", display: "block", width: "100%", height: "600px" }).forEach((pair) => setStyle(...pair));
  Object.assign(frame, { src: site + decision.frame, title: decision.title });
  frame.dataset.variant = decision.variant;

  let step;
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== frame.contentWindow || origin !== site || !data?.leadgen) return;
    setStyle("height", `${data.height}px`);
    if (data.leadgen === step) return;
    step = data.leadgen;
    const detail = { campaign, variant: decision.variant, visitor: decision.visitor };
    if (!data.repeat) frame.dispatchEvent(new CustomEvent(`leadgen:${step}`, { bubbles: true, detail }));
    if (step === "thanks") frame.scrollIntoView({ block: "nearest" });
    if (/^https?:/.test(data.next)) setTimeout(() => location.assign(data.next), data.delay * 1000);
  });

  const target = tag.dataset.target && document.querySelector(tag.dataset.target);
  if (target) target.append(frame);
  else if (document.body.contains(tag)) tag.after(frame);
  else document.body.append(frame);
})();
