// Lays a graph out in rows, with edges at right angles that never run on top of each other.
//
// An edge leaves the bottom of a box and enters the top of one, each at a port of its own. It goes
// sideways on a track of its own in the channel between two rows, and past rows in a free lane.
// Ports out, ports in and lanes each keep to their own third of a grid, so no two uprights meet.

/** @typedef { {width: number, parent: number | null, row?: number, x?: number, y?: number} } Box */
/** @typedef { {channel: number, left: number, right: number, rank: number, track?: number} } Run */
/** @typedef { {from: number, to: number, start?: number, end?: number, lane?: number, runs?: Run[]} } Edge */

const [GRID, BOX_GAP, TRACK, CHANNEL_MARGIN] = [15, 45, 7, 11];
/** @type {(x: number, third: number) => number} */
const snap = (x, third) => Math.round(x / GRID) * GRID + (third * GRID) / 3;

/**
 * Puts each box under its parent, and spreads those that would collide about their common middle.
 * @param {Box[]} row
 * @param {Box[]} boxes
 */
function placeRow(row, boxes) {
  /** @type {(box: Box) => number} */
  const wish = (box) => boxes[box.parent]?.x ?? 0;
  const groups = [];
  for (const box of row.sort((one, other) => wish(one) - wish(other))) {
    let group = { members: [box], width: box.width + BOX_GAP, middle: wish(box) };
    while (groups.length && groups.at(-1).middle + groups.at(-1).width / 2 > group.middle - group.width / 2) {
      const left = groups.pop();
      const width = left.width + group.width;
      const middle = (left.middle * left.width + group.middle * group.width) / width;
      group = { members: [...left.members, ...group.members], width, middle };
    }
    groups.push(group);
  }
  for (const { members, width, middle } of groups) {
    let left = middle - width / 2;
    for (const box of members) {
      box.x = snap(left + (box.width + BOX_GAP) / 2, 0);
      left += box.width + BOX_GAP;
    }
  }
}

/**
 * Gives each edge that passes rows the nearest free lane: one that goes up, on the left if it can.
 * Short edges choose first, so that those of inner loops lie inside.
 * @param {Edge[]} edges
 * @param {Box[]} boxes
 * @param {Box[][]} rows
 */
function chooseLanes(edges, boxes, rows) {
  const spans = edges.map((edge) => {
    const [leaves, enters] = [boxes[edge.from].row + 1, boxes[edge.to].row];
    return { edge, top: Math.min(leaves, enters), bottom: Math.max(leaves, enters) };
  });
  const long = spans.filter(({ top, bottom }) => top < bottom).sort((a, b) => a.bottom - a.top - (b.bottom - b.top));
  for (const { edge, top, bottom } of long) {
    const passed = rows.slice(top, bottom).flat();
    const taken = new Set(long.filter((other) => other.top <= bottom && top <= other.bottom).map((other) => other.edge.lane));
    /** @type {(x: number) => boolean} */
    const isFree = (x) => !taken.has(x) && passed.every((box) => Math.abs(x - box.x) > box.width / 2 + 8);
    const [wish, side] = [snap(boxes[edge.from].x, -1), edge.to <= edge.from ? -1 : 1];
    for (let distance = 0; edge.lane === undefined; distance += GRID) {
      edge.lane = [wish + side * distance, wish - side * (distance - 2 * GRID)].find(isFree);
    }
  }
}

/**
 * Spreads the edges along the sides of their boxes, in the order of where they lead.
 * @param {Edge[]} edges
 * @param {Box[]} boxes
 */
function choosePorts(edges, boxes) {
  for (const [near, far, port, third] of /** @type {const} */ ([["from", "to", "start", 0], ["to", "from", "end", 1]])) {
    for (const [box, bundle] of Map.groupBy(edges, (edge) => edge[near])) {
      bundle.sort((a, b) => (a.lane ?? boxes[a[far]].x) - (b.lane ?? boxes[b[far]].x));
      bundle.forEach((edge, place) => (edge[port] = snap(boxes[box].x, third) + (place - (bundle.length >> 1)) * GRID));
    }
  }
  for (const edge of edges) if (edge.lane === undefined && edge.end - edge.start === GRID / 3) edge.end = edge.start;
}

/**
 * Gives each sideways run a track, and says how many each channel needs. Channel n lies above row n.
 * @param {Edge[]} edges
 * @param {Box[]} boxes
 * @param {number} channels
 * @returns {number[]}
 */
