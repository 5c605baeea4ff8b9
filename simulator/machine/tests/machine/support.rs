//! Running short programs.

use cpu0_machine::Engine;

pub const ENGINES: [Engine; 3] = [Engine::Interpreter, Engine::Auto, Engine::Eager];
