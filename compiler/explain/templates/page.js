// Shows one step of one function's history. All text reaches the page as text nodes.
/// <reference path="graph.js" />
const byId = (id) => document.getElementById(id);
const menu = (/** @type {string} */ id) => /** @type {HTMLSelectElement} */ (byId(id));
const all = (selector, /** @type {ParentNode} */ within = document) => [...within.querySelectorAll(selector)];
const clamp = (position, list) => Math.max(0, Math.min(position, list.length - 1));
const [files, histories] = JSON.parse(byId("histories").textContent);
const isEmbedded = window.parent !== window;
const TABS = ["code", "blocks", "registers"];
// A larger graph could not be taken in as a picture. Past the third limit it starts without sets.
const [MOST_BLOCKS, MOST_EDGES, MOST_LABELLED] = [200, 400, 12];
const chosen = { history: null, step: 0, tab: TABS[0], sweep: Infinity, block: 0, line: null, value: null };
const step = () => chosen.history.steps[chosen.step];
const text = (position) => chosen.history.texts[position];
const nameOf = (block) => text(step().blocks[block].name);
const solved = () => step().problems[menu("problem").selectedIndex];
const setsAt = (sweep) => solved()?.sweeps[sweep] ?? solved()?.sets;
const checkbox = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (byId(id));
const tellHost = (message) => isEmbedded && window.parent.postMessage(message, "*");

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
  if (!pane?.clientHeight) return;
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top || inner.top > outer.bottom - 36) pane.scrollTop += inner.top - outer.top - outer.height / 3;
  const isAside = inner.left < outer.left || inner.right > outer.right;
  if (isAside && !element.matches("div, li")) pane.scrollLeft += inner.left + inner.width / 2 - outer.left - outer.width / 2;
}

// Marks the elements whose data attribute has one of these values, and shows the first in each other pane.
function mark(attribute, values, origin) {
  const wanted = new Set(values.map(String));
  for (const pane of all(".pane")) {
    const elements = all(`[data-${attribute}]`, pane);
    const marked = elements.filter((each) => each.classList.toggle("chosen", wanted.has(each.dataset[attribute])));
    if (pane !== origin) reveal(marked[0]);
  }
}

// A row of buttons is one stop for the Tab key, which the current button holds.
function makeCurrent(bar, position, attribute, value) {
  const hadFocus = bar.contains(document.activeElement);
  all("button", bar).forEach((button, number) => {
    const isCurrent = number === position;
    fill(button, { [attribute]: isCurrent && value, tabindex: isCurrent ? 0 : -1 }, []);
    if (isCurrent) reveal(button);
    if (isCurrent && hadFocus) button.focus({ preventScroll: true });
  });
}

function showFunction() {
  const position = menu("function").selectedIndex;
  const [source, assembly, intervals] = all("template")[position].content.cloneNode(true).children;
  replace("source", [source]);
  replace("assembly", [assembly]);
  replace("registers", [...intervals.children]);
  byId("spill-source")?.append(source.cloneNode(true));
  Object.assign(chosen, { history: histories[position], step: 0, block: 0, line: null, value: null });
  checkbox("labelled").checked = chosen.history.steps.every(({ blocks }) => blocks.length <= MOST_LABELLED);
  replace("steps", chosen.history.steps.map(({ pass }, number) => html("button", { type: "button", "data-step": number }, pass)));
  showStep(0);
  reveal(source.querySelector(`[data-line="${text(step().keys[0])}"]`));
}

function showTab(tab) {
  chosen.tab = tab;
  for (const each of TABS) byId(each).hidden = each !== tab;
  byId("stepper").hidden = tab === "registers";
  makeCurrent(byId("tabs"), TABS.indexOf(tab), "aria-selected", "true");
  // A hidden pane could not be scrolled.
  for (const pane of all(".pane", byId(tab))) reveal(pane.querySelector(".chosen") ?? pane.querySelector("[data-change]"));
  reveal(byId("steps").children[chosen.step]);
}

