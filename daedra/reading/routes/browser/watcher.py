"""The script that runs in each page and reports its HTML.

The page reports, and is never asked: a question to a page that runs an endless loop would block the browser's thread.
"""

from ....models.source import MAX_HTML_BYTES

REPORT_FUNCTION = "__daedraReport"

_SOURCE = r"""
(reportName, maxLength) => {
  if (window !== top || !location.protocol.startsWith("http")) return;
  const TICK_MS = 50, SHORT_TIMER_MS = 1500, MAX_HIDDEN_CHARS = 200;
  const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
  const LEFT_OUT = new Set(["noscript", "style", "template"]);
  const SHOWN_FIELDS = new Set("date email number tel text textarea time url".split(" "));
  const later = setTimeout.bind(window), cancel = clearTimeout.bind(window);

  // Content often follows a short timer. Only the early ones are awaited, or a page that polls would never settle.
  const timers = new Set();
  let firstTimerAt;
  window.setTimeout = (callback, delay, ...rest) => {
    const id = later(callback, delay, ...rest);
    firstTimerAt ??= performance.now();
    if (delay <= SHORT_TIMER_MS && performance.now() - firstTimerAt < SHORT_TIMER_MS) {
      timers.add(id);
      later(() => timers.delete(id), delay);
    }
    return id;
  };
  window.clearTimeout = id => { timers.delete(id); cancel(id); };
  window.open = () => null;

  const escape = text => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/"/g, "&quot;");

  function childrenOf(element) {
    const slotted = element.localName === "slot" && element.assignedNodes ? element.assignedNodes() : [];
    return slotted.length ? slotted : (element.shadowRoot || element).childNodes;
  }

  function attributeValue(element, {name, value}) {
    if (element.ownerDocument !== document && (name === "href" || name === "src")) {
      // A frame's addresses are relative to the frame.
      return typeof element[name] === "string" ? element[name] : value;
    }
    // Docsify writes a heading of a page as #/page?id=heading, which would count as another page.
    return name === "href" && window.$docsify ? value.replace(/^(#\/[^?]*)\?id=.*/, "$1") : value;
  }

  // Style sheets and a control's state are not in the HTML, so what they show is written into the attributes.
  function attributesOf(element) {
    const attributes = new Map([...element.attributes].map(item => [item.name, attributeValue(element, item)]));
    if (element.localName === "input") {
      if (element.checked) attributes.set("checked", "");
      else attributes.delete("checked");
    }
    if ((attributes.has("class") || attributes.has("id")) && element.firstChild && element.localName !== "script") {
      const style = getComputedStyle(element);
      let rule = style.textDecorationLine.includes("line-through") ? "text-decoration:line-through" : "";
      // Longer hidden text is more often a panel that a click opens than a message that does not apply.
      if (style.display === "none" && element.textContent.length <= MAX_HIDDEN_CHARS) rule = "display:none";
      if (rule) attributes.set("style", `${rule};${attributes.get("style") ?? ""}`);
    }
    return [...attributes].map(([name, value]) => ` ${name}="${escape(value)}"`).join("");
  }

  function write(node, out) {
    if (node.nodeType === Node.TEXT_NODE) {
      out.html.push(escape(node.data));
      out.text.push(node.data);
    }
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    let tag = node.localName, children = childrenOf(node);
    // The browser follows a meta refresh by itself.
    if (LEFT_OUT.has(tag) || (tag === "meta" && node.httpEquiv?.toLowerCase() === "refresh")) return;
    if (window.$docsify && node.matches("a.anchor")) tag = "span";
    if (tag === "iframe" || tag === "frame") {
      // contentDocument is null for another origin.
      const body = node.contentDocument?.body;
      if (body) [tag, children] = ["div", body.childNodes];
    }
    // Swagger UI names each operation only on a button, and buttons are not read.
    if (node.matches("button.opblock-summary-control")) {
      const parts = [...node.children].flatMap(child => child.children.length ? [...child.children] : [child]);
      const label = escape(parts.map(part => part.textContent).join(" ").replace(/\u200b/g, ""));
      out.html.push(`<h4>${label}</h4>`);
      out.text.push(label);
      return;
    }
    // A field that cannot be edited is there to show its value.
    if (node.matches("input[readonly], textarea[readonly]") && SHOWN_FIELDS.has(node.type)) {
      [tag, children] = ["span", [new Text(node.value)]];
    }
    if (tag === "frameset") tag = "div";
    out.html.push(`<${tag}${attributesOf(node)}>`);
    if (tag === "script") {
      // Metadata and formulas are kept in scripts. The code has run, and is of no more use.
      if (/ld\+json|math\//.test(node.type)) out.html.push(node.textContent.replace(/<\//g, "<\\/"));
    } else {
      for (const child of children) write(child, out);
    }
    if (!VOID.has(tag)) out.html.push(`</${tag}>`);
  }

  let lastHtml, lastWords;
  async function tick() {
    const started = performance.now(), out = {html: [], text: []};
    write(document.documentElement, out);
    const html = out.html.join("").slice(0, maxLength);
    // Digits do not count as a change, so that a page with a clock settles.
    const words = out.text.join("").replace(/\d+/g, "");
    const busy = words !== lastWords || timers.size > 0;
    const cost = performance.now() - started;
    await window[reportName](html === lastHtml ? null : html, busy);
    [lastHtml, lastWords] = [html, words];
    later(tick, Math.max(TICK_MS, 2 * cost));
  }
  document.addEventListener("DOMContentLoaded", () => later(tick, 0), {once: true});
}
"""

# One character more than the limit is sent, so that a longer page is refused and not read in part.
SCRIPT = f"({_SOURCE})({REPORT_FUNCTION!r}, {MAX_HTML_BYTES + 1})"
