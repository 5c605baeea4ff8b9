//! The assembler: from items, or from text, to an object.
//!
//! Items go straight to the [`Builder`], and the [`Parser`] turns text into items for it.

use crate::build::{AssemblerOptions, Builder, LineTable};
use crate::parse::Parser;
use crate::{Errors, Item, Names, Object, Unit, mistakes};

/// Assembles what a code generator built. `name` is for errors.
pub fn assemble(name: &str, unit: &Unit, options: &AssemblerOptions<'_>) -> Result<Object, Errors> {
    let mut builder = Builder::new(name, unit.names.clone(), options);
    let mut parser = Parser::new(options);
    for item in &unit.items {
        if item.is_instruction() {
            parser.modes.reorder = false;
        }
        if let Item::Text(text) = item {
            parser.run(&mut builder, &text.origin, text.line, text.source.as_bytes());
        } else if let Err(message) = builder.push(item) {
            builder.report(format!("{message}, in `{}`", item.display(&builder.names)));
        }
        if builder.has_given_up() {
            break;
        }
    }
    parser.finish(&mut builder);
    builder.finish()
}

/// Assembles the text of the file `name`.
pub fn assemble_text(
    name: &str,
    source: &[u8],
    options: &AssemblerOptions<'_>,
) -> Result<Object, Errors> {
    let mut builder = Builder::new(name, Names::default(), options);
    builder.own_lines = options.debug.then(|| LineTable::of_text(options));
    builder.keep_source(name, source);
    let mut parser = Parser::for_whole_file(options);
    parser.run(&mut builder, name, 1, source);
    parser.finish(&mut builder);
    builder.finish().map_err(|mut errors| {
        errors[0].message += mistakes::lacks_preprocessor(source).unwrap_or_default();
        errors
    })
}