function showStep(position) {
  const { steps, deleted_by: deleter } = chosen.history;
  const blockName = nameOf(chosen.block);
  chosen.step = clamp(position, steps);
  const { pass, summary, marks, ghosts, blocks } = step();
  makeCurrent(byId("steps"), chosen.step, "aria-current", "step");
  const kinds = [...marks.map(([, kind]) => kind), ...ghosts.map(([, , kind]) => kind).filter((kind) => kind === "removed")];
  const counts = [...Map.groupBy(kinds, (kind) => kind)].map(([kind, lines]) => `${lines.length} ${kind}`);
  const changes = counts.length ? ` Lines: ${counts.join(", ")}.` : "";
  const ending = deleter && chosen.step === steps.length - 1 ? ` Then ${deleter} deleted the function.` : "";
  replace("step", [html("b", {}, pass), `: ${summary}.`, html("span", { class: "dim" }, changes + ending)]);
  byId("ir-heading").textContent = chosen.step ? `IR after ${pass}` : "IR before any pass";
  showListing();
  replace("block", blocks.map((_, block) => html("option", {}, nameOf(block))));
  chosen.block = Math.max(0, blocks.findIndex(({ name }) => text(name) === blockName));
  showSweep(Infinity);
  reveal(byId("ir").querySelector("[data-change]"));
  mark("line", [chosen.line]);
}

function showListing() {
  const { lines, keys, marks, ghosts } = step();
  const [changes, ghostsAt] = [new Map(marks), Map.groupBy(ghosts, ([position]) => position)];
  replace("ir", lines.flatMap((line, position) => [
    ...(ghostsAt.get(position) ?? []).map(([, old, change]) => html("div", { class: "ghost", "data-change": change }, text(old))),
    html("div", { "data-change": changes.get(position) ?? "", "data-line": text(keys[position]) }, text(line)),
  ]));
}

function showSweep(position) {
  const sweeps = solved()?.sweeps ?? [];
  chosen.sweep = clamp(position, sweeps);
  Object.assign(byId("sweep"), { max: sweeps.length - 1, value: chosen.sweep, disabled: sweeps.length < 2 });
  const end = chosen.sweep === sweeps.length - 1 ? ", the fixed point" : "";
  byId("sweep-name").textContent = sweeps.length ? `${chosen.sweep + 1} of ${sweeps.length}${end}` : "too large to follow";
  byId("sweep").setAttribute("aria-valuetext", byId("sweep-name").textContent);
  showGraphs();
}

function showGraphs() {
  const { blocks } = step();
  const sets = (block, sweep) => setsAt(sweep)?.[block].map((set, end) => (end ? "out " : "in  ") + text(set)) ?? [];
  const flow = blocks.flatMap(({ successors }, from) => successors.map(([to, kind]) => ({ from, to, kind })));
  const tree = blocks.map(({ dominator }, to) => ({ from: dominator, to, kind: "dominator" })).slice(1);
  draw("cfg", flow, (block, sweep) => [nameOf(block), ...(checkbox("labelled").checked ? sets(block, sweep) : [])]);
  draw("tree", tree, (block) => [nameOf(block)]);
  const isBetween = chosen.sweep > 0;
  all("#cfg [data-block]").forEach((box, block) =>
    box.classList.toggle("altered", isBetween && String(setsAt(chosen.sweep)[block]) !== String(setsAt(chosen.sweep - 1)[block])));
  showBlock(chosen.block);
}

