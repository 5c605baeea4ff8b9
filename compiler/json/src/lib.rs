//! Passes and register allocators in any language. `docs/json.md` describes the formats.
//!
//! Such a pass or allocator is a *filter*: a function from bytes to bytes. Whether a process stands
//! behind it is the caller's business. Nothing that it answers is taken on trust.

mod allocation;
mod body;
mod debug;
mod document;
mod read;
mod schema;
mod write;

use cpu0_ir::Module;
use cpu0_opt::{ModuleContext, Pass};

pub use allocation::allocator;
pub use cpu0_opt::Failure;
pub use document::{Error, parse};
pub use read::module_from_json;
pub use write::module_to_json;

/// A pass that gives the module to `filter`, and goes on with the one that comes back.
pub fn pass(
    name: impl Into<String>,
    filter: impl Fn(&[u8]) -> Result<Vec<u8>, Failure> + Send + Sync + 'static,
) -> Pass {
    let run = move |module: &mut Module, context: &mut ModuleContext| -> Result<bool, Failure> {
        let question = module_to_json(module);
        let mut answer = module_from_json(&filter(question.as_bytes())?)?;
        if answer.little_endian != module.little_endian {
            return Err("a pass cannot change `endian`".into());
        }
        answer.is_optimised = module.is_optimised;
        context.meter.count("calls", 1);
        context.meter.count("instructions in", instruction_count(module));
        context.meter.count("instructions out", instruction_count(&answer));
        // Later passes break ties by ids, which reading gives out anew. So what is the same stays.
        let changed = module_to_json(&answer) != question;
        if changed {
            *module = answer;
        }
        Ok(changed)
    };
    Pass::module(name, run)
}

fn instruction_count(module: &Module) -> usize {
    module.functions.iter().map(cpu0_ir::Function::instruction_count).sum()
}
