"use strict";
const all = (selector, /** @type {ParentNode} */ within = document) => [...within.querySelectorAll(selector)];
const isEmbedded = window.parent !== window;
const tellHost = (message) => isEmbedded && window.parent.postMessage(message, "*");

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
});

document.getElementById("filter").addEventListener("input", ({ target }) => {
  const wanted = /** @type {HTMLInputElement} */ (target).value.toLowerCase();
  for (const row of all("#functions tbody tr")) {
    row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
  }
});

// The flame graph is one stop for the Tab key. Its boxes stand in preorder.
const flames = all(".flames a");
for (const [index, flame] of flames.entries()) {
  const describe = () => (document.getElementById("flame-detail").textContent = flame.title);
  flame.addEventListener("focus", describe);
  flame.addEventListener("mouseenter", describe);
  flame.addEventListener("keydown", (event) => {
    const below = (steps) => (other) => other.dataset.depth - flame.dataset.depth === steps;
    const [before, after] = [flames.slice(0, index), flames.slice(index + 1)];
    const moves = {
      ArrowUp: before.findLast(below(-1)),
      ArrowDown: after.slice(0, 1).find(below(1)),
      ArrowLeft: before.findLast(below(0)),
      ArrowRight: after.find(below(0)),
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    const next = moves[event.key] ?? flame;
    flame.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  });
}

// A line goes by its number, a colon and its file's name.
let [chosenLine, cursor] = [null, null];
const rowsOf = (key, within) => all("[data-line]", within).filter((row) => row.dataset.line === key);

// Scrolls an element's pane, and never the page.
function reveal(row) {
  const pane = row?.closest(".scroll");
  if (!pane) return;
  const top = row.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  if (top < 24 || top > pane.clientHeight - 24) pane.scrollTop += top - pane.clientHeight / 3;
}

// Marks a line of source and its instructions, wherever they are listed.
function markLine(key, origin) {
  chosenLine = key;
  for (const row of all("[data-line]")) row.classList.toggle("chosen", row.dataset.line === key);
  for (const pane of all(".scroll")) if (pane !== origin) reveal(pane.querySelector(".chosen"));
}

function chooseLine(key, origin) {
  markLine(key, origin);
  const [, line, file] = key.match(/^(\d+):(.*)/s);
  tellHost({ cpu0: "line", file, line: Number(line) });
}

// The listing that has the line: an open one if there is such.
function listingOf(key) {
  const listings = all("#code details").filter((listing) => rowsOf(key, listing).length);
  return listings.find((listing) => listing.open) ?? listings[0];
}

// The view is the id of a section or of a listing, which is opened.
function show(id) {
  const target = document.getElementById(id);
  if (target instanceof HTMLDetailsElement) target.open = true;
  // `scrollIntoView` would move a host page too.
  if (target) window.scrollBy(0, target.getBoundingClientRect().top - 8);
  if (target) for (const pane of all(".scroll", target)) reveal(pane.querySelector(".chosen") ?? pane.querySelector(".blamed"));
}

// Inside a host's frame a link would load the host's address, so the page follows its links itself.
function follow(id) {
  if (isEmbedded) tellHost({ cpu0: "state", state: id });
  else location.hash = id;
  show(id);
}

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const [link, row] = [target.closest("a[href]"), target.closest("[data-line]")];
  const place = link?.getAttribute("data-place");
  if (link) event.preventDefault();
  if (place) chooseLine(place);
  else if (row) chooseLine((cursor = row).getAttribute("data-line"), row.closest(".scroll"));
  const destination = place ? listingOf(place)?.id : link?.getAttribute("href").slice(1);
  if (destination) follow(destination);
  const listing = target.closest("#code summary")?.parentElement;
  if (listing && !listing.hasAttribute("open")) tellHost({ cpu0: "state", state: listing.id });
});

// ↑ and ↓ go to the nearest row of another line. Past the last, and with Shift, they scroll.
for (const pane of all(".scroll")) {
  reveal(pane.querySelector(".blamed"));
  pane.addEventListener("keydown", (event) => {
    const [across, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [0, 0];
    const rows = down < 0 ? all("[data-line]", pane).reverse() : all("[data-line]", pane);
    const isChosen = (row) => row.matches(".chosen");
    const start = rows.includes(cursor) && isChosen(cursor) ? rows.indexOf(cursor) : rows.findIndex(isChosen);
    const next = rows.slice(start + 1).find((row) => !isChosen(row));
    if (event.shiftKey && (across || down)) pane.scrollBy(60 * across, 60 * down);
    else if (down && next) {
      chooseLine((cursor = next).dataset.line, pane);
      reveal(next);
    } else return;
    event.preventDefault();
  });
}

function onMessage({ source, data }) {
  if (source !== window.parent) return;
  if (data?.cpu0 === "theme") document.documentElement.dataset.theme = data.theme;
  if (data?.cpu0 === "state") show(String(data.state));
  const key = `${data?.line}:${data?.file}`;
  if (data?.cpu0 === "line" && key !== chosenLine) {
    // The page stays where it is, so that typing in the host does not make it jump.
    listingOf(key)?.setAttribute("open", "");
    markLine(key);
  }
}

document.documentElement.classList.toggle("embedded", isEmbedded);
if (isEmbedded) window.addEventListener("message", onMessage);
window.addEventListener("hashchange", () => show(location.hash.slice(1)));
show(location.hash.slice(1));
tellHost({ cpu0: "ready" });