function draw(id, edges, linesOf) {
  const { blocks } = step();
  if (blocks.length > MOST_BLOCKS || edges.length > MOST_EDGES) {
    return replace(id, [html("p", { class: "remark" }, "Too large to draw. Choose a block from the list, or use --print with --format=dot.")]);
  }
  const [room, letter, leading] = [32, 7.3, 14];
  const cut = (line) => (line.length > room ? line.slice(0, room - 1) + "…" : line);
  // A set may take a second line.
  const wrap = (line) => {
    const end = line.length > room ? line.lastIndexOf(", ", room - 1) + 1 : 0;
    return end ? [line.slice(0, end), "    " + line.slice(end)] : [line];
  };
  const labelsAt = (sweep) => blocks.map((_, block) => linesOf(block, sweep).flatMap(wrap).map(cut));
  const labels = labelsAt(chosen.sweep);
  // A box has room for its sets in every sweep, so that it stays put from one to the next.
  const ever = [labels, ...(solved()?.sweeps ?? []).map((_, sweep) => labelsAt(sweep))];
  const longest = (items) => items.reduce((most, item) => Math.max(most, item.length), 0);
  const height = 10 + leading * longest(ever.flat());
  const boxes = blocks.map(({ dominator }, block) => ({ parent: dominator, width: 12 + letter * longest(ever.flatMap((each) => each[block])) }));
  const { paths, view } = (id === "tree" ? layOutTree : layOut)(boxes, edges, height);
  const shapes = boxes.map(({ x, y, width }, block) => svg("g", { "data-block": block, transform: `translate(${x - width / 2} ${y})` },
    svg("title", {}, linesOf(block, chosen.sweep).join("\n")),
    svg("rect", { width, height, rx: 5 }),
    ...labels[block].map((line, row) => svg("text", { x: 6, y: 16 + leading * row }, line))));
  const lines = edges.map(({ from, to, kind }, edge) => svg("path",
    { d: paths[edge], class: `edge ${kind}`, "data-from": from, "data-to": to, "marker-end": `url(#${id}-head)` },
    svg("title", {}, `${nameOf(from)} → ${nameOf(to)}: ${kind} edge`)));
  const head = svg("marker", { id: `${id}-head`, viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" },
    svg("path", { d: "M0 0L8 4L0 8z" }));
  replace(id, [svg("svg", { viewBox: view.join(" "), style: `--width: ${view[2]}px` }, head, ...lines, ...shapes)]);
}

function showBlock(position) {
  const { blocks } = step();
  menu("block").selectedIndex = chosen.block = clamp(position, blocks);
  const { dominator, successors, line } = blocks[chosen.block];
  const [entry, exit] = setsAt(chosen.sweep)?.[chosen.block].map(text) ?? Array(2).fill("Too large for this page: use --print.");
  const facts = [
    ["Successors", successors.map(([block, kind]) => `${nameOf(block)} (${kind} edge)`).join("\n") || "none"],
    ["Immediate dominator", dominator === null ? "none" : nameOf(dominator)],
    ["In", entry],
    ["Out", exit],
    ["Problem", solved() && `${solved().direction}, and its meet is ${solved().meet}`],
    ["Instructions", step().lines.slice(line + 1, blocks[chosen.block + 1]?.line ?? -1).map((row) => text(row).trim()).join("\n")],
    ["Domain", solved()?.domain.map(text).join("\n")],
  ].filter(([, value]) => value);
  replace("facts", [html("dl", {}, ...facts.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]))]);
  mark("block", [chosen.block]);
  for (const edge of all(".edge")) edge.classList.toggle("chosen", [edge.dataset.from, edge.dataset.to].includes(String(chosen.block)));
}

// The row or item that the arrow keys go on from, and the last line that the host was told of.
let [cursor, announced] = [null, null];

function announce(key) {
  const [file, line] = (announced = key).split(":").map(Number);
  tellHost({ cpu0: "line", file: files[file], line });
}

function chooseRow(row) {
  cursor = row;
  mark("line", [(chosen.line = row.dataset.line)], row.closest(".pane"));
  reveal(row);
  announce(chosen.line);
}

// Moves to the nearest row that stems from another line.
function moveInPane(pane, direction) {
  const rows = all("[data-line]", pane);
  if (direction < 0) rows.reverse();
  const start = rows.includes(cursor) && cursor.matches(".chosen") ? rows.indexOf(cursor) : rows.findIndex((row) => row.matches(".chosen"));
  const next = rows.slice(start + 1).find((row) => !row.matches(".chosen"));
  if (next) chooseRow(next);
  return Boolean(next);
}

function chooseValue(value, origin) {
  const keys = document.querySelector(`.name[data-value="${value}"]`)?.getAttribute("data-keys").split(" ").filter(Boolean) ?? [];
  chosen.line = null;
  mark("line", keys);
  mark("value", [(chosen.value = value)], origin);
  if (keys.length) announce(keys[0]);
  document.querySelector(".detail").textContent = [...new Set(all(".bar.chosen").map((bar) => bar.title))].join("; ");
}

function moveAmongValues(direction) {
  const values = [...new Set(all(".plot .bar").map((bar) => bar.dataset.value))];
  if (values.length) chooseValue(values[clamp(values.indexOf(chosen.value) + direction, values)]);
}

function moveInList(list, direction) {
  const items = [...list.children];
  const start = items.includes(cursor) && cursor.matches(".chosen") ? items.indexOf(cursor) : -1;
  const next = items[start + direction];
  if (next) chooseItem(next);
  return Boolean(next);
}

function chooseItem(item) {
  cursor = item;
  chooseValue(item.dataset.value, item.closest(".pane"));
  reveal(item);
}

// The view as text, for the address bar or the host. What it names goes by name, to outlast an edit.
const stateText = () =>
  String(new URLSearchParams({ function: menu("function").value, pass: step().pass, tab: chosen.tab, sets: menu("problem").value }));
