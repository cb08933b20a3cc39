// Building elements. Strings only ever become text nodes or attribute values, never markup.

function build(element, classes, parts) {
  if (classes.length) element.setAttribute("class", classes.join(" "));
  for (const part of parts.flat(Infinity)) {
    if (part === null || part === undefined || part === false) continue;
    if (part instanceof Node || typeof part !== "object") element.append(part);
    else for (const [name, value] of Object.entries(part)) assign(element, name, value);
  }
  return element;
}

function assign(element, name, value) {
  if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  else if (name === "style") for (const key in value) element.style.setProperty(key, value[key]);
  else if (value !== null && value !== undefined) element.setAttribute(name, value);
}

/** html("a.card", {href}, "text", child): a tag with classes, then attributes and children in any order. */
function html(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, parts);
}

function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

const find = (selector) => document.querySelector(selector);
const number = (value) => value.toLocaleString("en");
const counted = (count, one, many = one + "s") => `${number(count)} ${count === 1 ? one : many}`;
const percent = (share) => `${100 * share}%`;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const jpeg = (base64) => `data:image/jpeg;base64,${base64}`;

function grouped(items, key) {
  const groups = new Map();
  for (const item of items) (groups.get(key(item)) ?? groups.set(key(item), []).get(key(item))).push(item);
  return groups;
}

const panel = (title, hint, ...body) =>
  html("section.panel", html("div.heading", html("h2", title), hint && html("p.muted", hint)), body);

const figure = (label, value, detail, tone = "plain") =>
  html(`div.figure.${tone}`, html("span.muted", label), html("strong", value), html("span.muted", detail));

const nothing = (text) => html("p.nothing", text);

function table(headings, rows) {
  const head = html(
    "thead",
    html(
      "tr",
      headings.map((text) => html("th", text)),
    ),
  );
  const body = html(
    "tbody",
    rows.map((cells) =>
      html(
        "tr",
        cells.map((cell) => html("td", cell)),
      ),
    ),
  );
  return html("div.scrolls", html("table", head, body));
}

/** Attributes that show `content()` beside the pointer. */
function tooltip(content) {
  const tip = find("#tooltip");
  return {
    onpointerenter() {
      tip.replaceChildren(content());
      tip.hidden = false;
    },
    onpointermove({ clientX, clientY }) {
      tip.style.left = `${Math.max(4, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
      tip.style.top = `${clientY + (clientY > innerHeight / 2 ? -tip.offsetHeight - 14 : 18)}px`;
    },
    onpointerleave() {
      tip.hidden = true;
    },
  };
}
