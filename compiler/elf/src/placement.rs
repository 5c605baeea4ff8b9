//! What a section's name says about its place in the executable. The rules are those of GNU ld's
//! default script.

pub(crate) const VECTORS: &str = ".vectors";
pub(crate) const GOT: &str = ".got";
/// The tables of functions that run before and after `main`, in their order in memory.
pub(crate) const TABLES: [&str; 3] = [".preinit_array", ".init_array", ".fini_array"];
/// The outputs whose parts are independent, so that each may be dropped or moved.
pub(crate) const PLAIN: [&str; 4] = [".text", ".rodata", ".data", ".bss"];

/// Which output each family of sections goes into.
const FAMILIES: [(&str, &str); 10] = [
    (".text", ".text"),
    (".rodata", ".rodata"),
    (".data", ".data"),
    (".sdata", ".data"),
    (".bss", ".bss"),
    (".sbss", ".bss"),
    (".init_array", ".init_array"),
    (".ctors", ".init_array"),
    (".fini_array", ".fini_array"),
    (".dtors", ".fini_array"),
];

/// Where an object's section goes.
#[derive(Clone, Copy, Debug)]
pub struct Placement<'a> {
    /// The executable's section that it becomes a part of.
    pub output: &'a str,
    /// Parts are sorted by this priority and name, and then keep the order of the command line.
    pub rank: (u32, &'a str),
    /// Whether its words go in backwards: `.ctors` and `.dtors` ran the other way round.
    pub is_reversed: bool,
}

impl Placement<'_> {
    pub fn of(section: &str) -> Placement<'_> {
        let found = FAMILIES.into_iter().find(|family| in_family(section, family.0));
        let (family, output) = found.unwrap_or((section, section));
        let is_table = TABLES.contains(&output);
        let is_reversed = is_table && family != output;
        let rank = match section.rsplit('.').next().and_then(|suffix| suffix.parse().ok()) {
            _ if !is_table || section == family => (u32::MAX, ""),
            Some(priority @ ..=0xffff) if is_reversed => (0xffff - priority, section),
            priority => (priority.unwrap_or(u32::MAX).min(u32::MAX - 1), section),
        };
        Placement { output, rank, is_reversed }
    }
}

/// Whether the name alone says that the section is loaded.
pub(crate) fn is_standard(section: &str) -> bool {
    let output = Placement::of(section).output;
    PLAIN.contains(&output) || TABLES.contains(&output) || output == VECTORS
}

/// Whether `name` is `family` itself or `family.SUFFIX`.
pub(crate) fn in_family(name: &str, family: &str) -> bool {
    name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
