//! Random functions, valid by construction: any graph, every kind of operand, in or out of SSA form.

use proptest::prelude::*;

use super::{only, register};
use crate::*;

/// The values that are alive throughout. A step names them by number, modulo their count.
type Name = usize;

#[derive(Clone, Debug)]
enum Step {
    Compute(Name, Name, Name),

    Tied(Name, Name, Name),

    Constant(Name, bool),
    Store(Name, Name),
    /// A result, two arguments and the callee's address.
    Call(Name, Name, Name, Name),
    /// A result in a fixed register, of an instruction that clobbers another.
    Fixed(Name, Name),
}

#[derive(Clone, Debug)]
struct BlockPlan {
    steps: Vec<Step>,
    /// Besides the next block, which keeps every block reachable.
    targets: Vec<usize>,
    tested: Option<Name>,
    /// A bit for each name that the block may change or merge.
    changing: u16,
    rotation: usize,
    frequency: u8,
    depth: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Plan {
    names: usize,
    blocks: Vec<BlockPlan>,
    is_ssa: bool,
    returns_twice: bool,
}

pub(super) fn plan() -> impl Strategy<Value = Plan> {
    let name = || 0..16_usize;
    let step = prop_oneof![
        4 => (name(), name(), name()).prop_map(|(a, b, c)| Step::Compute(a, b, c)),
        2 => (name(), name(), name()).prop_map(|(a, b, c)| Step::Tied(a, b, c)),
        2 => (name(), any::<bool>()).prop_map(|(a, cheap)| Step::Constant(a, cheap)),
        3 => (name(), name()).prop_map(|(a, b)| Step::Store(a, b)),
        1 => (name(), name(), name(), name()).prop_map(|(a, b, c, d)| Step::Call(a, b, c, d)),
        1 => (name(), name()).prop_map(|(a, b)| Step::Fixed(a, b)),
    ];
    let (steps, targets) =
        (prop::collection::vec(step, 0..8), prop::collection::vec(0..24_usize, 0..3));
    let block =
        (
            steps,
            targets,
            prop::option::of(name()),
            any::<u16>(),
            0..4_usize,
            any::<u8>(),
            0..4_usize,
        )
            .prop_map(|(steps, targets, tested, changing, rotation, frequency, depth)| {
                BlockPlan { steps, targets, tested, changing, rotation, frequency, depth }
            });
    (2..14_usize, prop::collection::vec(block, 2..16), any::<bool>(), prop::bool::weighted(0.1))
        .prop_map(|(names, blocks, is_ssa, returns_twice)| Plan {
            names,
            blocks,
            is_ssa,
            returns_twice,
        })
}

struct Builder<'a> {
    plan: &'a Plan,
    function: Function,
    current: Vec<Variable>,
    next_variable: u32,
    call_clobbers: RegSet,
}

impl Plan {
    pub fn build(&self, call_clobbers: RegSet) -> Function {
        let phis = self.names * (self.blocks.len() + 1);
        let mut function = Function::new(phis + 24 * self.blocks.len());
        function.returns_twice = self.returns_twice;
        let outer = function.add_loop(None);
        let loops = [
            None,
            Some(outer),
            Some(function.add_loop(Some(outer))),
            Some(function.add_loop(None)),
        ];
        let current = (0..self.names as u32).map(Variable).collect();
        let mut builder =
            Builder { plan: self, function, current, next_variable: phis as u32, call_clobbers };
        for (index, block) in self.blocks.iter().enumerate() {
            builder
                .function
                .start_block(f32::from(block.frequency).powi(2) / 256.0, loops[block.depth]);
            if index == 0 {
                builder.define_all();
            } else {
                builder.current = (0..self.names).map(|name| self.on_entry(index, name)).collect();
            }
            block.steps.iter().for_each(|step| builder.step(step));
            builder.terminate(index, block);
        }
        builder.function
    }

    /// In SSA form, the names that the entry block does not list never change and need no phi.
    fn is_changing(&self, name: Name) -> bool {
        !self.is_ssa || self.blocks[0].changing >> name & 1 == 1
    }

