//! Tests that run `cpu0cc` and `cpu0sim` as a user would.

mod call_stack;
mod code_shape;
mod command_line;
mod crowded_functions;
mod debugger;
mod dwarf;
mod explain;
mod grading;
mod guide;
mod host;
mod link_order;
mod linking;
mod llvm;
mod llvm_notation;
mod mutations;
mod own_allocator;
mod own_pass;
mod printers;
mod random_programs;
mod real;
mod report;
mod simulator;
mod stored_source;
mod support;
mod true_types;
mod validator;
