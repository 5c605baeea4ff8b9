"use strict";
// Shows one step of one function's history. All text reaches the page as text nodes.
const byId = (id) => document.getElementById(id);
const menu = (/** @type {string} */ id) => /** @type {HTMLSelectElement} */ (byId(id));
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const clamp = (position, list) => Math.max(0, Math.min(position, list.length - 1));
const histories = JSON.parse(byId("histories").textContent);
const chosen = { history: null, step: 0, block: 0, line: null, value: null };
const step = () => chosen.history.steps[chosen.step];
const text = (position) => chosen.history.texts[position];
const nameOf = (block) => text(step().blocks[block].name);
const solved = () => step().problems[menu("problem").selectedIndex];

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) if (value !== "") element.setAttribute(name, value);
  for (const child of children) element.append(child);
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const replace = (id, children) => byId(id).replaceChildren(fill(new DocumentFragment(), {}, children));

// Scrolls an element's pane, and never the page.
function reveal(element) {
  const pane = element?.closest(".pane, #steps");
  if (!pane) return;
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top || inner.top > outer.bottom - 36) pane.scrollTop += inner.top - outer.top - outer.height / 3;
  const isAside = inner.left < outer.left || inner.right > outer.right;
  if (isAside && !element.matches("div, li")) pane.scrollLeft += inner.left + inner.width / 2 - outer.left - outer.width / 2;
}

// Marks the elements whose data attribute has this value, and shows the first in each other pane.
function mark(attribute, value, origin) {
  for (const pane of all(".pane")) {
    const elements = all(`[data-${attribute}]`, pane);
    const marked = elements.filter((each) => each.classList.toggle("chosen", each.dataset[attribute] === String(value)));
    if (pane !== origin) reveal(marked[0]);
  }
}

function showFunction() {
  const position = menu("function").selectedIndex;
  const [source, assembly, intervals] = all("template")[position].content.cloneNode(true).children;
  replace("source", [source]);
  replace("assembly", [assembly]);
  replace("intervals", intervals ? [intervals] : []);
  Object.assign(chosen, { history: histories[position], step: 0, block: 0, line: null, value: null });
  replace("steps", chosen.history.steps.map(({ pass }, number) => html("button", { type: "button", "data-step": number }, pass)));
  showStep(0);
  reveal(source.querySelector(`[data-line="${text(step().keys[0])}"]`));
}

function showStep(position) {
  const { steps, deleted_by: deleter } = chosen.history;
  const blockName = nameOf(chosen.block);
  chosen.step = clamp(position, steps);
  const { pass, summary, added, removed, blocks } = step();
  const hadFocus = byId("steps").contains(document.activeElement);
  all("#steps button").forEach((button, number) => {
    const isCurrent = number === chosen.step;
    fill(button, { "aria-current": isCurrent && "step", tabindex: isCurrent ? 0 : -1 }, []);
    if (isCurrent) reveal(button);
    if (isCurrent && hadFocus) button.focus({ preventScroll: true });
  });
  const changes = chosen.step ? ` Lines added: ${added.length}, removed: ${removed.length}.` : "";
  const ending = deleter && chosen.step === steps.length - 1 ? ` Then ${deleter} deleted the function.` : "";
  replace("step", [html("b", {}, pass), `: ${summary}.`, html("span", { class: "dim" }, changes + ending)]);
  byId("ir-heading").textContent = chosen.step ? `IR after ${pass}` : "IR before any pass";
  showListing();
  replace("block", blocks.map((_, block) => html("option", {}, nameOf(block))));
  chosen.block = Math.max(0, blocks.findIndex(({ name }) => text(name) === blockName));
  showGraphs();
  reveal(byId("ir").querySelector(".added, .removed"));
  mark("line", chosen.line);
}

function showListing() {
  const { lines, keys, added, removed } = step();
  const [isAdded, removedAt] = [new Set(added), Map.groupBy(removed, ([position]) => position)];
  replace("ir", lines.flatMap((line, position) => [
    ...(removedAt.get(position) ?? []).map(([, old]) => html("div", { class: "removed" }, text(old))),
    html("div", { class: isAdded.has(position) ? "added" : "", "data-line": text(keys[position]) }, text(line)),
  ]));
}

function showGraphs() {
  const { blocks, cfg, tree } = step();
  const sets = (block) => solved()?.sets[block].map((set, end) => (end ? "out " : "in  ") + text(set)) ?? [];
  draw("cfg", cfg, blocks.flatMap(({ successors }) => successors.map(([, kind]) => kind)), (block) => [nameOf(block), ...sets(block)]);
  draw("tree", tree, [], (block) => [nameOf(block)]);
  showBlock(chosen.block);
}

