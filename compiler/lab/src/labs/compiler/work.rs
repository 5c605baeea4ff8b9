//! Whether a pass did its work. Each test looks for work that is *left*, and asks only for what
//! every textbook method achieves. So it does not matter how the student got there.

use cpu0_ir::analysis::{Cfg, DefUse, DominatorTree, LoopForest};
use cpu0_ir::text::Printer;
use cpu0_ir::{BinaryOp, Function, Module, Op, Value};
use itertools::Itertools;

use crate::frame::Failure;

fn undone(module: &Module, function: &Function, at: Value, what: &str, wanted: &str) -> Failure {
    let instruction = Printer::new(&module.symbols, function).instruction(at);
    let cause = format!("in @{}, the work is not done: {what}", module.name_of(function));
    Failure::new("undone", cause).with(wanted, instruction.trim())
}

/// No instruction that is in use may still fit a rule of the handout.
pub fn local_opts(_: &Module, after: &Module) -> Result<(), Failure> {
    for function in &after.functions {
        let uses = DefUse::new(function);
        for value in function.instructions().filter(|&value| !uses.users(value).is_empty()) {
            if let Some((what, wanted)) = fitting_rule(function, &uses, value) {
                return Err(undone(after, function, value, what, wanted));
            }
        }
    }
    Ok(())
}

fn fitting_rule(
    function: &Function,
    uses: &DefUse,
    value: Value,
) -> Option<(&'static str, &'static str)> {
    use BinaryOp::*;
    with_constant(function, value).find_map(|(op, operand, constant)| {
        let is_power = constant > 1 && constant.count_ones() == 1;
        let cancels = |inverse| {
            uses.block_of(operand) == uses.block_of(value)
                && with_constant(function, operand).any(|it| (it.0, it.2) == (inverse, constant))
        };
        match (op, constant) {
            (Add | Sub | Or | Xor | Shl | LogicalShr | ArithmeticShr, 0)
            | (Mul | SignedDiv | UnsignedDiv, 1) => {
                Some(("an identity is left", "its users use the other operand"))
            }
            (Mul | UnsignedDiv, _) if is_power => Some(("a strength is not reduced", "a shift")),
            (UnsignedRem, _) if is_power => Some(("a strength is not reduced", "an `and`")),
            (Add | Sub, _) if cancels(if op == Add { Sub } else { Add }) => {
                Some(("two instructions cancel", "its users use the value from before both"))
            }
            _ => None,
        }
    })
}

/// The ways to read an instruction as `operand op constant`.
fn with_constant(
    function: &Function,
    value: Value,
) -> impl Iterator<Item = (BinaryOp, Value, i64)> {
    let readings = match function[value] {
        Op::Binary(op, left, right) if function.ty(value).is_integer() => {
            [Some((op, left, right)), op.is_commutative().then_some((op, right, left))]
        }
        _ => [None, None],
    };
    readings.into_iter().flatten().filter_map(|(op, x, c)| Some((op, x, function.as_signed(c)?)))
}

/// The loads and stores of variables must be gone. They are counted, so that it does not help to
/// rename a slot, or to move it elsewhere.
pub fn ssa(before: &Module, after: &Module) -> Result<(), Failure> {
    let accesses = |it: &Function| it.instructions().filter_map(|at| it.scalar_access(at)).count();
    for old in &before.functions {
        let name = before.name_of(old);
        let new = after.functions.iter().find(|it| after.name_of(it) == name).expect("it is kept");
        let (most, left) = (accesses(old) - accesses_of_variables(old).len(), accesses(new));
        if left > most {
            let what = "a variable is still in memory";
            return Err(match accesses_of_variables(new).first() {
                Some(&access) => undone(after, new, access, what, "no load or store of this slot"),
                None => Failure::new("undone", format!("in @{name}, the work is not done: {what}"))
                    .with(format!("at most {most} loads and stores"), left),
            });
        }
    }
    Ok(())
}

/// A variable is a slot that is only loaded and stored, with one type and never as volatile.
fn accesses_of_variables(function: &Function) -> Vec<Value> {
    let uses = function
        .instructions()
        .flat_map(|user| function[user].operands().into_iter().map(move |operand| (operand, user)));
    let slots = uses.filter(|it| function.as_slot(it.0).is_some()).into_group_map();
    let variables = slots.into_iter().filter(|(slot, users)| {
        let type_of = |&user: &Value| {
            let (address, ty, access) = function.scalar_access(user)?;
            let escapes = matches!(function[user], Op::Store { value, .. } if value == *slot);
            (address == *slot && !escapes && !access.volatile).then_some(ty)
        };
        matches!(users.iter().map(type_of).all_equal_value(), Ok(Some(_)))
    });
    variables.flat_map(|(_, users)| users).sorted().collect()
}

/// No invariant expression may be left in a block that runs in every round, unless it can fault.
pub fn licm(_: &Module, after: &Module) -> Result<(), Failure> {
    for function in &after.functions {
        let (cfg, uses) = (Cfg::new(function), DefUse::new(function));
        let dominators = DominatorTree::new(&cfg);
        let loops = LoopForest::new(&cfg, &dominators);
        for id in loops.innermost_first() {
            let mut ends = loops.latches(id, &cfg);
            ends.extend(loops.exits(id, &cfg).into_iter().map(|(inside, _)| inside));
            let varies = |&it: &Value| uses.block_of(it).is_some_and(|at| loops.contains(id, at));
            let must_move = |&&value: &&Value| {
                let op = &function[value];
                let is_division = matches!(op, Op::Binary(op, ..) if op.is_division());
                op.is_expression() && !is_division && !op.operands().iter().any(varies)
            };
            let blocks = loops.blocks(id).iter();
            let certain =
                blocks.filter(|&&it| ends.iter().all(|&end| dominators.dominates(it, end)));
            if let Some(&value) = certain.flat_map(|&block| &function[block]).find(must_move) {
                let header = Printer::new(&after.symbols, function).block(loops.header(id));
                let what = format!("an invariant is still in the loop of {header}");
                return Err(undone(after, function, value, &what, "it is in the preheader"));
            }
        }
    }
    Ok(())
}
