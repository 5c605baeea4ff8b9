"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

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

// A link to a function opens its listing.
function openListing(hash) {
  const listing = document.getElementById(hash.slice(1));
  if (listing?.tagName === "DETAILS") /** @type {HTMLDetailsElement} */ (listing).open = true;
}
document.addEventListener("click", ({ target }) => openListing(/** @type {Element} */ (target).closest("a")?.hash ?? ""));
openListing(location.hash);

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

// Choosing a line of source marks its instructions, and the other way round.
function choose(row) {
  const listing = row.closest(".listing");
  all(".chosen", listing).forEach((other) => other.classList.remove("chosen"));
  for (const pane of listing.children) {
    const rows = all(`[data-line="${row.dataset.line}"]`, pane);
    rows.forEach((other) => other.classList.add("chosen"));
    if (rows.length && !pane.contains(row)) pane.scrollTop = rows[0].offsetTop - pane.clientHeight / 3;
  }
}
for (const listing of all(".listing")) {
  listing.addEventListener("click", ({ target }) => {
    const row = target.closest("[data-line]");
    if (row) choose(row);
  });
}
for (const source of all('[aria-label="Source"]')) {
  source.addEventListener("keydown", (event) => {
    const rows = all("[data-line]", source);
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const row = rows[rows.findIndex((other) => other.classList.contains("chosen")) + step];
    if (!row) return;
    event.preventDefault();
    choose(row);
    row.scrollIntoView({ block: "nearest" });
  });
}
