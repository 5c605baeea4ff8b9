//! Dominators, frontiers, phi placement and loops, on random graphs, irreducible ones included.

use std::collections::BTreeSet;

use cpu0_ir::analysis::{Cfg, DominatorTree, Frontiers, LoopForest, PhiPlacement};
use cpu0_ir::{Block, Id};
use proptest::prelude::*;

/// The successors of each node. Nothing leads to node 0, the entry.
pub type Graph = Vec<Vec<usize>>;
type Nodes = BTreeSet<usize>;

pub fn graphs() -> impl Strategy<Value = Graph> {
    (2..12usize).prop_flat_map(|count| {
        let successors = |least| {
            proptest::collection::btree_set(1..count, least..3.min(count)).prop_map(Vec::from_iter)
        };
        proptest::collection::vec(prop_oneof![1 => successors(0), 5 => successors(1)], count)
    })
}

fn cfg_of(graph: &Graph) -> Cfg {
    let edges = graph.iter().enumerate().flat_map(|(from, targets)| {
        targets.iter().map(move |&to| (Block::new(from), Block::new(to)))
    });
    Cfg::from_edges(graph.len(), Block::new(0), edges.collect())
}

/// The nodes on paths from `start` that keep out of `avoided`.
pub fn reach(graph: &Graph, start: usize, avoided: Option<usize>) -> Nodes {
    let (mut seen, mut pending) = (Nodes::new(), vec![start]);
    while let Some(node) = pending.pop() {
        if Some(node) != avoided && seen.insert(node) {
            pending.extend(&graph[node]);
        }
    }
    seen
}

fn dominates(graph: &Graph, above: usize, below: usize) -> bool {
    reach(graph, 0, None).contains(&below) && !reach(graph, 0, Some(above)).contains(&below)
}

fn frontier(graph: &Graph, node: usize) -> Nodes {
    let dominated = (0..graph.len()).filter(|&other| dominates(graph, node, other));
    dominated
        .flat_map(|from| graph[from].clone())
        .filter(|&to| to == node || !dominates(graph, node, to))
        .collect()
}

fn nodes(blocks: &[Block]) -> Nodes {
    blocks.iter().map(|block| block.index()).collect()
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn dominance_means_lying_on_every_path(graph in graphs()) {
        let tree = DominatorTree::new(&cfg_of(&graph));
        let reachable = reach(&graph, 0, None);
        for (first, second) in (0..graph.len()).flat_map(|first| (0..graph.len()).map(move |second| (first, second))) {
            prop_assert_eq!(tree.dominates(Block::new(first), Block::new(second)), dominates(&graph, first, second));
            if reachable.contains(&first) && reachable.contains(&second) {
                let common: Nodes = (0..graph.len()).filter(|&node| dominates(&graph, node, first) && dominates(&graph, node, second)).collect();
                let nearest = tree.nearest_common_dominator(Block::new(first), Block::new(second)).index();
                prop_assert!(common.contains(&nearest) && common.iter().all(|&node| dominates(&graph, node, nearest)));
            }
        }
    }

    #[test]
    fn post_dominance_means_lying_on_every_way_out(graph in graphs()) {
        let reachable = reach(&graph, 0, None);
        let can_leave = |start, avoided| reach(&graph, start, avoided).iter().any(|&node| graph[node].is_empty());
        if reachable.iter().all(|&node| can_leave(node, None)) {
            let tree = DominatorTree::new(&cfg_of(&graph).reversed());
            for (&later, &earlier) in reachable.iter().flat_map(|later| reachable.iter().map(move |earlier| (later, earlier))) {
                prop_assert_eq!(tree.dominates(Block::new(later), Block::new(earlier)), !can_leave(earlier, Some(later)));
            }
        }
    }

    #[test]
    fn frontiers_are_where_dominance_ends(graph in graphs()) {
        let cfg = cfg_of(&graph);
        let frontiers = Frontiers::new(&cfg, &DominatorTree::new(&cfg));
        for node in 0..graph.len() {
            prop_assert_eq!(nodes(frontiers.of(Block::new(node))), frontier(&graph, node));
        }
    }

    #[test]
    fn phis_go_on_the_iterated_frontier(graph in graphs(), chosen in any::<u16>(), read in any::<u16>()) {
        let cfg = cfg_of(&graph);
        let definitions: Nodes = (0..graph.len()).filter(|node| chosen >> node & 1 == 1).collect();
        let mut expected = Nodes::new();
        for _ in 0..graph.len() {
            expected = definitions.union(&expected).flat_map(|&node| frontier(&graph, node)).collect();
        }
        let uses: Nodes = reach(&graph, 0, None).into_iter().filter(|node| read >> node & 1 == 1).collect();
        let mut live = uses.clone();
        for _ in 0..graph.len() {
            let passes_on = |node: &usize| !definitions.contains(node) && graph[*node].iter().any(|next| live.contains(next));
            live = (0..graph.len()).filter(passes_on).chain(uses.iter().copied()).collect();
        }
        let [definitions, uses] = [definitions, uses].map(|set| Vec::from_iter(set.into_iter().map(Block::new)));
        let module = cpu0_ir::text::parse("define void @f() {\nentry:\n  ret void\n}").unwrap();
        let dominators = DominatorTree::new(&cfg);
        let mut placement = PhiPlacement::new(&module.functions[0], &cfg, &dominators);
        prop_assert_eq!(nodes(&placement.pruned(&definitions, &uses).unwrap()), &expected & &live);
        prop_assert_eq!(nodes(&placement.iterated_frontier(&definitions)), expected);
    }

    #[test]
    fn a_loop_is_what_reaches_a_back_edge_without_the_header(graph in graphs()) {
        let cfg = cfg_of(&graph);
        let loops = LoopForest::new(&cfg, &DominatorTree::new(&cfg));
        for header in 0..graph.len() {
            let latches: Nodes = (0..graph.len()).filter(|&node| graph[node].contains(&header) && dominates(&graph, header, node)).collect();
            prop_assert_eq!(loops.is_header(Block::new(header)), !latches.is_empty());
            if let Some(id) = loops.loop_of(Block::new(header)).filter(|_| !latches.is_empty()) {
                let is_inside = |&node: &usize| node == header || !reach(&graph, node, Some(header)).is_disjoint(&latches);
                let expected: Nodes = reach(&graph, 0, None).into_iter().filter(is_inside).collect();
                prop_assert_eq!(&nodes(loops.blocks(id)), &expected);
                prop_assert!((0..graph.len()).all(|node| loops.contains(id, Block::new(node)) == expected.contains(&node)));
            }
        }
    }
}
