//! Adds the likely cause to a finding whose rule alone would not help a beginner.

use cpu0_isa::Reg;
use cpu0_machine::{Finding, Machine};

use crate::stack_arguments;
use crate::trap::Trap;

/// The machine must be as it stopped or paused on the finding.
pub fn advised(machine: &Machine, finding: &Finding) -> Finding {
    let image = machine.image();
    let is_in = |name| image.symbols.owner(finding.pc).is_some_and(|it| it.name == name);
    let uses_stack = finding.instruction.is_some_and(|it| it.rb == Reg::SP);
    let advice = match finding.kind {
        // Each round of a trap may pop a frame, until there is no stack left.
        "bad-address" | "stack-overflow" if uses_stack => {
            Trap::around(machine).map(|trap| trap.cause(machine))
        }
        "bad-address" | "null-access" if is_in("__print_string") => {
            Some("print_string takes the address of a string in $a0, as `la` gives it".into())
        }
        "read-only-write" if image.is_assembly(finding.pc) => {
            Some("a variable belongs after `.data`".into())
        }
        _ => None,
    };
    let advice = advice.or_else(|| stack_arguments::advice(machine, finding));
    let advice = advice.map(|advice| format!("; {advice}")).unwrap_or_default();
    Finding { message: finding.message.clone() + &advice, ..*finding }
}
