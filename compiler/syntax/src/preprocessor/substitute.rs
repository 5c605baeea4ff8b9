//! Building the replacement of a macro call: arguments, `#` and `##` (C11 6.10.3.1 to 6.10.3.3).

use super::Preprocessor;
use super::define::Macro;
use super::expand::Arguments;
use crate::lexer::single_token;
use crate::token::{Kind, Token, flag};
use crate::{Diagnostic, Position, Span};

struct Call<'a> {
    definition: &'a Macro,
    arguments: &'a Arguments,
    /// Each argument is expanded at most once, and only if that is needed.
    expanded: Vec<Option<Vec<Token>>>,
    /// What moves a position in the body into this expansion.
    shift: u32,
}

impl Call<'_> {
    fn written(&self, index: usize) -> &[Token] {
        &self.arguments.tokens[self.arguments.ranges[index].clone()]
    }

    fn is_rest(&self, token: Token) -> bool {
        token.kind == Kind::Parameter
            && self.definition.variadic
            && token.name.index() + 1 == self.definition.parameters.len()
    }

    fn placed(&self, token: Token) -> Token {
        let [start, end] = [token.span.start, token.span.end].map(|at| Position(at.0 + self.shift));
        Token { span: Span { start, end }, flags: token.flags & flag::SPACE_BEFORE, ..token }
    }
}

impl Preprocessor<'_> {
    /// Pushes the replacement of a call, to be read next.
    pub(super) fn replace(&mut self, name: Token, definition: &Macro, arguments: &Arguments) {
        self.charge(definition.body.len() + 1, name.span);
        let Some(shift) = self.sources.add_expansion(definition.body_span, name.span) else {
            return self.stop(Diagnostic::error(name.span, "macros expand to more than 2 GiB"));
        };
        let expanded = vec![None; definition.parameters.len()];
        let mut call = Call { definition, arguments, expanded, shift };
        let end = Token::new(Kind::EndOfMacro, name.name, name.span);
        if definition.is_plain {
            self.pending.push(end);
            self.pending.extend(definition.body.iter().rev().map(|&token| call.placed(token)));
        } else {
            let mut replacement =
                Vec::with_capacity(definition.body.len() + arguments.tokens.len());
            self.substitute(&mut call, &definition.body, &mut replacement);
            self.pending.push(end);
            self.pending.extend(replacement.iter().rev());
        }
        self.macros.set_active(name.name, true);
        self.carried_spacing = name.flags & flag::SPACING;
    }

    fn substitute(&mut self, call: &mut Call, mut body: &[Token], output: &mut Vec<Token>) {
        // Where the operands so far of a run of `##` start in the output, and the last of them.
        let mut run_start = output.len();
        let mut left: Option<Token> = None;
        let mut spacing = 0;
        while let Some((&element, rest)) = body.split_first()
            && !self.stopped
        {
            let governed = if element.kind == Kind::Optional { element.name.index() } else { 0 };
            let start = output.len();
            let pasted = left.is_some() || element.has(flag::PASTE);
            self.append_operand(call, element, &rest[..governed], pasted, output);
            body = &rest[governed..];
            match left {
                None => {
                    run_start = start;
                    spacing |= element.flags & flag::SPACE_BEFORE;
                }
                // GNU's `, ## __VA_ARGS__` pastes nothing, but drops the comma if that would dangle.
                Some(comma) if comma.kind == Kind::Comma && call.is_rest(element) => {
                    if call.arguments.rest_omitted && run_start < start {
                        output.remove(start - 1);
                    }
                }
                Some(_) if run_start < start && start < output.len() => self.paste(output, start),
                Some(_) => {}
            }
            left = element.has(flag::PASTE).then_some(element);
            if let (None, Some(first)) = (left, output.get_mut(run_start)) {
                first.flags = first.flags & !flag::SPACING | std::mem::take(&mut spacing);
            }
        }
    }

    fn append_operand(
        &mut self,
        call: &mut Call,
        element: Token,
        governed: &[Token],
        pasted: bool,
        output: &mut Vec<Token>,
    ) {
        let start = output.len();
        match element.kind {
            Kind::Parameter if pasted || element.has(flag::STRINGIZE) => {
                output.extend_from_slice(call.written(element.name.index()));
            }
            Kind::Parameter => output.extend_from_slice(self.expanded(call, element.name.index())),
            Kind::Optional => {
                if !self.expanded(call, call.definition.parameters.len() - 1).is_empty() {
                    self.substitute(call, governed, output);
                }
            }
            _ => return output.push(call.placed(element)),
        }
        let span = call.placed(element).span;
        self.charge(output.len() - start, span);
        if element.has(flag::STRINGIZE) {
            let string = self.stringize(&output[start..], span);
            output.truncate(start);
            output.push(string);
        }
    }

    fn expanded<'c>(&mut self, call: &'c mut Call, index: usize) -> &'c [Token] {
        let written = &call.arguments.tokens[call.arguments.ranges[index].clone()];
        call.expanded[index].get_or_insert_with(|| self.expand_list(written))
    }

    fn stringize(&mut self, tokens: &[Token], span: Span) -> Token {
        let mut text = vec![b'"'];
        for token in tokens {
            self.charge(token.spelling(&self.names).len(), span);
            if token.kind == Kind::Embedded {
                self.stop(Diagnostic::error(
                    span,
                    "'#' cannot make a string of so long an '#embed'",
                ));
            }
            if self.stopped {
                break;
            }
            if token.has(flag::SPACING) && text.len() > 1 {
                text.push(b' ');
            }
            let quoted = matches!(token.kind, Kind::String | Kind::Character | Kind::UnclosedQuote);
            for &byte in token.spelling(&self.names) {
                if quoted && (byte == b'"' || byte == b'\\') {
                    text.push(b'\\');
                }
                text.push(byte);
            }
        }
        text.push(b'"');
        if single_token(&text) != Some(Kind::String) {
            self.error(span, "'#' makes an invalid string literal of this argument");
            text = b"\"\"".to_vec();
        }
        Token::new(Kind::String, self.names.intern(&text), span)
    }

    /// Joins the token at an index to the one before it.
    fn paste(&mut self, output: &mut Vec<Token>, index: usize) {
        let (left, right) = (output[index - 1], output[index]);
        let text = [left.spelling(&self.names), right.spelling(&self.names)].concat();
        self.charge(text.len(), left.span);
        match single_token(&text) {
            Some(kind) if left.kind != Kind::Stray && right.kind != Kind::Stray => {
                output[index - 1] = Token::new(kind, self.names.intern(&text), left.span);
                output[index - 1].flags = left.flags & flag::SPACING;
                output.remove(index);
            }
            _ if self.options.assembler => output[index].flags &= !flag::SPACING,
            _ => {
                let (first, second) = (left.quoted(&self.names), right.quoted(&self.names));
                let message = format!("pasting {first} and {second} does not give a token");
                self.error(left.span, message);
            }
        }
    }
}
