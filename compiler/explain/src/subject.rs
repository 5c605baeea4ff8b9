//! A function under inspection.

use cpu0_ir::analysis::{Cfg, DominatorTree, EdgeKind};
use cpu0_ir::text::Printer;
use cpu0_ir::{Block, Function, Id, Symbols, Value};
use cpu0_llvm::{Outline, Statement};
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
    /// If `function` is the outline of what a `.ll` file says: that, and the IR made of the same text.
    pub written: Option<(&'a Outline, &'a Function)>,
}

impl<'a> Subject<'a> {
    pub fn new(symbols: &'a Symbols, function: &'a Function) -> Self {
        let cfg = Cfg::new(function);
        let dominators = DominatorTree::new(&cfg);
        let printer = Printer::new(symbols, function);
        Subject { symbols, function, printer, cfg, dominators, written: None }
    }

    /// A function in the words of its `.ll` file.
    pub fn as_written(symbols: &'a Symbols, outline: &'a Outline, ir: &'a Function) -> Self {
        Subject { written: Some((outline, ir)), ..Subject::new(symbols, &outline.function) }
    }

    pub fn statement(&self, instruction: Value) -> Option<&'a Statement> {
        self.written?.0.statements.get(&instruction)
    }

    /// A value, as an operand.
    pub fn value(&self, value: Value) -> String {
        let name = self.written.and_then(|_| self.function.names.get(&value));
        name.map_or_else(|| self.printer.value(value), String::clone)
    }

    /// An instruction, with the name of its result.
    pub fn instruction(&self, value: Value) -> String {
        self.statement(value).map_or_else(|| self.printer.instruction(value), |it| it.text.clone())
    }

    /// The same, without that name.
    pub fn operation(&self, value: Value) -> String {
        self.statement(value)
            .map_or_else(|| self.printer.operation(value), |it| it.operation.clone())
    }

    /// The instructions of a block, less the one that an outline adds.
    pub fn code(&self, block: Block) -> &'a [Value] {
        let all = &self.function[block];
        &all[..all.len() - usize::from(self.written.is_some())]
    }

    /// Every block, in the order of the text.
    pub fn order(&self) -> Vec<Block> {
        match self.written {
            Some(_) => self.function.live_blocks().collect(),
            None => self.printer.order().to_vec(),
        }
    }

    /// The reachable blocks, in the order of the text.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.sorted(self.cfg.reverse_postorder())
    }

    /// Their instructions.
    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks().flat_map(|block| self.code(block).iter().copied())
    }

    pub fn label(&self, block: Block) -> String {
        match self.written {
            _ if block.index() == self.cfg.block_count() => EXIT.to_owned(),
            Some(_) => self.function.blocks[block].name.to_string(),
            None => self.printer.block(block),
        }
    }

    /// Some reachable blocks, in the order of the text.
    pub fn sorted(&self, blocks: &[Block]) -> std::vec::IntoIter<Block> {
        let is_written = self.written.is_some();
        let place =
            |&block: &Block| if is_written { block.index() } else { self.cfg.position(block) };
        blocks.iter().copied().sorted_by_key(place)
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
