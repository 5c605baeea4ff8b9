//! The directives that describe sections, symbols and data.

use super::Line;
use super::cursor::{Cursor, Parsed};
use crate::build::{Definition, signed_leb128, unsigned_leb128};
use crate::placement::{in_family, is_standard};
use crate::relocation::integer_bytes;
use crate::{Binding, Convention, Expr, Item, SectionKind, Symbol, SymbolType, mistakes};

impl Line<'_, '_> {
    /// The rest of a directive. Its name is in lower case.
    pub(super) fn directive(&mut self, name: &str) -> Parsed {
        match name {
            ".text" | ".data" | ".bss" | ".rodata" | ".sdata" | ".sbss" => {
                self.enter(name, kind_by_name(name), None)?;
                let has_address = self.cursor.peek().is_some_and(|byte| byte.is_ascii_digit());
                ensure!(!has_address, "`{name}` takes no address: the linker places the sections");
                Ok(())
            }
            ".rdata" => self.enter(".rodata", SectionKind::ReadOnly, None),
            ".section" => self.section(),
            ".pushsection" => {
                self.parser.section_stack.push(self.builder.section_state());
                self.section()
            }
            ".popsection" => {
                let state = self.parser.section_stack.pop();
                self.builder.restore_sections(state.ok_or("no `.pushsection` comes before this")?);
                Ok(())
            }
            ".previous" => {
                self.builder.enter_previous();
                Ok(())
            }

            ".globl" | ".global" => self.bind(Binding::Global),
            ".weak" => self.bind(Binding::Weak),
            ".local" => self.bind(Binding::Local),
            ".type" => self.symbol_type(),
            ".size" => {
                let symbol = self.subject()?;
                match self.expression()? {
                    Expr::Number(size @ 0..=0xffff_ffff) => {
                        self.builder.symbols.entry(symbol).size = size as u32
                    }
                    size => self.builder.set_size(symbol, &size),
                }
                Ok(())
            }
            ".comm" | ".lcomm" => self.common(name == ".lcomm"),
            ".ent" => {
                let function = self.symbol()?;
                self.ignore()?;
                self.push(Item::Type(function, SymbolType::Function))
            }
            ".end" if self.cursor.at_end() => Ok(()),
            ".end" => {
                let function = self.symbol()?;
                // As in GNU as, a function that has no label in this section gets no size.
                _ = self.push(Item::End(function));
                Ok(())
            }
            ".set" if !self.cursor.rest().contains(&b',') => self.set_mode(),
            ".set" | ".equ" | ".equiv" => {
                let symbol = self.subject()?;
                let clashes = name == ".equiv" && self.is_defined(symbol);
                ensure!(!clashes, "`{}` is already defined", self.builder.name(symbol));
                self.assign(symbol)
            }
            ".eqv" => self.equivalent(),
            ".convention" => {
                let symbol = self.subject()?;
                let arguments = self.register_list("arguments")?;
                self.cursor.expect(",")?;
                let clobbers = self.register_list("clobbers")?;
                self.push(Item::Convention(symbol, Convention { arguments, clobbers }))
            }

            ".byte" => self.each_expression(|value| Item::Integer(1, value)),
            ".2byte" => self.each_expression(|value| Item::Integer(2, value)),
            ".4byte" => self.each_expression(|value| Item::Integer(4, value)),
            ".8byte" => self.each_expression(|value| Item::Integer(8, value)),
            ".half" | ".hword" | ".short" => self.aligned(2)?.directive(".2byte"),
            ".word" | ".long" | ".int" => self.aligned(4)?.directive(".4byte"),
            ".dword" | ".quad" => self.aligned(8)?.directive(".8byte"),
            ".gpword" => self.each_expression(Item::GpWord),
            ".float" | ".single" => self.aligned(4)?.each(|line| line.float(4)),
            ".double" => self.aligned(8)?.each(|line| line.float(8)),
            ".uleb128" => self.each_number(unsigned_leb128),
            ".sleb128" => self.each_number(signed_leb128),
            ".ascii" | ".asciz" | ".asciiz" | ".string" => self.each(|line| {
                let mut bytes = line.cursor.string()?;
                bytes.extend((name != ".ascii").then_some(0));
                line.push(Item::Bytes(bytes))
            }),
            ".incbin" => self.include_bytes(),
            ".space" | ".skip" | ".zero" => {
                let count = self.bounded()?;
                let byte = self.optional(0, Self::byte)?;
                Ok(self.builder.repeat(&[byte], count)?)
            }
            ".fill" => self.fill(),
            ".org" => self.advance_to(),
            ".align" | ".p2align" | ".balign" => self.align(name),

            ".cpload" => self.load_got_pointer(),
            ".cprestore" => self.save_got_pointer(),
            ".file" => self.file(),
            ".loc" => {
                let (file, line) = (self.bounded()?, self.bounded()?);
                let has_column = self.cursor.peek().is_some_and(|byte| byte.is_ascii_digit());
                let column = if has_column { self.bounded()? } else { 0 };
                self.ignore()?;
                self.push(Item::Location { file, line, column })
            }
            ".err" | ".error" if self.cursor.at_end() => Err(format!("`{name}` was reached"))?,
            ".error" => Err(self.cursor.text()?.into()),

            // Compilers write these, and they change nothing in a static program.
            ".frame" | ".mask" | ".fmask" | ".ident" | ".addrsig" | ".addrsig_sym" => self.ignore(),
            ".abicalls" | ".option" | ".module" | ".nan" | ".insn" => self.ignore(),
            ".hidden" | ".protected" | ".internal" | ".extern" => self.ignore(),
            _ if name.starts_with(".cfi_") => self.ignore(),
            _ => Err(mistakes::unknown_directive(name).into()),
        }
    }

