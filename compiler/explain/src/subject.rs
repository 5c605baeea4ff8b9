//! A function under inspection.

use cpu0_ir::analysis::{Cfg, DominatorTree, EdgeKind};
use cpu0_ir::text::Printer;
use cpu0_ir::{Block, Function, Id, Symbols, Value};
use itertools::Itertools;

/// The name of the node that [`Cfg::reversed`] adds. No label can look like it.
const EXIT: &str = "(exit)";

/// A function, with the names of its text form and the analyses that every view needs.
pub(crate) struct Subject<'a> {
    pub symbols: &'a Symbols,
    pub function: &'a Function,
    pub printer: Printer<'a>,
    pub cfg: Cfg,
    pub dominators: DominatorTree,
}

impl<'a> Subject<'a> {
    pub fn new(symbols: &'a Symbols, function: &'a Function) -> Self {
        let cfg = Cfg::new(function);
        let dominators = DominatorTree::new(&cfg);
        Subject { symbols, function, printer: Printer::new(symbols, function), cfg, dominators }
    }

    /// The reachable blocks, in the order of the text.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.cfg.reverse_postorder().iter().copied()
    }

    /// Their instructions.
    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks().flat_map(|block| self.function[block].iter().copied())
    }

    pub fn label(&self, block: Block) -> String {
        let is_exit = block.index() == self.cfg.block_count();
        if is_exit { EXIT.to_owned() } else { self.printer.block(block) }
    }

    /// Some reachable blocks, in the order of the text.
    pub fn sorted(&self, blocks: &[Block]) -> std::vec::IntoIter<Block> {
        blocks.iter().copied().sorted_by_key(|&block| self.cfg.position(block))
    }

    /// Their labels.
    pub fn labels(&self, blocks: &[Block]) -> Vec<String> {
        self.sorted(blocks).map(|block| self.label(block)).collect()
    }

    pub fn edge_kind(&self, from: Block, to: Block) -> &'static str {
        match self.cfg.edge_kind(from, to) {
            EdgeKind::Tree => "tree",
            EdgeKind::Forward => "forward",
            EdgeKind::Retreating if self.dominators.dominates(to, from) => "back",
            EdgeKind::Retreating => "retreating",
            EdgeKind::Cross => "cross",
        }
    }
}
