//! Reaching globals with one instruction.
//!
//! An address below 32 KiB fits a load's own offset, which saves the `lui`. The code generator must
//! know which data lie there before the linker has placed any. So the driver guesses, the linker
//! puts the guessed data first and checks every use, and a wrong guess costs only another try.

use crate::Compiler;
use crate::error::Result;
use crate::program::Parts;
use cpu0_elf::Executable;
use cpu0_ir::Module;
use std::sync::Arc;

impl Compiler {
    /// Compiles and links the one module of a program.
    pub(crate) fn link_with_near_data(
        &mut self,
        name: &str,
        module: &Module,
        parts: &Parts,
    ) -> Result<Executable> {
        let unit = self.to_assembly(module)?;
        let object = self.assemble(name, &unit)?;
        self.link_objects(vec![Arc::new(object)], parts)
            .map_err(|errors| self.painter().elf_errors(errors))
    }
}
