//! The text of the gated form: the IR's own, with gates in the place of phis.
//!
//! A short γ that is used once is written inside its user. Any other gate gets a line and a name
//! of its own, ahead of its first use. To have the IR's printer name them, they become stand-in
//! instructions in a copy of the function.

use cpu0_ir::text::Printer;
use cpu0_ir::{Function, Module, Op, Symbols, Type, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{Gate, Gated, Irreducible, Node};

/// How deeply gates may nest on one line.
const DEEPEST_LINE: usize = 3;

/// The gated form of each function of a module. One that is irreducible keeps its phis, and says so.
pub fn print(module: &Module) -> String {
    module.functions.iter().map(|function| print_function(&module.symbols, function)).join("\n")
}

fn print_function(symbols: &Symbols, function: &Function) -> String {
    let gated = match Gated::new(function) {
        Ok(gated) => gated,
        Err(Irreducible { from, to }) => {
            let printer = Printer::new(symbols, function);
            let (from, to) = (printer.block(from), printer.block(to));
            return format!(
                "; irreducible: the cycle closed by {from} -> {to} has several ways in, so the phis stay\n{}",
                printer.function()
            );
        }
    };
    let (named, stands_alone) = (FxHashMap::default(), standing_alone(&gated));
    let mut listing = Listing { gated: &gated, function: function.clone(), named, stands_alone };
    let order = Printer::new(symbols, function).order().to_vec();
    for &block in &order {
        for value in std::mem::take(&mut listing.function[block]) {
            let lines = listing.lines_for(value);
            listing.function[block].extend(lines);
        }
    }
    let printer = Printer::new(symbols, &listing.function);
    let gate_of: FxHashMap<Value, usize> =
        listing.named.iter().map(|(&gate, &value)| (value, gate)).collect();
    printer.function_with(|value| match (gate_of.get(&value), gated.phis.get(&value)) {
        (Some(&gate), _) => format!("{} = {}", printer.value(value), listing.gate(&printer, gate)),
        (_, Some(&node)) => format!("{} = {}", printer.value(value), listing.node(&printer, node)),
        _ => printer.instruction(value),
    })
}

/// Which gates get a line of their own.
fn standing_alone(gated: &Gated) -> Vec<bool> {
    let mut uses = vec![0; gated.gates.len()];
    for node in gated.gates.iter().flat_map(Gate::operands).chain(gated.phis.values().copied()) {
        if let Node::Gate(gate) = node {
            uses[gate] += 1;
        }
    }
    let mut depths: Vec<usize> = Vec::new();
    for (gate, uses) in gated.gates.iter().zip(uses) {
        let depth_of = |node| if let Node::Gate(inner) = node { depths[inner] } else { 0 };
        let depth = 1 + gate.operands().into_iter().map(depth_of).max().unwrap_or(0);
        depths.push(match gate {
            Gate::Not(_) | Gate::Mu { .. } => depth,
            Gate::Gamma { .. } | Gate::Cases { .. } if uses == 1 && depth <= DEEPEST_LINE => depth,
            _ => 0,
        });
    }
    depths.into_iter().map(|depth| depth == 0).collect()
}

struct Listing<'a> {
    gated: &'a Gated,
    function: Function,
    /// The stand-in of each gate that has a line.
    named: FxHashMap<usize, Value>,
    stands_alone: Vec<bool>,
}

impl Listing<'_> {
    /// The stand-ins of the gates that an instruction is the first to use, and then itself.
    fn lines_for(&mut self, value: Value) -> Vec<Value> {
        let gated = self.gated;
        let eta_for = |operand| gated.operands.get(&(value, operand)).copied();
        let etas = self.function[value].operands().into_iter().filter_map(eta_for);
        let mut pending: Vec<Node> = etas.chain(gated.phis.get(&value).copied()).collect();
        let mut new = Vec::new();
        while let Some(node) = pending.pop() {
            let Node::Gate(gate) = node else { continue };
            if self.named.contains_key(&gate) {
                continue;
            } else if self.stands_alone[gate] {
                new.push((gate, self.name(gate)));
            }
            pending.extend(gated.gates[gate].operands());
        }
        self.function[value].map_operands(|operand| {
            if let Some(Node::Gate(gate)) = eta_for(operand) { self.named[&gate] } else { operand }
        });
        new.into_iter().sorted_unstable().map(|entry| entry.1).chain([value]).collect()
    }

    fn name(&mut self, gate: usize) -> Value {
        let mut source = Node::Gate(gate);
        while let Node::Gate(inner) = source
            && let Gate::Eta { value, .. } = self.gated.gates[inner]
        {
            source = value;
        }
        let (name, ty) = match source {
            Node::Value(value) => match self.function.names.get(&value) {
                Some(name) => (format!("{name}.last"), self.function.ty(value)),
                None => ("last".to_owned(), self.function.ty(value)),
            },
            _ => ("gate".to_owned(), Type::I32),
        };
        let stand_in = self.function.create(Op::Phi(Vec::new()), ty, Default::default());
        self.function.names.insert(stand_in, name);
        self.named.insert(gate, stand_in);
        stand_in
    }

    fn node(&self, printer: &Printer, node: Node) -> String {
        match node {
            Node::Value(value) => printer.value(value),
            Node::Truth(truth) => truth.to_string(),
            Node::Gate(gate) if self.named.contains_key(&gate) => printer.value(self.named[&gate]),
            Node::Gate(gate) => self.gate(printer, gate),
        }
    }

    fn gate(&self, printer: &Printer, gate: usize) -> String {
        let gate = &self.gated.gates[gate];
        let mut operands: Vec<String> =
            gate.operands().into_iter().map(|node| self.node(printer, node)).collect();
        let letter = match gate {
            Gate::Not(_) => return format!("¬{}", operands[0]),
            Gate::Gamma { .. } => 'γ',
            Gate::Cases { cases, .. } => {
                let labels = cases.iter().map(|case| case.0.to_string()).chain(["else".to_owned()]);
                for (operand, label) in operands[1..].iter_mut().zip(labels) {
                    *operand = format!("{label}: {operand}");
                }
                'γ'
            }
            Gate::Mu { .. } => 'μ',
            Gate::Eta { .. } => 'η',
        };
        format!("{letter}({})", operands.join(", "))
    }
}
