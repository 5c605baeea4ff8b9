//! Learns the type of a label from the data that follows it, for `cpu0sim --set` and `--dump`.

use crate::build::Builder;
use crate::{Item, SectionKind, Symbol, SymbolType, TYPES_SECTION, type_record};

#[derive(Default)]
pub(super) struct LabelTypes {
    pub latest_label: Option<Symbol>,
    /// `None` for data that could be of any type.
    found: Vec<(Symbol, Option<&'static str>)>,
}

impl LabelTypes {
    /// Looks at a directive that is about to be obeyed.
    pub fn note(&mut self, directive: &str, builder: &mut Builder) {
        let ty = match directive {
            ".byte" => Some("byte[]"),
            ".2byte" | ".half" | ".hword" | ".short" => Some("half[]"),
            ".word" | ".long" | ".int" => Some("word[]"),
            ".dword" | ".quad" => Some("quad[]"),
            ".float" | ".single" => Some("float[]"),
            ".double" => Some("double[]"),
            // Compilers write floating numbers and whole structures with these.
            ".4byte" | ".8byte" | ".ascii" | ".asciz" => None,
            _ => return,
        };
        let Some(label) = self.latest_label else { return };
        let (start, here) = (builder.symbols.position(label), builder.here());
        match self.found.last_mut().filter(|found| found.0 == label) {
            _ if start.is_none_or(|start| start.0 != here.0) => {}
            Some((_, known)) if *known != ty => *known = Some("struct"),
            None if start == Some(here) => self.found.push((label, ty)),
            _ => {}
        }
    }

    pub fn write(self, builder: &mut Builder) -> Result<(), String> {
        for (label, ty) in self.found {
            let is_function = builder.symbols.entry(label).kind == Some(SymbolType::Function);
            if let Some(ty) = ty.filter(|_| !is_function && !builder.is_private(label)) {
                builder.push(&Item::section(TYPES_SECTION, SectionKind::Note))?;
                let record = type_record(Some(label), "variable", ty, &builder.name(label));
                record.iter().try_for_each(|item| builder.push(item))?;
            }
        }
        Ok(())
    }
}
