//! What lies outside the module: the devices, and the functions that the interpreter has itself.

use super::execute::fault;
use super::load::Program;
use super::{State, Stop};
use crate::{Block, Helper, Id, Op, Symbol};

const CONSOLE: u32 = 0xff00_0000;
const SERVICE_PORT: u32 = 0xff00_0010;

impl State<'_> {
    #[inline]
    pub(super) fn store(&mut self, address: u32, size: u32, bits: u64) -> Result<(), Stop> {
        match (address, size) {
            (CONSOLE, 1) => self.host.console(bits as u8),
            (CONSOLE, 2) => {}
            (CONSOLE, 4) => self.print_word(bits as u32),
            (SERVICE_PORT, 4) => self.serve(bits as u32)?,
            _ => self.memory.write(address, size, bits)?,
        }
        Ok(())
    }

    /// The console takes a word's bytes in the order opposite to memory's.
    fn print_word(&mut self, word: u32) {
        let bytes = if self.memory.little_endian { word.to_be_bytes() } else { word.to_le_bytes() };
        bytes
            .into_iter()
            .filter(|&byte| bytes[0] != 0 && byte != 0)
            .for_each(|byte| self.host.console(byte));
    }

    fn serve(&mut self, address: u32) -> Result<(), Stop> {
        let request = self.read_words(address)?;
        let result = self.host.service(request, &mut self.memory.all, self.steps);
        self.memory.write(address + 16, 4, result as u64)
    }

    fn read_words<const COUNT: usize>(&self, address: u32) -> Result<[u32; COUNT], Stop> {
        let mut words = [0; COUNT];
        for (word, offset) in words.iter_mut().zip((0..).step_by(4)) {
            *word = self.memory.read(address.wrapping_add(offset), 4)? as u32;
        }
        Ok(words)
    }

    /// Calls a function that has no body. There is no result if control has gone elsewhere.
    pub(super) fn call_library(
        &mut self,
        program: &Program,
        callee: Symbol,
        arguments: &[u64],
    ) -> Result<Option<u64>, Stop> {
        let name = program.module.symbols[callee].name.as_str();
        let words: Vec<u32> = arguments.iter().map(|&bits| bits as u32).collect();
        match (name, &words[..]) {
            ("__cpu0_halt" | "exit", &[status]) => return Err(Stop::Exit(status as i32)),
            ("putchar", &[byte]) => self.host.console(byte as u8),
            ("memcpy" | "memmove", &[destination, source, size]) => {
                self.memory.copy(destination, source, size)?
            }
            ("memset", &[destination, byte, size]) => {
                self.memory.bytes_mut(destination, size)?.fill(byte as u8)
            }
            ("setjmp" | "_setjmp", &[buffer]) => return self.set_jump(buffer).map(|()| Some(0)),
            ("longjmp" | "_longjmp", &[buffer, result]) => {
                return self.long_jump(program, buffer, result).map(|()| None);
            }
            _ => {
                let helper = Helper::from_name(name)
                    .filter(|helper| helper.signature().parameters.len() == arguments.len());
                let helper = helper.ok_or_else(|| {
                    Stop::Fault(format!("the function '{name}' is not defined in C or IR"))
                })?;
                return helper
                    .evaluate(arguments)
                    .map(Some)
                    .ok_or_else(|| fault("a division by zero"));
            }
        }
        Ok(Some(arguments[0]))
    }

    fn set_jump(&mut self, buffer: u32) -> Result<(), Stop> {
        let frame = *self.frames.last().ok_or_else(|| fault("setjmp has no caller"))?;
        let words = [
            self.frames.len() as u64 - 1,
            frame.birth,
            frame.block.index() as u64,
            frame.position as u64,
            self.stack_pointer.into(),
        ];
        words
            .into_iter()
            .zip((0..).step_by(4))
            .try_for_each(|(word, offset)| self.memory.write(buffer.wrapping_add(offset), 4, word))
    }

    fn long_jump(&mut self, program: &Program, buffer: u32, result: u32) -> Result<(), Stop> {
        let [depth, birth, block, position, stack_pointer] = self.read_words(buffer)?;
        let stale = || fault("longjmp was given a buffer that no running function has set");
        let frame = self
            .frames
            .get_mut(depth as usize)
            .filter(|frame| frame.birth as u32 == birth)
            .ok_or_else(stale)?;
        (frame.block, frame.position) = (Block::new(block as usize), position as usize);
        self.unwind(depth as usize + 1);
        self.running(program)
            .filter(|&(function, value)| matches!(function[value], Op::Call(_)))
            .ok_or_else(stale)?;
        self.stack_pointer = stack_pointer;
        self.finish_call(program, result.max(1).into());
        Ok(())
    }
}
