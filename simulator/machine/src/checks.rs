//! The default checks, and what they say.

use cpu0_isa::{Class, END_OF_CODE, Instruction, Op, Reg, status};

use crate::code::Decoded;
use crate::interrupts::INTERRUPT_VECTOR;
use crate::{CONSOLE, Machine, SERVICE_PORT, Stop, Verdict};

pub(crate) const MISALIGNED: &str = "misaligned";
pub(crate) const STATUS_WORD_CLOBBER: &str = "status-word-clobber";

/// How many instructions back to look for the origin of a new `$sp`.
const LOOK_BACK: usize = 32;

/// Whether the core takes an interrupt after an instruction that leaves this in `$sw`.
#[inline]
pub(crate) fn requests_interrupt(word: u32) -> bool {
    const BOTH: u32 = status::INTERRUPTS_ENABLED | status::INTERRUPT_REQUESTED;
    word & BOTH == BOTH && word & word >> 4 & status::SOURCES_ENABLED != 0
}

pub(crate) fn has_doubtful_immediate(instruction: Instruction) -> bool {
    instruction.op == Op::Sltiu && instruction.immediate >= 0x8000
}

impl Machine {
    /// The lowest value that `$sp` may take, if the image says.
    #[inline]
    pub fn stack_limit(&self) -> Option<u32> {
        self.layout.break_word.map_or(self.layout.heap_start, |word| self.memory.word(word))
    }

    /// Checks the arrival at `pc`, and decodes what is there.
    pub(crate) fn checked_fetch(&mut self) -> Result<Instruction, Stop> {
        let pc = self.pc;
        if (pc as i32) < 0 {
            return Err(self.halt());
        }
        let origin = self.latest_jump.unwrap_or(pc);
        if self.is_null_target(pc) && self.latest_jump.is_some() {
            let message = "this jumps to address 0: a null function pointer or return address";
            return Err(self.fault("null-access", origin, message.into()));
        }
        if Some(pc) == self.layout.divide_by_zero {
            return Err(self.fault("divide-by-zero", pc, "division by zero".into()));
        }
        let Some(word) = self.memory.word(pc) else {
            let message = format!("this leads to {pc:#010x}, {}", self.outside_memory());
            return Err(self.fault("bad-address", origin, message));
        };
        let Some(instruction) = Instruction::decode(word, self.config.opcodes) else {
            return Err(self.illegal_instruction(word));
        };
        if !self.config.checks {
            return Ok(instruction);
        }
        if instruction.op.cpu() > self.cpu {
            let (name, cpu) = (instruction.mnemonic(), self.cpu);
            let message = format!("`{name}` needs {}, and this is {cpu}", instruction.op.cpu());
            return Err(self.fault("wrong-cpu", pc, message));
        }
        if !pc.is_multiple_of(4) {
            self.warn(MISALIGNED, origin, |_| {
                format!("this leads to {pc:#010x}, but instructions lie at multiples of 4")
            })?;
        }
        if has_doubtful_immediate(instruction) {
            self.warn("sltiu-immediate", pc, |_| {
                let (unsigned, signed) = (instruction.immediate, instruction.immediate as i16);
                format!("the core compares with {unsigned}, where LLVM's back end means {signed}")
            })?;
        }
        Ok(instruction)
    }

    /// Whether a jump to `address` is a fault. Our runtime never returns to its reset vector.
    pub(crate) fn is_null_target(&self, address: u32) -> bool {
        address == 0 && self.layout.null_limit > 0
    }

    /// Ends the run of a program that has come to a negative address.
    pub(crate) fn halt(&mut self) -> Stop {
        let origin = self.latest_jump.unwrap_or(self.pc);
        if self.layout.halt.as_ref().is_some_and(|halt| !halt.contains(&origin)) {
            let message = format!(
                "this jumps to {:#010x}, which halts the machine without passing through exit; \
                 a return address or a function pointer is corrupt",
                self.pc
            );
            return self.fault("wild-halt", origin, message);
        }
        Stop::Exit(self.registers[Reg::V0] as u8)
    }

    fn illegal_instruction(&mut self, word: u32) -> Stop {
        if word == END_OF_CODE {
            let last = self.describe(self.pc.wrapping_sub(4));
            let message =
                format!("control runs off the end of the code after {last}; is a `ret` missing?");
            return self.fault("illegal-instruction", self.pc, message);
        }
        let mut message = format!("the word {word:#010x} is no instruction");
        if self.pc == INTERRUPT_VECTOR && self.has_been_interrupted {
            message += "; an interrupt leads here, and the program has no vector at this address";
            return self.fault("illegal-instruction", self.pc, message);
        } else if let Some(hint) = self.config.opcodes.hint(word) {
            message += hint;
        } else if word == u32::MAX {
            message += "; nothing was loaded or stored here";
        } else if self.image.elf.is_none() && self.instructions() == 0 {
            message += &format!("; is the image {}-endian? See --endian", self.memory.endian());
        }
        let is_code = self.image.segment_at(self.pc).is_some_and(|segment| segment.is_executable);
        if let Some(jump) = self.latest_jump.filter(|_| !is_code) {
            message += &format!(". The latest jump was at {}", self.describe(jump));
        }
        self.fault("illegal-instruction", self.pc, message)
    }