function draw(id, position, kinds, linesOf) {
  const drawing = chosen.history.drawings[position];
  if (!drawing) return replace(id, [html("p", { class: "remark" }, "Too large to draw. Choose a block from the list, or use --print with --format=dot.")]);
  const { view, size: [width, height], corners, arrows } = drawing;
  const room = Math.floor((width - 10) / 6.7);
  const cut = (line) => (line.length > room ? line.slice(0, room - 1) + "…" : line);
  // A set may take a second line.
  const wrap = (line) => {
    const end = line.length > room ? line.lastIndexOf(", ", room - 1) + 1 : 0;
    return end ? [line.slice(0, end), "    " + line.slice(end)] : [line];
  };
  const boxes = corners.map(([x, y], block) => svg("g", { "data-block": block, transform: `translate(${x} ${y})` },
    svg("title", {}, linesOf(block).join("\n")),
    svg("rect", { width, height, rx: 5 }),
    ...linesOf(block).flatMap(wrap).map((line, row) => svg("text", { x: 6, y: 16 + 13 * row }, cut(line)))));
  const curves = arrows.map(({ path, reversed }, edge) => svg("path",
    { d: path, class: `edge ${kinds[edge] ?? ""}`, [reversed ? "marker-start" : "marker-end"]: `url(#${id}-head)` },
    svg("title", {}, `${kinds[edge] ?? "tree"} edge`)));
  const head = svg("marker", { id: `${id}-head`, viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto-start-reverse" },
    svg("path", { d: "M0 0L8 4L0 8z" }));
  replace(id, [svg("svg", { viewBox: view.join(" "), style: `--width: ${view[2]}px` }, head, ...curves, ...boxes)]);
}

function showBlock(position, scrollsListing = false) {
  const { blocks } = step();
  menu("block").selectedIndex = chosen.block = clamp(position, blocks);
  const { dominator, successors, line } = blocks[chosen.block];
  const [entry, exit] = solved()?.sets[chosen.block].map(text) ?? Array(2).fill("Too large for this page: use --print.");
  const facts = [
    ["Successors", successors.map(([block, kind]) => `${nameOf(block)} (${kind} edge)`).join("\n") || "none"],
    ["Immediate dominator", dominator === null ? "none" : nameOf(dominator)],
    ["In", entry],
    ["Out", exit],
    ["Domain", solved()?.domain.map(text).join("\n")],
  ].filter(([, value]) => value);
  replace("facts", [html("dl", {}, ...facts.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]))]);
  mark("block", chosen.block);
  const rows = all("#ir div:not(.removed)");
  rows.forEach((row, number) => row.classList.toggle("current", number === line));
  if (scrollsListing) reveal(rows[line]);
}

let cursor = null;
function chooseRow(row) {
  cursor = row;
  mark("line", (chosen.line = row.dataset.line), row.closest(".pane"));
  reveal(row);
}

// Moves to the nearest row that stems from another line.
function moveInPane(pane, direction) {
  const rows = all("[data-line]", pane);
  if (direction < 0) rows.reverse();
  const start = rows.includes(cursor) && cursor.matches(".chosen") ? rows.indexOf(cursor) : rows.findIndex((row) => row.matches(".chosen"));
  const next = rows.slice(start + 1).find((row) => !row.matches(".chosen"));
  if (next) chooseRow(next);
}

function chooseValue(value, origin) {
  mark("value", (chosen.value = value), origin);
  document.querySelector(".detail").textContent = [...new Set(all(".bar.chosen").map((bar) => bar.title))].join("; ");
}

function moveAmongValues(direction) {
  const values = [...new Set(all(".plot .bar").map((bar) => bar.dataset.value))];
  chooseValue(values[clamp(values.indexOf(chosen.value) + direction, values)]);
}

function onClick({ target }) {
  const element = target.closest("[data-step], [data-line], [data-block], [data-value]");
  const data = element?.dataset ?? {};
  if (data.step) showStep(Number(data.step));
  if (data.line) chooseRow(element);
  if (data.block) showBlock(Number(data.block), true);
  if (data.value) chooseValue(data.value, element.closest(".pane"));
}

function onKey(event) {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || target.matches("select, input")) return;
  const across = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const down = { ArrowUp: -1, ArrowDown: 1 }[key];
  const end = { Home: 0, End: Infinity }[key];
  if (across && target.closest("#intervals")) moveAmongValues(across);
  else if (across) showStep(chosen.step + across);
  else if (end !== undefined && target.closest("#steps")) showStep(end);
  else if (down && target.matches(".graph")) showBlock(chosen.block + down, true);
  else if (down && target.matches(".code") && target.querySelector("[data-line]")) moveInPane(target, down);
  else return;
  event.preventDefault();
}

byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
});

if (histories.length) {
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  byId("function").addEventListener("change", showFunction);
  byId("problem").addEventListener("change", showGraphs);
  byId("block").addEventListener("change", () => showBlock(menu("block").selectedIndex, true));
  showFunction();
}
