//! Mentions: the places where a value is read or written, seen from the value's side.
//!
//! An instruction's own operand *needs* a register. Everything else is a move in disguise (phis,
//! fixed and tied operands): it works from memory too, and is free if both ends agree.

use cpu0_ids::Table;
use cpu0_isa::Reg;

use crate::flow::Flow;
use crate::function::{Operand, Role};
use crate::ids::{Edge, Instruction, Variable};
use crate::position::{Point, Segment};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    /// Read and written in one register.
    Modify,
    /// Written by a phi, on one of the edges into the block.
    Arrive(Edge),
}

/// The other end of a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Partner {
    Register(Reg),
    Variable(Variable, Point),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mention {
    /// No split falls inside these.
    pub points: Segment,
    pub access: Access,
    /// `None` where the instruction itself needs the value in a register.
    pub partner: Option<Partner>,
    /// The price of one instruction here.
    pub price: f32,
}

impl Mention {
    pub fn needs_register(&self) -> bool {
        self.partner.is_none()
    }

    pub fn reads(&self) -> bool {
        matches!(self.access, Access::Read | Access::Modify)
    }

    /// Whether it gives a new value inside the block.
    pub fn writes(&self) -> bool {
        matches!(self.access, Access::Write | Access::Modify)
    }
}

/// Visits every mention, in order but for those of phi results. `name` renames variables, and a
/// move between two variables of one name is no mention at all.
pub(crate) fn for_each_mention(
    flow: &Flow,
    name: &Table<Variable, Variable>,
    visit: impl FnMut(Variable, Mention),
) {
    let function = flow.function;
    let mut scanner = Scanner { flow, name, price: 0.0, visit };
    for block in function.blocks.keys() {
        scanner.price = flow.price(block);
        function.instructions_of(block).for_each(|instruction| scanner.instruction(instruction));
        for edge in function.edges_from(block) {
            scanner.price = flow.edges[edge].price;
            let (before, after) = flow.edges[edge].ends;
            for &(to, from) in function.copies(edge) {
                let (to, from) = (name[to], name[from]);
                if to != from {
                    scanner.moved(from, before, Access::Read, Partner::Variable(to, after));
                    scanner.moved(to, after, Access::Arrive(edge), Partner::Variable(from, before));
                }
            }
        }
    }
}

struct Scanner<'a, F> {
    flow: &'a Flow<'a>,
    name: &'a Table<Variable, Variable>,
    price: f32,
    visit: F,
}

impl<F: FnMut(Variable, Mention)> Scanner<'_, F> {
    fn instruction(&mut self, at: Instruction) {
        let operands = self.flow.function.operands(at);
        let (gap, read, end) = (at.gap_point(), at.read_point(), at.end_point());
        // Three rounds keep the mentions of each variable in order: before, reading, writing.
        for operand in operands {
            match operand.role {
                Role::FixedUse(register) => {
                    self.moved(operand.variable, gap, Access::Read, Partner::Register(register))
                }
                Role::TiedDef(input) if !self.same(input, operand.variable) => {
                    let result = Partner::Variable(self.name[operand.variable], read);
                    self.moved(input, gap, Access::Read, result);
                }
                _ => {}
            }
        }
        for (index, operand) in operands.iter().enumerate() {
            // A variable is read once, however many operands name it.
            let covers = |(other_index, other): (usize, &Operand)| {
                self.same(other.variable, operand.variable)
                    && (matches!(other.role, Role::TiedDef(_))
                        || other.role == Role::Use && other_index < index)
            };
            if operand.role == Role::Use && !operands.iter().enumerate().any(covers) {
                self.needed(operand.variable, Segment::point(read), Access::Read);
            }
        }
        for operand in operands {
            let variable = operand.variable;
            match operand.role {
                Role::TiedDef(input) if self.same(input, variable) => {
                    self.needed(variable, Segment::new(read, end), Access::Modify)
                }
                Role::TiedDef(_) => self.needed(variable, Segment::new(read, end), Access::Write),
                Role::Def => {
                    self.needed(variable, Segment::new(at.clobber_point(), end), Access::Write)
                }
                Role::FixedDef(register) => {
                    self.moved(variable, end, Access::Write, Partner::Register(register))
                }
                Role::Use | Role::FixedUse(_) => {}
            }
        }
    }

    fn same(&self, first: Variable, second: Variable) -> bool {
        self.name[first] == self.name[second]
    }

    fn moved(&mut self, variable: Variable, point: Point, access: Access, partner: Partner) {
        let (points, partner) = (Segment::point(point), Some(partner));
        (self.visit)(self.name[variable], Mention { points, access, partner, price: self.price });
    }

    fn needed(&mut self, variable: Variable, points: Segment, access: Access) {
        let mention = Mention { points, access, partner: None, price: self.price };
        (self.visit)(self.name[variable], mention);
    }
}