    #[cold]
    pub(crate) fn branch_in_delay_slot(&mut self, instruction: &Instruction) -> Stop {
        let message = format!(
            "`{}` transfers control from the delay slot of the instruction before it, which is \
             undefined; put a `nop` between them. Code for a core without delay slots needs \
             --delay-slots=off",
            instruction.mnemonic()
        );
        self.fault("branch-in-delay-slot", self.pc, message)
    }

    #[cold]
    pub(crate) fn divide_by_zero(&mut self, divisor: Reg) -> Stop {
        let message = format!("division by zero: the divisor {divisor} is 0");
        self.fault("divide-by-zero", self.pc, message)
    }

    #[cold]
    pub(crate) fn bad_address(&mut self, address: u32, size: u32, class: Class) -> Stop {
        let place = match address {
            CONSOLE => "the console, which takes only stores".into(),
            SERVICE_PORT if self.config.bare => "the service port, which --bare leaves out".into(),
            SERVICE_PORT => "the service port, which takes only a stored word".into(),
            _ => self.device_complaint(address, size).unwrap_or_else(|| self.outside_memory()),
        };
        let message = format!("{} at {address:#010x}, {place}", access_name(size, class));
        self.fault("bad-address", self.pc, message)
    }

    /// Checks an access that lies in memory.
    #[cold]
    pub(crate) fn check_access(&mut self, address: u32, size: u32, class: Class) -> Verdict {
        let name = || access_name(size, class);
        let access = |machine: &Machine| format!("{} at {}", name(), machine.describe(address));
        if address < self.layout.null_limit {
            let message = format!("{} at {address:#010x}, through a null pointer", name());
            return Err(self.fault("null-access", self.pc, message));
        }
        if class == Class::Store && self.layout.is_read_only(address, size) {
            let message = format!("{}, which holds code or constants", access(self));
            return Err(self.fault("read-only-write", self.pc, message));
        }
        if self.config.checks && !address.is_multiple_of(size) {
            self.warn(MISALIGNED, self.pc, |machine| {
                let advice = machine.image.symbols.alignment_advice(address, size);
                format!("{}, which is no multiple of {size}{advice}", access(machine))
            })?;
        }
        Ok(())
    }

    /// Checks `$sp` and `$sw` after the instruction at `address` has written one of them.
    #[inline(never)]
    pub(crate) fn check_watched(
        &mut self,
        address: u32,
        decoded: &Decoded,
        earlier_sp: u32,
    ) -> Verdict {
        let sp = self.registers[Reg::SP];
        // The comparison is signed, because a huge frame takes `$sp` below zero.
        if let Some(limit) = self.stack_limit()
            && (sp as i32) < limit as i32
            && earlier_sp as i32 >= limit as i32
            && decoded.may_grow_stack
            && ((sp as i32) < 0 || self.derives_from_stack_pointer(address, decoded.instruction))
        {
            let message = format!(
                "$sp falls to {sp:#010x}, below the end of the data and the heap at {limit:#010x}; \
                 the recursion is too deep or a frame too large for --memory"
            );
            return Err(self.fault("stack-overflow", address, message));
        }
        if self.config.interrupts || !decoded.may_change_modes {
            return Ok(());
        }
        let word = self.registers[Reg::SW];
        let is_named = decoded.instruction.ra == Reg::SW;
        let started = match requests_interrupt(word) {
            true if is_named || word & status::OVERFLOW != 0 => "take an interrupt",
            false if is_named && word & status::TRACE != 0 => "start tracing",
            _ => return Ok(()),
        };
        self.warn(STATUS_WORD_CLOBBER, address, |_| {
            format!("$sw becomes {word:#010x}, on which the core would {started}")
        })
    }

    /// Whether the instruction computes `$sp` from its earlier value, perhaps by way of other
    /// registers, as LLVM's `alloca` does. Any other value is the address of another stack.
    #[cold]
    fn derives_from_stack_pointer(&self, address: u32, instruction: Instruction) -> bool {
        let earlier = self.instructions_before(address).take(LOOK_BACK);
        let mut sources = instruction.reads();
        for writer in earlier.take_while(|earlier| !earlier.transfers_control()) {
            if sources.contains(Reg::SP) {
                break;
            } else if writer.writes().contains(Reg::SP) {
                return writer.reads().intersects(sources);
            } else if writer.writes().intersects(sources) {
                sources = sources.without(writer.writes());
                if writer.op.class() == Class::Alu {
                    sources |= writer.reads();
                }
            }
        }
        sources.contains(Reg::SP)
    }

    fn outside_memory(&self) -> String {
        format!("outside the memory, which ends at {:#010x}", self.memory.size())
    }

    /// An address, with its symbol if it has one.
    pub fn describe(&self, address: u32) -> String {
        match self.image.symbols.locate(address) {
            Some(location) => format!("{address:#010x} <{location}>"),
            None => format!("{address:#010x}"),
        }
    }
}

fn access_name(size: u32, class: Class) -> String {
    format!("a {size}-byte {}", if class == Class::Store { "store" } else { "load" })
}