    fn ignore(&mut self) -> Parsed {
        self.cursor.take_rest();
        Ok(())
    }

    fn set_mode(&mut self) -> Parsed {
        let (start, parser) = (self.cursor, &mut *self.parser);
        match &*self.cursor.word().unwrap_or_default().to_ascii_lowercase() {
            mode @ ("reorder" | "noreorder") => {
                parser.modes.reorder = mode == "reorder";
                parser.slots.is_on = false;
            }
            mode @ ("macro" | "nomacro") => parser.modes.no_macro = mode == "nomacro",
            mode @ ("at" | "noat") => parser.modes.no_at = mode == "noat",
            "push" => parser.mode_stack.push(parser.modes),
            "pop" => parser.modes = parser.mode_stack.pop().ok_or("no `.set push` is open")?,
            _ => return Err(start.expected("`name, value` or a mode such as `noreorder`")),
        }
        Ok(())
    }

    fn enter(&mut self, name: &str, kind: SectionKind, group: Option<String>) -> Parsed {
        self.parser.packs_data = false;
        self.builder.enter(name, kind, group);
        Ok(())
    }

    /// Pads before data of this size, as MIPS assemblers do.
    fn aligned(&mut self, size: u32) -> Parsed<&mut Self> {
        if !self.parser.packs_data {
            self.builder.align_with_labels(size, 0, u32::MAX)?;
        }
        Ok(self)
    }

    /// A list, possibly empty, with commas between. One that may go on may end in a comma.
    fn each(&mut self, mut element: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        let mut more = !self.cursor.at_end();
        while more {
            element(self)?;
            more =
                self.cursor.eat(",") && !(self.cursor.at_end() && self.parser.open_list.is_some());
        }
        Ok(())
    }

    /// Each is `value`, or `value : count`.
    fn each_expression(&mut self, item: fn(Expr) -> Item) -> Parsed {
        self.each(|line| {
            let item = item(line.expression()?);
            (0..line.repetitions()?).try_for_each(|_| line.push(item.clone()))
        })
    }

    fn repetitions(&mut self) -> Parsed<u32> {
        if !self.cursor.eat(":") {
            return Ok(1);
        }
        let count: u32 = self.bounded()?;
        self.parser.charge(16 * u64::from(count))?;
        Ok(count)
    }

    fn each_number(&mut self, encode: fn(i64) -> Vec<u8>) -> Parsed {
        self.each(|line| line.number().and_then(|value| line.push(Item::Bytes(encode(value)))))
    }

    /// A further argument, which may be empty or missing.
    fn optional<T>(&mut self, default: T, read: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let is_given = self.cursor.eat(",") && self.cursor.peek() != Some(b',');
        if is_given { read(self) } else { Ok(default) }
    }

    /// The symbol that a directive is about, and the comma after it.
    fn subject(&mut self) -> Parsed<Symbol> {
        let symbol = self.symbol()?;
        self.cursor.expect(",")?;
        Ok(symbol)
    }

    fn byte(&mut self) -> Parsed<u8> {
        let start = self.cursor;
        match self.number()? {
            value @ -128..=255 => Ok(value as u8),
            value => Err(start.fault(format!("{value} does not fit in 8 bits"))),
        }
    }