let published = "";

// Another function or tab is a place to come back to; another pass only updates the present one.
function publish() {
  const [before, state] = [new URLSearchParams(published), stateText()];
  if (state === published) return;
  published = state;
  if (isEmbedded) return tellHost({ cpu0: "state", state });
  const isSamePlace = before.get("function") === menu("function").value && before.get("tab") === chosen.tab;
  history[isSamePlace ? "replaceState" : "pushState"](null, "", `#${state}`);
}

function restore(state) {
  const wanted = new URLSearchParams(state);
  const pick = (id, name) => {
    const options = all("option", byId(id));
    (options.find(({ value }) => value === name) ?? options.find((option) => option.defaultSelected)).selected = true;
  };
  pick("function", wanted.get("function"));
  pick("problem", wanted.get("sets"));
  showFunction();
  showStep(chosen.history.steps.findIndex(({ pass }) => pass === wanted.get("pass")));
  showTab(TABS.find((tab) => tab === wanted.get("tab")) ?? TABS[0]);
  published = stateText();
}

// The host's cursor is on this line. Where it only echoes the choice made here, nothing moves.
function showLine(name, line) {
  const file = files.indexOf(name);
  const key = `${file}:${line}`;
  if (key === chosen.line || key === announced) return;
  announced = null;
  const owns = ({ own_lines: own }) => {
    const lines = own.filter(([other]) => other === file).map(([, number]) => number);
    return lines[0] <= line && line <= lines.at(-1);
  };
  const owner = owns(chosen.history) ? -1 : histories.findIndex(owns);
  if (owner >= 0) {
    const { pass } = step();
    menu("function").selectedIndex = owner;
    showFunction();
    showStep(chosen.history.steps.findIndex((other) => other.pass === pass));
  }
  mark("line", [(chosen.line = key)]);
  publish();
}

function onMessage({ source, data }) {
  if (source !== window.parent) return;
  if (data?.cpu0 === "theme") document.documentElement.dataset.theme = data.theme;
  if (data?.cpu0 === "line" && histories.length) showLine(data.file, Number(data.line));
  if (data?.cpu0 === "state" && histories.length) restore(String(data.state));
}

function onClick({ target }) {
  const element = target.closest("[data-tab], [data-step], [data-line], [data-block], [data-value]");
  const data = element?.dataset ?? {};
  if (data.tab) showTab(data.tab);
  if (data.step) showStep(Number(data.step));
  if (data.line) chooseRow(element);
  if (data.block) showBlock(Number(data.block));
  if (data.value) chooseItem(element);
  publish();
}

// Does what an arrow key means here. Where it means nothing, the browser scrolls.
function move(target, across, down) {
  if (across && target.closest("#tabs")) showTab(TABS.at((TABS.indexOf(chosen.tab) + across) % TABS.length));
  else if (across && chosen.tab === "registers") moveAmongValues(across);
  else if (across) showStep(chosen.step + across);
  else if (target.matches(".graph") && step().blocks[chosen.block + down]) showBlock(chosen.block + down);
  else if (target.matches(".decisions")) return moveInList(target, down);
  else return target.matches(".code") && moveInPane(target, down);
  return true;
}

function onKey(event) {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || target.matches("select, input")) return;
  const across = { ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0;
  const down = { ArrowUp: -1, ArrowDown: 1 }[key] ?? 0;
  const end = { Home: 0, End: Infinity }[key];
  if (end !== undefined && target.closest("#steps")) showStep(end);
  else if (!across && !down) return;
  else if (event.shiftKey) target.scrollBy(60 * across, 60 * down);
  else if (!move(target, across, down)) return;
  event.preventDefault();
  publish();
}

byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
});

document.documentElement.classList.toggle("embedded", isEmbedded);
if (histories.length) {
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  byId("function").addEventListener("change", showFunction);
  byId("problem").addEventListener("change", () => showSweep(Infinity));
  byId("labelled").addEventListener("change", showGraphs);
  byId("sweep").addEventListener("input", () => showSweep(checkbox("sweep").valueAsNumber));
  byId("block").addEventListener("change", () => showBlock(menu("block").selectedIndex));
  for (const id of ["function", "problem"]) byId(id).addEventListener("change", publish);
  window.addEventListener("popstate", () => restore(location.hash.slice(1)));
  restore(location.hash.slice(1));
}
if (isEmbedded) window.addEventListener("message", onMessage);
tellHost({ cpu0: "ready" });
