//! Watches the source, and writes what it does into the agenda.
//!
//! The library's instructions make no events: both sides use the same library. What it stores is
//! noted all the same, so that memory can be compared.

use std::collections::VecDeque;
use std::rc::Rc;

use cpu0_ir::interpret::{Datum, Execution, Moment, Observer};
use cpu0_ir::{Call, CastOp, Op, Predicate, Symbol, Table, Type, Value, fold};
use cpu0_machine::SERVICE_PORT;

use super::agenda::{Activation, Agenda, Cell, Event, What};
use super::keys::{Key, Stack};
use crate::pair::Pair;

const MOST_WRITES: usize = 1 << 12;

pub struct Scribe<'a> {
    pair: &'a Pair<'a>,
    pub agenda: Agenda,
    stack: Stack,
    is_own: Table<Symbol, bool>,
    /// By depth. Those of the library's functions are left over from earlier calls.
    activations: Vec<Rc<Activation>>,
    /// Those within the agenda's window, but for the stack's.
    writes: VecDeque<Write>,
    /// Up to this event, memory was written in ways that `writes` does not tell.
    blind_until: u64,
}

struct Write {
    /// The number of the next event.
    event: u64,
    address: u32,
    size: u32,
    /// What it replaced; undefined for a block of bytes.
    old: Datum,
}

