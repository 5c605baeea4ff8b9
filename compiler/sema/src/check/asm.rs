//! GNU's `asm` statement: its constraints, and the operand numbers of its template.

use cpu0_ir::inline_assembly::{Constraint, HI_AND_LO, Reference, Shape};
use cpu0_syntax::Span;
use cpu0_syntax::ast;
use rustc_hash::FxHashSet;

use super::Checker;
use crate::tree::{Asm, AsmOperand, ExprId, ExprKind, LabelId, StmtKind};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn asm_statement(&mut self, asm: &ast::Asm, span: Span) {
        let labels =
            self.ast[asm.labels].iter().map(|&label| self.jump_target(label, span)).collect();
        if let Some(checked) = self.asm(asm, labels) {
            self.emit(StmtKind::Asm(Box::new(checked)), span);
        }
    }

    fn asm(&mut self, asm: &ast::Asm, labels: Vec<LabelId>) -> Option<Asm> {
        let mut operands = Vec::new();
        // For each operand as written, its place in `operands`: tied ones share a place.
        let mut references = Vec::new();
        let mut names = FxHashSet::default();
        let written = self.ast[asm.outputs].iter().chain(&self.ast[asm.inputs]);
        for name in written.filter_map(|operand| operand.name) {
            if !names.insert(name.name) {
                self.error(name.span, "two operands have this name");
            }
        }
        for output in &self.ast[asm.outputs] {
            let operand = self.asm_output(output)?;
            let shape =
                if let AsmOperand::Memory(_) = operand { Shape::Memory } else { Shape::Register };
            references.push(Reference { position: operands.len(), shape });
            operands.push(operand);
        }
        for input in &self.ast[asm.inputs] {
            references.push(self.asm_input(asm, input, &mut operands)?);
        }
        self.updated(asm).for_each(|output| references.push(references[output]));
        references
            .extend((0..labels.len()).map(|position| Reference { position, shape: Shape::Label }));
        let template = match asm.extended {
            true => self.asm_template(asm, &references)?,
            false => self.ast.string_text(asm.template).replace('%', "%%"),
        };
        let clobbers = self.ast[asm.clobbers].iter().map(|&name| self.ast.string_text(name));
        let clobbers = clobbers.filter(|name| name != "memory" && name != "cc").collect();
        Some(Asm { template, operands, clobbers, labels })
    }

    /// The outputs with a `+`. Each is numbered a second time, between the inputs and the labels.
    fn updated(&self, asm: &ast::Asm) -> impl Iterator<Item = usize> {
        let outputs = self.ast[asm.outputs].iter().enumerate();
        outputs
            .filter(|(_, it)| self.ast.string_text(it.constraint).starts_with('+'))
            .map(|it| it.0)
    }

    /// The number of the operand that `3` or `[name]` at the start of the text refers to, and the rest.
    fn operand_reference<'t>(&self, asm: &ast::Asm, text: &'t str) -> Option<(usize, &'t str)> {
        if let Some((name, rest)) = text.strip_prefix('[').and_then(|text| text.split_once(']')) {
            let operands = self.ast[asm.outputs].iter().chain(&self.ast[asm.inputs]);
            let names = operands.map(|operand| operand.name).chain(self.updated(asm).map(|_| None));
            let mut names = names.chain(self.ast[asm.labels].iter().copied().map(Some));
            let is_named = |own: ast::Identifier| self.text(own.name) == name;
            return Some((names.position(|own| own.is_some_and(is_named))?, rest));
        }
        let rest = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
        Some((text[..text.len() - rest.len()].parse().ok()?, rest))
    }

    fn constraint(&mut self, letters: &str, span: Span) -> Option<Constraint> {
        let refuse = |letter| {
            self.error(span, format!("the constraint '{letter}' is not supported here"))
                .hint("use 'r', 'i' or 'm'");
        };
        Constraint::parse(letters).map_err(refuse).ok()
    }

    /// If the operand can go in a register: the one that it must go in, if any. That may come from
    /// `register int x asm("$4")`.
    fn register_for(
        &self,
        constraint: &Constraint,
        object: ExprId,
        value: ExprId,
    ) -> Option<Option<String>> {
        let chosen = match self.kind_of(object) {
            ExprKind::Local(local) => self.program.locals[local].fixed_register.as_deref(),
            _ => None,
        };
        let fixed = chosen.or(constraint.fixed.as_deref());
        let fixed = match self.register_bytes(value).filter(|_| constraint.register)? {
            ..=4 if fixed == Some(HI_AND_LO) => Some("lo"),
            ..=4 => fixed,
            _ => Some(fixed.filter(|&it| it == HI_AND_LO)?),
        };
        Some(fixed.map(String::from))
    }

    /// The size of a value that one register can hold, or a pair.
    fn register_bytes(&self, value: ExprId) -> Option<u32> {
        let ty = self.type_of(value);
        let bytes = self.types().is_scalar(ty).then(|| self.types().bytes(ty).max(4));
        bytes.filter(|&bytes| bytes == 4 || self.is_integer(value))
    }

    fn asm_output(&mut self, output: &ast::AsmOperand) -> Option<AsmOperand> {
        let (text, span) =
            (self.ast.string_text(output.constraint), self.ast[output.constraint].span);
        let Some(letters) = text.strip_prefix(['=', '+']) else {
            return self.refuse(span, "the constraint of an output must start with '=' or '+'");
        };
        let constraint = self.constraint(letters, span)?;
        let target = self.expression(output.value);
        if !self.types().is_array(self.type_of(target)) && !self.check_modifiable(target) {
            return None;
        }
        if let Some(fixed) = self.register_for(&constraint, target, target) {
            let is_updated = text.starts_with('+');
            return Some(AsmOperand::Register {
                input: None,
                output: Some(target),
                is_updated,
                fixed,
            });
        }
        self.memory_operand(&constraint, target)
    }

    fn asm_input(
        &mut self,
        asm: &ast::Asm,
        input: &ast::AsmOperand,
        operands: &mut Vec<AsmOperand>,
    ) -> Option<Reference> {
        let (text, span) =
            (self.ast.string_text(input.constraint), self.ast[input.constraint].span);
        let object = Some(self.expression(input.value)).filter(|&object| !self.is_wrong(object))?;
        let value = self.rvalue(object);
        if let Some((position, "")) = self.operand_reference(asm, &text) {
            match operands.get_mut(position) {
                Some(AsmOperand::Register {
                    input: input @ None,
                    output: Some(output),
                    is_updated: false,
                    ..
                }) if self.register_bytes(value) == self.register_bytes(*output) => {
                    *input = Some(value)
                }
                _ => {
                    return self.refuse(
                        span,
                        "this input cannot share a register with the operand that it names",
                    );
                }
            }
            return Some(Reference { position, shape: Shape::Register });
        }
        let constraint = self.constraint(&text, span)?;
        let (operand, shape) = if let Some((constant, shape)) = self.immediate(value, &constraint) {
            (AsmOperand::Immediate(constant), shape)
        } else if let Some(fixed) = self.register_for(&constraint, object, value) {
            let (input, output) = (Some(value), None);
            (AsmOperand::Register { input, output, is_updated: false, fixed }, Shape::Register)
        } else {
            (self.memory_operand(&constraint, object)?, Shape::Memory)
        };
        operands.push(operand);
        Some(Reference { position: operands.len() - 1, shape })
    }

    /// A number, or the plain address of a function or a global variable, if the constraint allows it.
    fn immediate(&mut self, value: ExprId, constraint: &Constraint) -> Option<(ExprId, Shape)> {
        let (ty, span) = (self.type_of(value), self.span_of(value));
        let Some(bits) = self.register_bytes(value).and_then(|_| self.evaluate(value))?.as_number()
        else {
            let global = self.program.addressed_global(value).filter(|_| constraint.address)?;
            let object = self.global(global, span);
            return Some((self.address(object), Shape::Address));
        };
        // As in gcc, a word counts as signed.
        let is_signed = self.types().bytes(ty) >= 4 || self.types().is_signed(ty);
        let number = if is_signed { self.types().machine(ty).signed(bits) } else { bits as i64 };
        let shape = constraint.number(number)?;
        Some((self.constant(u64::from(number as u32), Type::INT, span), shape))
    }

    /// The last resort for an operand.
    fn memory_operand(&mut self, constraint: &Constraint, object: ExprId) -> Option<AsmOperand> {
        if constraint.memory && self.is_lvalue(object) && self.bit_field_of(object).is_none() {
            self.forbid_register(object);
            return Some(AsmOperand::Memory(object));
        }
        let problem = match constraint {
            Constraint { register: true, .. } => {
                format!("a register cannot hold a value of type {}", self.spell_type_of(object))
            }
            Constraint { memory: true, .. } => "a memory operand must have an address".into(),
            _ if self.integer_of(object).is_some() => {
                "this number is outside the range of its constraint".into()
            }
            Constraint { address: true, .. } if self.evaluate(object).is_some() => {
                "an immediate operand must be a number or the address of a symbol".into()
            }
            _ => "this operand must be a constant to satisfy its constraint".into(),
        };
        self.refuse(self.span_of(object), problem)
    }

    /// Replaces each reference to an operand by its position, or by what a modifier makes of it.
    fn asm_template(&mut self, asm: &ast::Asm, references: &[Reference]) -> Option<String> {
        let (written, span) = (self.ast.string_text(asm.template), self.ast[asm.template].span);
        let (mut template, mut rest) = (String::new(), written.as_str());
        while let Some((before, after)) = rest.split_once('%') {
            template += before;
            let modifier = after.chars().next().filter(char::is_ascii_alphabetic);
            rest = match self.operand_reference(asm, &after[usize::from(modifier.is_some())..]) {
                Some((number, rest)) if number < references.len() => {
                    let text = references[number].spell(modifier, &template, rest);
                    template += &text.map_err(|cause| _ = self.error(span, cause)).ok()?;
                    rest
                }
                None if after.starts_with(['%', '=']) => {
                    template.extend(["%", &after[..1]]);
                    &after[1..]
                }
                // These belong to the assembler.
                None if after.starts_with("hi(") || after.starts_with("lo(") => {
                    template += "%%";
                    after
                }
                _ => {
                    self.error(span, "a '%' in this template refers to no operand")
                        .hint("write '%%' for a '%' itself");
                    return None;
                }
            };
        }
        Some(template + rest)
    }
}