    pub(super) fn assign(&mut self, mut symbol: Symbol) -> Parsed {
        let value = self.expression()?;
        // What has waited for the symbol keeps its first value, so the name moves to a new one.
        let symbols = &mut self.builder.symbols;
        if matches!(symbols.definition(symbol), Definition::Equated(_))
            && self.parser.awaited.remove(&symbol)
        {
            let old = symbols.entry(symbol);
            let (binding, kind) = (old.binding.take(), old.kind);
            symbol = self.builder.names.renew(symbol);
            let new = symbols.entry(symbol);
            (new.binding, new.kind) = (binding, kind);
        }
        self.push(Item::Set(symbol, value))
    }

    /// `name [, "flags" [, @type [, entry size] [, group, comdat]]]`. Merging only saves room, and
    /// is not done.
    fn section(&mut self) -> Parsed {
        let name = if self.cursor.peek() == Some(b'"') {
            self.cursor.name()?
        } else {
            let rest = self.cursor.rest();
            let length = rest.iter().take_while(|&&byte| byte > b' ' && byte != b',').count();
            if length == 0 {
                return Err(self.cursor.expected("the section's name"));
            }
            self.cursor.advance(length);
            String::from_utf8_lossy(&rest[..length]).into_owned()
        };
        let mut kind = self.builder.section_kind(&name).unwrap_or_else(|| kind_by_name(&name));
        let mut group = None;
        if self.cursor.eat(",") {
            let flags = self.cursor.string()?;
            let rest = self.cursor.take_rest();
            let is_zeros = rest.windows(6).any(|word| word == b"nobits")
                || rest.is_empty() && kind == SectionKind::Zeros;
            kind = match [b'T', b'x', b'w', b'a'].map(|flag| flags.contains(&flag)) {
                [true, ..] => return Err("thread-local storage is not supported".into()),
                [_, true, ..] => SectionKind::Code,
                [.., true] | [_, _, true, _] if is_zeros => SectionKind::Zeros,
                [_, _, true, _] => SectionKind::Data,
                [.., true] => SectionKind::ReadOnly,
                _ if is_standard(&name) => kind,
                _ => SectionKind::Note,
            };
            let fields: Vec<_> = rest.split(|&byte| byte == b',').map(<[u8]>::trim_ascii).collect();
            if let Some(pair) = fields.windows(2).find(|pair| pair[1] == b"comdat") {
                group = Some(Cursor::new(pair[0]).name().map_err(|fault| fault.message)?);
            }
        }
        self.enter(&name, kind, group)
    }

    fn bind(&mut self, binding: Binding) -> Parsed {
        self.each(|line| line.symbol().and_then(|symbol| line.push(Item::Bind(symbol, binding))))
    }

    fn symbol_type(&mut self) -> Parsed {
        self.parser.slots.is_on = false;
        let symbol = self.subject()?;
        _ = self.cursor.eat("@") || self.cursor.eat("%");
        let start = self.cursor;
        let kind = match self.cursor.name()?.to_ascii_lowercase().as_str() {
            "function" | "stt_func" => SymbolType::Function,
            "object" | "stt_object" | "gnu_unique_object" => SymbolType::Object,
            "notype" | "stt_notype" => SymbolType::None,
            _ => return Err(start.expected("`function`, `object` or `notype`")),
        };
        self.push(Item::Type(symbol, kind))
    }

    fn common(&mut self, is_local: bool) -> Parsed {
        let symbol = self.subject()?;
        let size: u32 = self.bounded()?;
        let align = self.optional(size.clamp(1, 8).next_power_of_two(), Self::bounded)?;
        if is_local {
            self.push(Item::Bind(symbol, Binding::Local))?;
        }
        self.push(Item::Common { symbol, size, align })
    }

    /// `keyword($a, $b, ...)`, as a mask.
    fn register_list(&mut self, keyword: &str) -> Parsed<u16> {
        self.cursor.expect(keyword)?;
        self.cursor.expect("(")?;
        let mut mask = 0;
        while !self.cursor.eat(")") {
            if mask != 0 {
                self.cursor.expect(",")?;
            }
            mask |= 1 << self.cursor.register()?.number();
        }
        Ok(mask)
    }