    fn on_entry(&self, block: usize, name: Name) -> Variable {
        Variable(if self.is_ssa && self.is_changing(name) {
            block * self.names + name
        } else {
            name
        } as u32)
    }
}

impl Builder<'_> {
    fn define_all(&mut self) {
        let parameters = [0, 1].map(|index| {
            Operand::new(self.current[index], Role::FixedDef(register(index as u8 + 1)))
        });
        self.function.push(&parameters, RegSet::EMPTY);
        for (name, &variable) in self.current.iter().enumerate().skip(2) {
            match name % 4 {
                0 => self.function.push_constant(variable, 1.0),
                1 => self.function.push_constant(variable, 2.0),
                _ => self.function.push(&[Operand::new(variable, Role::Def)], RegSet::EMPTY),
            };
        }
    }

    fn get(&self, name: Name) -> Variable {
        self.current[name % self.plan.names]
    }

    fn read(&self, name: Name) -> Operand {
        Operand::new(self.get(name), Role::Use)
    }

    fn fresh(&mut self) -> Variable {
        self.next_variable += 1;
        Variable(self.next_variable - 1)
    }

    fn define(&mut self, name: Name) -> Variable {
        let name = name % self.plan.names;
        if !self.plan.is_ssa {
            return self.current[name];
        }
        let variable = self.fresh();
        if self.plan.is_changing(name) {
            self.current[name] = variable;
        }
        variable
    }

    fn push(&mut self, uses: &[Operand], result: Name, role: Role, clobbers: RegSet) {
        let result = self.define(result);
        let is_early = matches!(role, Role::TiedDef(input) if input != result);
        let variable = if is_early && !self.plan.is_ssa { self.fresh() } else { result };
        self.function.push(&[&[Operand::new(variable, role)], uses].concat(), clobbers);
        if variable != result {
            self.function.push(&[Operand::new(result, Role::TiedDef(variable))], RegSet::EMPTY);
        }
    }

    fn step(&mut self, step: &Step) {
        let none = RegSet::EMPTY;
        match *step {
            Step::Compute(to, left, right) => {
                self.push(&[self.read(left), self.read(right)], to, Role::Def, none)
            }
            Step::Tied(to, input, other) => {
                self.push(&[self.read(other)], to, Role::TiedDef(self.get(input)), none)
            }
            Step::Constant(to, is_cheap) => {
                let to = self.define(to);
                self.function.push_constant(to, if is_cheap { 1.0 } else { 2.0 });
            }
            Step::Store(value, address) => {
                _ = self.function.push(&[self.read(value), self.read(address)], none)
            }
            Step::Call(to, first, second, callee) => {
                let argument =
                    |name, at| Operand::new(self.get(name), Role::FixedUse(register(at)));
                let uses = [argument(first, 1), argument(second, 12), self.read(callee)];
                self.push(&uses, to, Role::FixedDef(register(0)), self.call_clobbers);
            }
            Step::Fixed(to, from) => {
                self.push(&[self.read(from)], to, Role::FixedDef(register(13)), only(0))
            }
        }
    }

    fn terminate(&mut self, index: usize, block: &BlockPlan) {
        let plan = self.plan;
        let tested: Vec<_> = block.tested.iter().map(|&name| self.read(name)).collect();
        self.function.push(&tested, if block.rotation == 3 { only(0) } else { RegSet::EMPTY });
        let others = block.targets.iter().map(|target| 1 + target % (plan.blocks.len() - 1));
        for target in (index + 1..plan.blocks.len()).take(1).chain(others) {
            // Rotated names make the phis swap values, and so make cycles of moves.
            let is_rotated = |name: Name| block.changing >> name & 1 == 1;
            let names = (0..plan.names).filter(|&name| {
                plan.is_changing(name) && (plan.is_ssa || is_rotated(name) && block.rotation > 1)
            });
            let source =
                |name| self.get(if is_rotated(name) { name + block.rotation } else { name });
            let copies: Vec<_> =
                names.map(|name| (plan.on_entry(target, name), source(name))).collect();
            self.function.add_edge(Block(target as u32), copies);
        }
    }
}
