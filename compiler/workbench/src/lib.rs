//! The engines as the workbench's page sees them. This is a front, like the two command lines.
//!
//! A [`Project`] is the user's files, and builds them. A [`Session`] is one run of what was built.
//! Requests and answers are JSON, whose types `page/engines/protocol.ts` spells out; an `Err` is a
//! sentence for the user. Nothing here computes a result of its own.

mod check;
mod console;
mod library;
mod listing;
mod panels;
mod project;
mod session;
mod settings;

pub use library::{add_library_object, compile_library, library_object};
pub use project::Project;
pub use session::Session;

use serde_json::json;
#[cfg(target_family = "wasm")]
use wasm_bindgen::prelude::wasm_bindgen;

type Result<T> = std::result::Result<T, String>;

/// The text of a file from the user's disk, in whichever encoding it is.
#[cfg_attr(target_family = "wasm", wasm_bindgen)]
pub fn decode(file: &[u8]) -> String {
    cpu0_text::decode_lossy(file)
}

/// The names of the instructions, and the name and the file of each preset machine.
#[cfg_attr(target_family = "wasm", wasm_bindgen)]
pub fn vocabulary() -> String {
    let instructions = Vec::from_iter(cpu0_isa::Op::ALL.iter().map(|op| op.name()));
    json!({ "instructions": instructions, "machines": cpu0_sim::Model::PRESETS }).to_string()
}

fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(sentence)
}

fn sentence(error: impl ToString) -> String {
    error.to_string()
}