impl<'a> Scribe<'a> {
    pub fn new(pair: &'a Pair<'a>) -> Scribe<'a> {
        let mut is_own = Table::filled(pair.reference.module.symbols.len(), false);
        pair.functions().iter().for_each(|function| is_own[function.symbol] = true);
        let (agenda, stack) = (Agenda::new(), Stack::in_memory_of(pair.memory));
        let (activations, writes, blind_until) = Default::default();
        Scribe { pair, agenda, stack, is_own, activations, writes, blind_until }
    }

    /// Whether the source's memory may hold these bytes at some time within the window.
    pub fn may_hold(&self, source: &Execution, Cell { address, size, value, .. }: Cell) -> bool {
        let Some(now) = source.read(address, size) else { return true };
        let now = Write { event: 0, address, size, old: now };
        let overlaps = |it: &&Write| {
            it.address < address + size && address < it.address.saturating_add(it.size)
        };
        let states = || self.writes.iter().filter(overlaps).chain([&now]);
        let may_be = |offset: u32| {
            let wanted = self.byte(value.into(), size, offset);
            states().any(|state| match (address + offset).checked_sub(state.address) {
                Some(at) if at < state.size && state.size > 8 => true,
                Some(at) if at < state.size => {
                    let [bits, undefined] = [state.old.bits, state.old.undefined];
                    (self.byte(bits, state.size, at) ^ wanted)
                        & !self.byte(undefined, state.size, at)
                        == 0
                }
                _ => false,
            })
        };
        let is_same_pointer = |state: &Write| state.size == 4 && self.may_equal(state.old, value);
        self.blind_until >= self.agenda.first
            || (0..size).all(may_be)
            || size == 4 && states().any(is_same_pointer)
    }

    /// Whether a word of the source's may be this word of the program's.
    pub fn may_equal(&self, source: Datum, program: u32) -> bool {
        const UNPLACED: u32 = 1 << 20;
        let word = source.bits as u32;
        (self.stack.blur(word) ^ self.stack.blur(program)) & !source.undefined as u32 == 0
            || word.wrapping_sub(self.pair.memory) < UNPLACED && program < self.pair.memory
    }

    fn byte(&self, bits: u64, size: u32, offset: u32) -> u8 {
        let is_little = self.pair.reference.module.little_endian;
        (bits >> (8 * if is_little { offset } else { size - 1 - offset })) as u8
    }

    /// The words of a value, in the order that they have in memory and in registers.
    pub fn words(&self, ty: Type, datum: Datum) -> impl Iterator<Item = Datum> + use<> {
        let shifts: &[u32] = match (ty.bits(), self.pair.reference.module.little_endian) {
            (0, _) => &[],
            (64, true) => &[0, 32],
            (64, false) => &[32, 0],
            _ => &[0],
        };
        let word = |bits: u64, shift: u32| (bits >> shift) & Type::I32.mask();
        shifts.iter().map(move |&it| Datum {
            bits: word(datum.bits, it),
            undefined: word(datum.undefined, it),
        })
    }

    fn note_write(&mut self, moment: Moment, address: u32, size: u32, is_block: bool) {
        let event = self.agenda.end();
        while self.writes.pop_front_if(|write| write.event < self.agenda.first).is_some() {}
        if address == SERVICE_PORT || self.writes.len() == MOST_WRITES {
            self.writes.clear();
            self.blind_until = event;
        } else if !self.stack.holds(address) {
            let old = if is_block { None } else { moment.read(address, size) };
            self.writes.push_back(Write {
                event,
                address,
                size,
                old: old.unwrap_or(Datum::UNDEFINED),
            });
        }
    }

    #[inline]
    fn event(&mut self, moment: Moment, what: What) {
        let within = self.activations[moment.depth - 1].clone();
        self.agenda.push(Event { what, within, instruction: moment.instruction, met: None });
    }

    fn call(&mut self, moment: Moment, call: &Call) {
        let Some(symbol) = moment.callee(call.callee) else { return };
        let word = |value| moment.operand(value).bits as u32;
        if let [(_, to), _, (_, size)] = call.arguments[..]
            && crate::is_bulk(&self.pair.reference.module.symbols[symbol].name)
        {
            self.note_write(moment, word(to), word(size), true);
        }
        let is_from_own = self.is_own[moment.function.symbol];
        if is_from_own || self.is_own[symbol] {
            let arguments = call.arguments.iter().map(|it| (it.0, moment.operand(it.1))).collect();
            let callee = Rc::new(Activation { symbol, address: word(call.callee), arguments });
            self.activations.truncate(moment.depth);
            self.activations.resize(moment.depth + 1, callee.clone());
            if is_from_own {
                self.event(moment, What::Call(callee));
                self.agenda.index(Key::Call(word(call.callee)));
            }
        }
    }

    /// A scalar variable is no event, since it may as well live in a register.
    fn access(&mut self, moment: Moment, pointer: Value, ty: Type, datum: Datum, is_store: bool) {
        let function = moment.function;
        if function.as_slot(pointer).is_some_and(|slot| function.slots[slot].size <= ty.bytes()) {
            return;
        }
        self.cells(moment, moment.operand(pointer).bits as u32, ty, datum, is_store);
    }

    /// A back end turns a short copy or fill into loads and stores, each as wide as it may be.
    fn block(
        &mut self,
        moment: Moment,
        [to, size]: [u32; 2],
        align: u16,
        from: Result<u32, Datum>,
    ) {
        const LONGEST: u32 = 128;
        let unit = u32::from(align).min(4);
        let ty = Type::integer(8 * unit).expect("a byte, a half or a word");
        for offset in (0..size / unit).take_while(|_| size <= LONGEST).map(|index| index * unit) {
            let datum = match from {
                Ok(from) => {
                    let datum =
                        moment.read(from.wrapping_add(offset), unit).unwrap_or(Datum::UNDEFINED);
                    self.cells(moment, from.wrapping_add(offset), ty, datum, false);
                    datum
                }
                Err(byte) => Datum { bits: (byte.bits * 0x0101_0101) & ty.mask(), ..byte },
            };
            self.cells(moment, to.wrapping_add(offset), ty, datum, true);
        }
    }

    fn cells(&mut self, moment: Moment, start: u32, ty: Type, datum: Datum, is_store: bool) {
        let size = ty.bytes().min(4);
        let local = if self.stack.holds(start) { moment.local(start) } else { None };
        for (word, offset) in self.words(ty, datum).zip([0, 4]).filter(|it| it.0.undefined == 0) {
            let cell =
                Cell { address: start.wrapping_add(offset), size, value: word.bits as u32, local };
            let (address, value) = (self.stack.blur(cell.address), self.stack.blur(cell.value));
            self.event(moment, if is_store { What::Store(cell) } else { What::Load(cell) });
            self.agenda.index(if is_store { Key::Store } else { Key::Load }(address, value));
        }
    }

    /// A long value is computed as two words, each mostly from the same word of the operands.
    fn computation(&mut self, moment: Moment, result: Datum, operands: &[Value]) {
        let function = moment.function;
        for shift in [0, 32].into_iter().filter(|&it| it < function.ty(moment.instruction).bits()) {
            let result = self.stack.blur((result.bits >> shift) as u32);
            self.event(moment, What::Computation);
            self.agenda.index(Key::Value(result));
            for &operand in operands.iter().filter(|&&it| function.as_constant(it).is_none()) {
                let operand = self.stack.blur((moment.operand(operand).bits >> shift) as u32);
                self.agenda.index(Key::Operation(result, operand));
            }
        }
    }

    /// The machine has only `<`, so `a <= b` is `!(b < a)`, or else `a < b + 1` for a constant `b`.
    fn comparison(&mut self, moment: Moment, predicate: Predicate, left: Value, right: Value) {
        use Predicate::*;
        let (function, ty) = (moment.function, moment.function.ty(left));
        let word = |value| match moment.operand(value).bits {
            bits if predicate.is_signed() => ty.signed(bits) as u32,
            bits => bits as u32,
        };
        let less = if predicate.is_signed() { SignedLess } else { UnsignedLess };
        let (left, right) = match predicate {
            SignedGreater | UnsignedGreater | SignedLessEqual | UnsignedLessEqual => (right, left),
            _ => (left, right),
        };
        let (a, b) = (word(left), word(right));
        let other = match (function.as_constant(left), function.as_constant(right)) {
            (_, Some(_)) => Some((b.wrapping_sub(1), a)),
            (Some(_), _) => Some((b, a.wrapping_add(1))),
            _ => None,
        };
        self.event(moment, What::Computation);
        let is_order = !matches!(predicate, Equal | NotEqual);
        for (a, b) in [(a, b)].into_iter().chain(other.filter(|_| is_order)) {
            let holds = fold::compare(less, Type::I32, a.into(), b.into());
            let (a, b) = (self.stack.blur(a), self.stack.blur(b));
            self.agenda.index(Key::pair(a, b));
            if is_order {
                self.agenda.index(Key::less(a, b, holds));
            }
        }
        // Narrow values are equal or not however they are widened.
        if !is_order && ty.bits() < 32 {
            let [a, b] = [a, b].map(|word| ty.signed(word.into()) as u32);
            self.agenda.index(Key::pair(a, b));
        }
    }
}

