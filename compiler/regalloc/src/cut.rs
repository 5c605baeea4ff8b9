//! Minimum cuts, which place both reloads and stores.
//!
//! Flow is pushed from [`NEAR`] to [`FAR`] by depth-first searches (Ford and Fulkerson), each of
//! which fills many paths. What the last one reaches is the near side of the cheapest cut, and of
//! all such cuts the one closest to `NEAR`.

use cpu0_ids::Table;

cpu0_ids::ids! { pub(crate) struct Node; }

/// A yes or no for each node.
pub(crate) type Marks = Table<Node, bool>;

pub(crate) const NEAR: Node = Node(0);
pub(crate) const FAR: Node = Node(1);

const NO_ARC: u32 = u32::MAX;
/// Capacities are whole numbers, so that a full arc is exactly full.
const UNITS_PER_INSTRUCTION: f32 = 1024.0;
const LARGEST_CAPACITY: u64 = 1 << 52;
/// The search gives up after this many steps for each arc, and settles for a dearer cut.
const STEPS_PER_ARC: usize = 48;

/// Arcs come in pairs: `index ^ 1` leads back.
struct Arc {
    to: Node,
    next: u32,
    room: u64,
}

pub(crate) struct Network {
    first_arc: Table<Node, u32>,
    arcs: Vec<Arc>,
    /// The nodes that count as `FAR` itself.
    pinned: Marks,
}

/// A node on the search's path, with the flow that it has yet to pass on, and the flow that it has sent.
struct Frame {
    node: Node,
    left: u64,
    sent: u64,
}

impl Network {
    pub fn new(node_count: usize) -> Self {
        let mut pinned = Table::filled(node_count, false);
        pinned[FAR] = true;
        let first_arc = Table::filled(node_count, NO_ARC);
        Self { first_arc, arcs: Vec::with_capacity(3 * node_count), pinned }
    }

    /// It costs `price` to have `from` on the near side and `to` on the far side.
    pub fn connect(&mut self, from: Node, to: Node, price: f32) {
        let capacity = ((price * UNITS_PER_INSTRUCTION) as u64).clamp(1, LARGEST_CAPACITY);
        for (from, to, room) in [(from, to, capacity), (to, from, 0)] {
            let next = std::mem::replace(&mut self.first_arc[from], self.arcs.len() as u32);
            self.arcs.push(Arc { to, next, room });
        }
    }

    /// Keeps a node on the far side at any price.
    pub fn pin(&mut self, node: Node) {
        self.pinned[node] = true;
    }

    /// Which nodes are on the near side, and the price of the cut.
    pub fn solve(mut self) -> (Marks, f32) {
        let mut steps = STEPS_PER_ARC * self.arcs.len();
        let mut stack = Vec::new();
        let near = loop {
            let mut closed = Table::filled(self.pinned.len(), false);
            if self.search(&mut closed, &mut stack, &mut steps) == 0 {
                break closed;
            }
        };
        let crossing = self.arcs.chunks(2).filter(|pair| near[pair[1].to] && !near[pair[0].to]);
        let price = crossing.map(|pair| (pair[0].room + pair[1].room) as f32).sum::<f32>()
            / UNITS_PER_INSTRUCTION;
        (near, price)
    }

    /// Sends what one search can, and returns how much. It leaves `closed` the nodes that could not
    /// pass on all they were offered. Once out of steps it sends nothing, and only explores.
    fn search(&mut self, closed: &mut Marks, stack: &mut Vec<Frame>, steps: &mut usize) -> u64 {
        let mut cursors = self.first_arc.clone();
        let mut top = Frame { node: NEAR, left: u64::MAX, sent: 0 };
        closed[NEAR] = true;
        loop {
            *steps = steps.saturating_sub(1);
            let cursor = &mut cursors[top.node];
            // Either the top node is done and reports to its parent, or it tries its next arc. Flow
            // that gets through, by either way, is then booked on the arc under the cursor.
            let amount = if top.left == 0 || *cursor == NO_ARC {
                closed[top.node] = top.left > 0;
                let Some(parent) = stack.pop() else { return top.sent };
                std::mem::replace(&mut top, parent).sent
            } else {
                let Arc { to, next, room } = self.arcs[*cursor as usize];
                let pinned = self.pinned[to];
                if room == 0 || closed[to] || pinned && *steps == 0 {
                    *cursor = next;
                    continue;
                }
                let offer = room.min(top.left);
                if !pinned {
                    closed[to] = true;
                    let next = Frame { node: to, left: offer, sent: 0 };
                    stack.push(std::mem::replace(&mut top, next));
                    continue;
                }
                offer
            };
            let arc = cursors[top.node] as usize;
            self.arcs[arc].room -= amount;
            self.arcs[arc ^ 1].room += amount;
            top.left -= amount;
            top.sent += amount;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const NODES: u32 = 8;

    proptest! {
        #![proptest_config(crate::tests::config(500))]
        #[test]
        fn no_cut_is_cheaper(arcs in prop::collection::vec((0..NODES, 0..NODES, 1..20_u8), 0..24)) {
            let mut network = Network::new(NODES as usize);
            arcs.iter().for_each(|&(from, to, price)| network.connect(Node(from), Node(to), price.into()));
            let (near, price) = network.solve();
            let price_of = |is_near: &dyn Fn(u32) -> bool| -> u32 {
                arcs.iter().filter(|arc| is_near(arc.0) && !is_near(arc.1)).map(|arc| u32::from(arc.2)).sum()
            };
            let sides = (0..1_u32 << NODES).filter(|side| side >> NEAR.0 & 1 == 1 && side >> FAR.0 & 1 == 0);
            let cheapest = sides.map(|side| price_of(&|node| side >> node & 1 == 1)).min().unwrap();
            prop_assert_eq!(price_of(&|node| near[Node(node)]), cheapest);
            prop_assert_eq!(price, cheapest as f32);
        }
    }
}