    fn float(&mut self, size: u8) -> Parsed {
        let start = self.cursor;
        let text = start.rest().split(|byte| b",:".contains(byte)).next().unwrap_or_default();
        self.cursor.advance(text.len());
        let text = String::from_utf8_lossy(text.trim_ascii());
        let parsed = match size {
            4 => text.parse().map(|value: f32| (value.into(), value.to_bits().into())),
            _ => text.parse().map(|value: f64| (value, value.to_bits())),
        };
        let (value, bits): (f64, u64) = parsed.map_err(|_| start.expected("a decimal number"))?;
        if value.is_infinite() && text.contains(|c: char| c.is_ascii_digit()) {
            return Err(start.fault(format!("{text} does not fit in {} bits", 8 * size)));
        }
        // Other assemblers set all the bits of a NaN but the sign.
        let payload = if value.is_nan() { u64::MAX >> (65 - 8 * size) } else { 0 };
        Ok((0..self.repetitions()?).try_for_each(|_| self.builder.integer(size, bits | payload))?)
    }

    /// `.incbin "file" [, skip [, count]]`
    fn include_bytes(&mut self) -> Parsed {
        let (path, bytes) = self.load_file()?;
        let skip = self.optional(0, Self::bounded)?;
        let count = self.optional(bytes.len().saturating_sub(skip), Self::bounded)?;
        let part = bytes.get(skip..).and_then(|rest| rest.get(..count));
        let part = part.ok_or_else(|| format!("{path} has only {} bytes", bytes.len()))?;
        Ok(self.builder.repeat(part, 1)?)
    }

    /// `.fill count [, size [, value]]`
    fn fill(&mut self) -> Parsed {
        let count = self.bounded()?;
        let size: u8 = self.optional(1, Self::bounded)?;
        let value = self.optional(0, Self::number)?;
        ensure!(size <= 8, "`.fill` repeats at most 8 bytes");
        // As in other assemblers, the value takes the first four bytes, and any more are zeros.
        let mut bytes = integer_bytes(value as u64, size.min(4), self.builder.endian());
        bytes.resize(size.into(), 0);
        Ok(self.builder.repeat(&bytes, count)?)
    }

    /// `.org offset [, byte]`, where the offset is in this section.
    fn advance_to(&mut self) -> Parsed {
        let (section, offset) = self.builder.here();
        let mut target = self.expression()?;
        if let Expr::Symbol(..) = target {
            let start = self.builder.label_at((section, 0));
            target = Expr::binary(crate::BinaryOp::SUBTRACT, target, start.into());
        }
        let gap = self.builder.number(&target)?.saturating_sub(offset.into());
        let gap = u64::try_from(gap).map_err(|_| "`.org` cannot move backwards")?;
        let byte = self.optional(0, Self::byte)?;
        Ok(self.builder.repeat(&[byte], gap)?)
    }

    /// `amount [, padding [, most]]`. As on MIPS, `.align` takes an exponent.
    fn align(&mut self, directive: &str) -> Parsed {
        let amount: u32 = self.bounded()?;
        let bytes =
            if directive == ".balign" { Some(amount.max(1)) } else { 1u32.checked_shl(amount) };
        let bytes = bytes.ok_or_else(|| format!("an alignment of 2^{amount} is too large"))?;
        let padding = self.optional(0, Self::byte)?;
        let most = Some(self.optional(0, Self::bounded)?).filter(|&it| it > 0).unwrap_or(u32::MAX);
        if directive != ".align" {
            return Ok(self.builder.align(bytes, padding, most)?);
        }
        self.parser.packs_data = amount == 0;
        if amount > 0 {
            self.builder.align_with_labels(bytes, padding, most)?;
        }
        Ok(())
    }

    /// `.file "name"`, or `.file number ["folder"] "path" ...`.
    fn file(&mut self) -> Parsed {
        if self.cursor.peek() == Some(b'"') {
            return self.cursor.text().and_then(|name| self.push(Item::SourceName(name.into())));
        }
        let (number, mut path) = (self.bounded()?, self.cursor.text()?);
        if self.cursor.peek() == Some(b'"') {
            let name = self.cursor.text()?;
            let is_whole = name.starts_with('/') || path.is_empty();
            path = if is_whole { name } else { format!("{path}/{name}") };
        }
        self.ignore()?;
        self.push(Item::File(number, path.into()))
    }
}

/// What a section holds if no flags say so.
fn kind_by_name(name: &str) -> SectionKind {
    let among = |families: &[&str]| families.iter().any(|family| in_family(name, family));
    match name {
        _ if among(&[".text", ".vectors"]) => SectionKind::Code,
        _ if among(&[".rodata", ".rdata"]) => SectionKind::ReadOnly,
        _ if among(&[".bss", ".sbss"]) => SectionKind::Zeros,
        _ if among(&[".mdebug", ".note", ".comment", Convention::SECTION]) => SectionKind::Note,
        _ if name.starts_with(".debug") => SectionKind::Note,
        _ => SectionKind::Data,
    }
}
