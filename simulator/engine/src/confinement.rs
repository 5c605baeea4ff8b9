//! From the names that confine the statistics to the addresses that they stand for.

use cpu0_image::{Image, Symbol};
use cpu0_views::Scope;

use crate::options::require_functions;

/// The part of a run that its statistics and its profile count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Confinement {
    /// Every call of this function, with all that it calls.
    Function(String),
    /// From each arrival at one label to the next arrival at the other. Either may be an address.
    Region { from: String, to: String },
}

impl Confinement {
    pub(crate) fn resolve(&self, image: &Image) -> Result<Scope, String> {
        match self {
            Confinement::Function(name) => {
                require_functions("--stats-function", std::slice::from_ref(name), image)?;
                let starts =
                    marks(name, image).map_err(|cause| format!("--stats-function: {cause}"))?;
                Ok(Scope { name: name.clone(), starts, ends: Vec::new() })
            }
            Confinement::Region { from, to } => {
                let name = format!("{from}..{to}");
                let blame = |cause| format!("--stats-region={name}: {cause}");
                let (starts, ends) =
                    (marks(from, image).map_err(blame)?, marks(to, image).map_err(blame)?);
                if starts.iter().any(|start| ends.contains(start)) {
                    return Err(blame(
                        "both ends are at one address, so nothing lies between them".into(),
                    ));
                }
                Ok(Scope { name, starts, ends })
            }
        }
    }
}

/// The places in the code that a label or a number stands for. Several files may have the label.
fn marks(text: &str, image: &Image) -> Result<Vec<u32>, String> {
    let labels = image.symbols.iter().filter(|symbol| symbol.is_called(text));
    let hexadecimal = text.strip_prefix("0x").map(|digits| u32::from_str_radix(digits, 16));
    let number = hexadecimal.unwrap_or_else(|| text.parse()).ok();
    let mut addresses = Vec::from_iter(labels.map(|symbol| symbol.address).chain(number));
    if addresses.is_empty() {
        let hint = cpu0_text::did_you_mean(text, image.symbols.iter().map(Symbol::shown));
        return Err(format!("the program has no label `{text}`{hint}"));
    }
    addresses.retain(|&at| {
        at.is_multiple_of(4) && image.segment_at(at).is_some_and(|it| it.is_executable)
    });
    if addresses.is_empty() {
        Err(format!("`{text}` is not the place of an instruction"))
    } else {
        Ok(addresses)
    }
}
