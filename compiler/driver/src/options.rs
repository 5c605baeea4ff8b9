//! Everything that bears on how inputs are compiled and linked.

use crate::Call;
use cpu0_codegen::Goal;
use cpu0_ir::{Function, Module};
use cpu0_isa::{Abi, Cpu, Endian, Opcodes};
use cpu0_opt::{Level, Tune};
use cpu0_syntax::MacroOption;

/// The settings of a [`crate::Compiler`]. The default is that of a bare command line, and
/// [`Options::from_flags`] reads any other.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub cpu: Cpu,
    /// `None` is that of the first object among the inputs, or else big-endian.
    pub endian: Option<Endian>,
    /// As with llc, `endian` overrules what a file of LLVM IR says.
    pub retargets: bool,
    pub opcodes: Opcodes,
    /// `None` is the one that an object among the inputs declares, or else o32.
    pub abi: Option<Abi>,
    /// Give every conditional branch its long form.
    pub long_branches: bool,
    pub position_independent: bool,
    /// Leave a `nop` in every delay slot, so that the code runs on a core without them too.
    pub empty_delay_slots: bool,
    /// The core is known to have none, so what follows a jump in assembly is not in one.
    pub lacks_delay_slots: bool,
    /// Its fields for the target and the level are derived from the other options.
    pub preprocessor: cpu0_syntax::Options,
    /// Likewise.
    pub language: cpu0_sema::Options,
    pub warnings: cpu0_syntax::WarningOptions,
    /// Its `missing` holds for every later stage too, and for the runtime.
    pub optimiser: cpu0_opt::Options,
    /// The passes after which the IR is added to the messages; `all` stands for each.
    pub print_after: Vec<String>,
    /// The functions to show, where IR is shown. An empty list stands for all.
    pub functions: Vec<String>,
    /// Turn no call into a jump.
    pub no_sibling_calls: bool,
    /// Turn calls into jumps even at `-O0`.
    pub plain_sibling_calls: bool,
    pub frame_pointer: bool,
    pub allocator: cpu0_regalloc::Algorithm,
    pub registers: Option<usize>,
    /// Write debugging information.
    pub debug: bool,
    /// Old and new prefixes of the files' names in it. The last pair that fits decides.
    pub debug_prefix_map: Vec<(String, String)>,
    /// Compile each file apart, even when linking.
    pub separate_compilation: bool,
    pub no_standard_headers: bool,
    /// Searched for headers after the built-in ones.
    pub last_folders: Vec<std::path::PathBuf>,
    pub no_startup: bool,
    pub no_library: bool,
    pub keep_unreachable: bool,
    pub strip: bool,
    pub addresses: cpu0_elf::Addresses,
    /// The name that `-Map` gave. With one, the executable carries its map, for the caller to write.
    pub map: Option<String>,
    pub call: Option<Call>,
}

impl Options {
    pub(crate) fn byte_order(&self) -> Endian {
        self.endian.unwrap_or_default()
    }

    /// Whether [`Options::functions`] asks for this one.
    pub(crate) fn shows(&self, function: &str) -> bool {
        self.functions.is_empty() || self.functions.iter().any(|name| name == function)
    }

    /// The IR of those among `functions` that are asked for.
    pub(crate) fn chosen_functions(&self, module: &Module, functions: &[Function]) -> String {
        let chosen = functions.iter().filter(|body| self.shows(module.name_of(body)));
        chosen.map(|body| cpu0_ir::text::Printer::new(&module.symbols, body).function()).collect()
    }

    pub(crate) fn for_preprocessor(&self, assembler: bool) -> cpu0_syntax::Options {
        let mut options = cpu0_syntax::Options {
            little_endian: self.byte_order() == Endian::Little,
            cpu032_i: self.cpu == Cpu::Cpu032I,
            position_independent: self.position_independent,
            optimize: self.optimiser.level != Level::O0,
            optimize_size: self.optimiser.level == Level::Os,
            assembler,
            ..self.preprocessor.clone()
        };
        let missing = self.optimiser.missing;
        let traits = [
            (missing.multiplier, "__CPU0_NO_MUL__"),
            (missing.divider, "__CPU0_NO_DIV__"),
            (self.abi == Some(Abi::S32), "__CPU0_S32__"),
        ];
        let macros = traits.iter().filter(|it| it.0).map(|it| MacroOption::Define(it.1.into()));
        options.macros.splice(..0, macros);
        if !self.no_standard_headers {
            options.system_folders.push(crate::host::BUILT_IN_FOLDER.into());
        }
        options.system_folders.extend_from_slice(&self.last_folders);
        options
    }

    /// The `-D` and `-U` options that give clang the user's macros, and those that describe this Cpu0.
    pub fn macros_for_clang(&self) -> Vec<String> {
        let order = if self.byte_order() == Endian::Little { "EL" } else { "EB" };
        let revision = if self.cpu == Cpu::Cpu032I { 1 } else { 2 };
        let given = self.for_preprocessor(false).macros.into_iter().map(|option| match option {
            MacroOption::Define(definition) => format!("-D{definition}"),
            MacroOption::Undefine(name) => format!("-U{name}"),
        });
        [format!("-D__CPU0{order}__"), format!("-D__cpu0_isa_rev={revision}")]
            .into_iter()
            .chain(given)
            .collect()
    }

    pub(crate) fn for_checker(&self) -> cpu0_sema::Options {
        cpu0_sema::Options {
            little_endian: self.byte_order() == Endian::Little,
            standard: self.preprocessor.standard,
            gnu_inline: self.preprocessor.gnu_inline,
            debug: self.debug,
            warnings: self.warnings.clone(),
            ..self.language.clone()
        }
    }

    pub(crate) fn for_back_end(&self) -> cpu0_codegen::Options {
        cpu0_codegen::Options {
            cpu: self.cpu,
            missing: self.optimiser.missing,
            goal: match (self.optimiser.level, self.optimiser.tune) {
                (Level::O0, _) => Goal::Plain,
                (Level::Os, _) => Goal::Size,
                (_, Tune::Pipeline) => Goal::Pipeline,
                (_, Tune::Multicycle) => Goal::Multicycle,
            },
            position_independent: self.position_independent,
            opcodes: self.opcodes,
            abi: self.abi.unwrap_or_default(),
            long_branches: self.long_branches,
            empty_delay_slots: self.empty_delay_slots,
            no_sibling_calls: self.no_sibling_calls,
            plain_sibling_calls: self.plain_sibling_calls,
            frame_pointer: self.frame_pointer,
            allocator: self.allocator.clone(),
            registers: self.registers,
            verify: self.optimiser.verify_each,
            debug: self.debug,
            ..cpu0_codegen::Options::default()
        }
    }

    /// Any pass may move a variable from where the front end put it.
    pub(crate) fn debug_detail(&self, module: &Module) -> cpu0_dwarf::Detail {
        match (self.optimiser.level, &self.optimiser.passes) {
            (Level::O0, None) if !module.is_optimised => cpu0_dwarf::Detail::Variables,
            _ => cpu0_dwarf::Detail::Functions,
        }
    }

    pub(crate) fn for_linker(&self) -> cpu0_elf::LinkOptions {
        cpu0_elf::LinkOptions {
            cpu: self.cpu,
            endian: self.byte_order(),
            opcodes: self.opcodes,
            missing: self.optimiser.missing,
            abi: self.abi.unwrap_or_default(),
            addresses: self.addresses,
            map: self.map.is_some(),
            keep_everything: self.keep_unreachable,
            strip: self.strip,
        }
    }
}
