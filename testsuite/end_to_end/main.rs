//! Tests that run `cpu0cc` and `cpu0sim` as a user would.

mod code_shape;
mod command_line;
mod guide;
mod linking;
mod llvm;
mod llvm_notation;
mod mutations;
mod random_programs;
mod real;
mod report;
mod simulator;
mod support;
mod validator;