impl Observer for Scribe<'_> {
    #[inline(always)]
    fn before(&mut self, moment: Moment) {
        let (function, word) = (moment.function, |value| moment.operand(value).bits as u32);
        let is_own = || self.is_own[function.symbol] && moment.depth <= self.activations.len();
        match function[moment.instruction] {
            Op::Store { address, value, .. } => {
                if is_own() {
                    self.access(moment, address, function.ty(value), moment.operand(value), true);
                }
                self.note_write(moment, word(address), function.ty(value).bytes(), false);
            }
            Op::Copy { destination, source: from, size, access }
            | Op::Fill { destination, byte: from, size, access } => {
                if is_own() {
                    let is_copy = function.ty(from) == Type::Ptr;
                    let from = if is_copy { Ok(word(from)) } else { Err(moment.operand(from)) };
                    self.block(moment, [word(destination), word(size)], access.align, from);
                }
                self.note_write(moment, word(destination), word(size), true)
            }
            Op::Call(ref call) => self.call(moment, call),
            Op::Return(result) if is_own() => {
                let ty = result.map_or(Type::Void, |value| function.ty(value));
                let datum = result.map_or(Datum::UNDEFINED, |value| moment.operand(value));
                self.event(moment, What::Return(ty, datum));
                self.agenda.index(Key::Return(self.activations[moment.depth - 1].address));
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn result(&mut self, moment: Moment, result: Datum) -> Datum {
        let (function, ty) = (moment.function, moment.function.ty(moment.instruction));
        if !self.is_own[function.symbol] || moment.depth > self.activations.len() {
            return result;
        }
        match function[moment.instruction] {
            Op::Load { address, .. } => self.access(moment, address, ty, result, false),
            _ if result.undefined != 0 => {}
            Op::Compare(predicate, left, right) => self.comparison(moment, predicate, left, right),
            Op::Binary(_, left, right) | Op::PtrAdd(left, right) | Op::Select(_, left, right) => {
                self.computation(moment, result, &[left, right])
            }
            Op::Cast(CastOp::Bitcast, _) => {}
            Op::Unary(_, operand) | Op::Cast(_, operand) => {
                self.computation(moment, result, &[operand])
            }
            _ => {}
        }
        result
    }
}
