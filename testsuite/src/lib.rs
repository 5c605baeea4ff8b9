//! Generators of random programs, and the campaigns that test `cpu0cc` with them.
//! `docs/testing.md` describes the method.

pub mod c;
pub mod campaign;
pub mod ir;
pub mod llvm;
pub mod outline;
pub mod tools;

#[cfg(doctest)]
#[doc = include_str!(concat!(env!("OUT_DIR"), "/examples.md"))]
struct ExamplesOfTheManual;
