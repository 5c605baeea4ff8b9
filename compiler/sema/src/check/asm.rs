//! GNU's `asm` statement: its constraints, and the operand numbers of its template.

use cpu0_syntax::Span;
use cpu0_syntax::ast;
use rustc_hash::FxHashSet;

use super::Checker;
use super::constant::Constant;
use crate::tree::{Asm, AsmOperand, ExprId, ExprKind, StmtKind};

/// The kinds of operand that a constraint allows.
#[derive(Default)]
struct Constraint {
    register: bool,
    memory: bool,
    immediate: bool,
    /// The output whose register an input shares.
    tied: Option<usize>,
}

impl Checker<'_> {
    pub(super) fn asm_statement(&mut self, asm: &ast::Asm, span: Span) {
        if !asm.labels.is_empty() {
            self.error(span, "'asm goto' is not supported");
        } else if let Some(checked) = self.asm(asm) {
            self.emit(StmtKind::Asm(Box::new(checked)), span);
        }
    }

    fn asm(&mut self, asm: &ast::Asm) -> Option<Asm> {
        let mut operands = Vec::new();
        // For each operand as written, its position in `operands`: tied ones share a position.
        let mut positions = Vec::new();
        let mut names = FxHashSet::default();
        let written = self.ast[asm.outputs].iter().chain(&self.ast[asm.inputs]);
        for name in written.filter_map(|operand| operand.name) {
            if !names.insert(name.name) {
                self.error(name.span, "two operands have this name");
            }
        }
        for output in &self.ast[asm.outputs] {
            positions.push(operands.len());
            operands.push(self.asm_output(asm, output)?);
        }
        for input in &self.ast[asm.inputs] {
            positions.push(self.asm_input(asm, input, &mut operands)?);
        }
        let template = match asm.extended {
            true => self.asm_template(asm, &positions)?,
            false => self.ast.string_text(asm.template).replace('%', "%%"),
        };
        let clobbers = self.ast[asm.clobbers].iter().map(|&name| self.ast.string_text(name));
        let clobbers = clobbers.filter(|name| name != "memory" && name != "cc").collect();
        Some(Asm { template, operands, clobbers })
    }

    /// The number of the operand that `3` or `[name]` at the start of the text refers to, and the rest.
    fn operand_reference<'t>(&self, asm: &ast::Asm, text: &'t str) -> Option<(usize, &'t str)> {
        if let Some((name, rest)) = text.strip_prefix('[').and_then(|text| text.split_once(']')) {
            let mut operands = self.ast[asm.outputs].iter().chain(&self.ast[asm.inputs]);
            let is_named = |own: ast::Identifier| self.text(own.name) == name;
            return Some((operands.position(|operand| operand.name.is_some_and(is_named))?, rest));
        }
        let rest = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
        Some((text[..text.len() - rest.len()].parse().ok()?, rest))
    }

    fn constraint(&mut self, asm: &ast::Asm, text: &str, span: Span) -> Option<Constraint> {
        let mut constraint = Constraint::default();
        if let Some((output, "")) = self.operand_reference(asm, text) {
            constraint.tied = Some(output);
            return Some(constraint);
        }
        for letter in text.chars() {
            match letter {
                '&' | '%' | ',' | '?' | '!' | ' ' => {}
                'r' | 'd' => constraint.register = true,
                'm' | 'o' | 'R' => constraint.memory = true,
                'i' | 'n' | 's' | 'I'..='P' => constraint.immediate = true,
                'g' | 'X' => {
                    constraint =
                        Constraint { register: true, memory: true, immediate: true, tied: None }
                }
                _ => {
                    self.error(span, format!("the constraint '{letter}' is not supported here"))
                        .hint("use 'r', 'i' or 'm'");
                    return None;
                }
            }
        }
        Some(constraint)
    }

    fn fits_register(&self, value: ExprId) -> bool {
        let ty = self.type_of(value);
        self.types().is_scalar(ty) && self.types().bytes(ty) <= 4
    }

    /// The register that `register int x asm("$4")` asks for.
    fn fixed_register(&self, operand: ExprId) -> Option<String> {
        let ExprKind::Local(local) = self.kind_of(operand) else { return None };
        self.program.locals[local].fixed_register.as_deref().map(String::from)
    }

    fn asm_output(&mut self, asm: &ast::Asm, output: &ast::AsmOperand) -> Option<AsmOperand> {
        let (text, span) =
            (self.ast.string_text(output.constraint), self.ast[output.constraint].span);
        let Some(letters) = text.strip_prefix(['=', '+']) else {
            return self.refuse(span, "the constraint of an output must start with '=' or '+'");
        };
        let constraint = self.constraint(asm, letters, span)?;
        let target = self.expression(output.value);
        if !self.types().is_array(self.type_of(target)) && !self.check_modifiable(target) {
            return None;
        }
        if constraint.register && self.fits_register(target) {
            let (fixed, is_updated) = (self.fixed_register(target), text.starts_with('+'));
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
    ) -> Option<usize> {
        let span = self.ast[input.constraint].span;
        let constraint = self.constraint(asm, &self.ast.string_text(input.constraint), span)?;
        let object = Some(self.expression(input.value)).filter(|&object| !self.is_wrong(object))?;
        let value = self.rvalue(object);
        let fits = self.fits_register(value);
        if let Some(output) = constraint.tied {
            let Some(AsmOperand::Register {
                input: input @ None,
                output: Some(_),
                is_updated: false,
                ..
            }) = operands.get_mut(output).filter(|_| fits)
            else {
                let message = "this input cannot share a register with the operand that it names";
                return self.refuse(span, message);
            };
            *input = Some(value);
            return Some(output);
        }
        operands.push(
            if constraint.immediate && fits && self.suits_immediate(value, &constraint) {
                AsmOperand::Immediate(self.immediate(value)?)
            } else if constraint.register && fits {
                let fixed = self.fixed_register(object);
                AsmOperand::Register { input: Some(value), output: None, is_updated: false, fixed }
            } else {
                self.memory_operand(&constraint, object)?
            },
        );
        Some(operands.len() - 1)
    }

    /// An address that is not plainly a symbol's goes in a register, if one is allowed.
    fn suits_immediate(&self, value: ExprId, constraint: &Constraint) -> bool {
        self.evaluate(value).is_some_and(|constant| {
            constant.as_number().is_some()
                || self.program.addressed_global(value).is_some()
                || !constraint.register
        })
    }

    /// A constant, or the plain address of a function or a global variable.
    fn immediate(&mut self, value: ExprId) -> Option<ExprId> {
        if let Some(bits) = self.evaluate(value).and_then(Constant::as_number) {
            let value = self.constant(bits, self.type_of(value), self.span_of(value));
            return Some(self.promote(value));
        }
        let Some(global) = self.program.addressed_global(value) else {
            let message = "an immediate operand must be a number or the address of a symbol";
            return self.refuse(self.span_of(value), message);
        };
        let object = self.global(global, self.span_of(value));
        Some(self.address(object))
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
            _ => "this operand must be a constant to satisfy its constraint".into(),
        };
        self.refuse(self.span_of(object), problem)
    }

    /// Replaces each reference to an operand by its position.
    fn asm_template(&mut self, asm: &ast::Asm, positions: &[usize]) -> Option<String> {
        let written = self.ast.string_text(asm.template);
        let (mut template, mut rest) = (String::new(), written.as_str());
        while let Some((before, after)) = rest.split_once('%') {
            template += before;
            // `%c0` and `%z0` change nothing for us, and `%hi(` and `%lo(` belong to the assembler.
            let reference =
                self.operand_reference(asm, after.strip_prefix(['c', 'z']).unwrap_or(after));
            rest = match reference {
                Some((number, rest)) if number < positions.len() => {
                    template += &format!("%{}", positions[number]);
                    rest
                }
                None if after.starts_with(['%', '=']) => {
                    template.extend(["%", &after[..1]]);
                    &after[1..]
                }
                None if after.starts_with("hi(") || after.starts_with("lo(") => {
                    template += "%%";
                    after
                }
                _ => {
                    let message = "a '%' in this template refers to no operand";
                    self.error(self.ast[asm.template].span, message)
                        .hint("write '%%' for a '%' itself");
                    return None;
                }
            };
        }
        Some(template + rest)
    }
}