function chooseTracks(edges, boxes, channels) {
  /** @type {(channel: number, one: number, other: number) => Run} */
  const run = (channel, one, other) => ({ channel, left: Math.min(one, other), right: Math.max(one, other), rank: one < other ? -one : one });
  for (const edge of edges) {
    const { from, to, start, end, lane } = edge;
    edge.runs = [run(boxes[from].row + 1, start, lane ?? end)];
    if (lane !== undefined) edge.runs.push(run(boxes[to].row, lane, end));
  }
  // Of runs that go the same way, the one that starts furthest along turns first, so they do not cross.
  const placed = Array.from({ length: channels }, () => []);
  for (const each of edges.flatMap((edge) => edge.runs).sort((a, b) => a.rank - b.rank)) {
    const above = placed[each.channel].filter(({ left, right }) => left <= each.right && each.left <= right);
    each.track = Math.max(-1, ...above.map(({ track }) => track)) + 1;
    placed[each.channel].push(each);
  }
  return placed.map((runs) => Math.max(-1, ...runs.map(({ track }) => track)) + 1);
}

/**
 * Sets the `x` of each box's middle and the `y` of its top. The boxes come in reverse postorder,
 * each with its immediate dominator as `parent`. Gives an SVG path for each edge, and the view box.
 * @param {Box[]} boxes
 * @param {Edge[]} edges In the order of the boxes that they leave.
 * @param {number} height Of a box.
 * @returns { {paths: string[], view: number[]} }
 */
function layOut(boxes, edges, height) {
  boxes.forEach((box, number) => {
    const ports = Math.max(...["from", "to"].map((end) => edges.filter((edge) => edge[end] === number).length));
    Object.assign(box, { row: 0, width: Math.max(box.width, (ports + 2) * GRID) });
  });
  for (const { from, to } of edges) if (from < to) boxes[to].row = Math.max(boxes[to].row, boxes[from].row + 1);
  const rows = [];
  for (const box of boxes) (rows[box.row] ??= []).push(box);
  rows.forEach((row) => placeRow(row, boxes));
  chooseLanes(edges, boxes, rows);
  choosePorts(edges, boxes);
  const tops = [0];
  chooseTracks(edges, boxes, rows.length + 1).forEach((tracks, channel) => {
    const y = tops[channel] + (tracks ? 2 * CHANNEL_MARGIN + (tracks - 1) * TRACK + 4 : CHANNEL_MARGIN);
    for (const box of rows[channel] ?? []) box.y = y;
    tops.push(y + height);
  });
  const paths = edges.map(({ from, to, start, end, lane, runs }) => {
    const levels = runs.map(({ channel, track }) => `V${tops[channel] + CHANNEL_MARGIN + track * TRACK}`);
    return `M${start} ${boxes[from].y + height}${levels.join(`H${lane}`)}H${end}V${boxes[to].y}`;
  });
  const sides = [...boxes.flatMap(({ x, width }) => [x - width / 2, x + width / 2]), ...edges.map(({ lane }) => lane ?? 0)];
  const left = Math.min(...sides) - GRID;
  return { paths, view: [left, 0, Math.max(...sides) + GRID - left, tops.at(-1) - height] };
}

/**
 * The same for the tree of the boxes' parents, as an indented outline, which stays narrow.
 * @param {Box[]} boxes
 * @param {Edge[]} edges
 * @param {number} height
 * @returns { {paths: string[], view: number[]} }
 */
function layOutTree(boxes, edges, height) {
  const children = Map.groupBy(edges, ({ from }) => from);
  let y = TRACK;
  /** @type {(number: number, left: number) => void} */
  const place = (number, left) => {
    Object.assign(boxes[number], { x: left + boxes[number].width / 2, y });
    y += height + TRACK;
    for (const { to } of children.get(number) ?? []) place(to, left + GRID + TRACK);
  };
  place(0, TRACK);
  const paths = edges.map(({ from, to }) => {
    const [parent, child] = [boxes[from], boxes[to]];
    return `M${parent.x - parent.width / 2 + TRACK} ${parent.y + height}V${child.y + height / 2}H${child.x - child.width / 2}`;
  });
  return { paths, view: [0, 0, Math.max(...boxes.map(({ x, width }) => x + width / 2)) + TRACK, y] };
}
