//! Finds where each definition and each instruction starts, however the file is laid out.
//!
//! LLVM's grammar takes no notice of lines, but the reader skips what it does not know up to the
//! next token that opens one. So this pass moves those marks to where LLVM would print the breaks.
//! A break that it cannot explain stays, so that a misspelt keyword is reported and not skipped.

use super::tokens::{Kind, Parsed, Token};

/// The instructions that can also be constant expressions.
#[rustfmt::skip]
pub(super) const EXPRESSIONS: [&str; 42] = [
    "add", "sub", "mul", "sdiv", "udiv", "srem", "urem", "shl", "lshr", "ashr", "and", "or", "xor", "fneg", "fadd", "fsub", "fmul",
    "fdiv", "frem", "icmp", "fcmp", "select", "getelementptr", "trunc", "zext", "sext", "fptrunc", "fpext", "fptosi", "fptoui",
    "sitofp", "uitofp", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast", "extractelement", "insertelement",
    "shufflevector", "extractvalue", "insertvalue",
];

#[rustfmt::skip]
const OTHER_INSTRUCTIONS: [&str; 23] = [
    "ret", "br", "switch", "indirectbr", "unreachable", "invoke", "callbr", "resume", "landingpad", "call", "tail", "musttail",
    "notail", "alloca", "load", "store", "fence", "cmpxchg", "atomicrmw", "phi", "freeze", "va_arg", "uselistorder",
];

/// A line that ends with one of these goes on, unless another statement plainly starts.
#[rustfmt::skip]
const UNFINISHED: [&str; 11] = [
    ",", "=", "type", "target", "module", "asm", "attributes", "comdat", "tail", "musttail", "notail",
];

pub(super) fn mark(tokens: &mut [Token]) -> Parsed<()> {
    let mut scan = Scan::default();
    for position in 0..tokens.len() {
        let (token, rest) = (tokens[position], &tokens[position + 1..]);
        let opens_line = position == 0 || scan.opens(token, rest);
        token.ensure(!opens_line || scan.depth == 0, "a bracket before this is not closed")?;
        scan.step(token, opens_line);
        tokens[position].opens_line = opens_line;
    }
    Ok(())
}

#[derive(Default)]
struct Scan<'a> {
    /// The open brackets, apart from the braces of a function's body.
    depth: u32,
    is_in_body: bool,
    previous: &'a str,
    /// What the present statement is, if that lets attributes go on in the next line.
    keyword: &'a str,
    has_type: bool,
    has_global: bool,
}

impl<'a> Scan<'a> {
    fn opens(&self, token: Token, rest: &[Token]) -> bool {
        let next = |distance: usize| rest.get(distance).map_or("", Token::word);
        let is_known = match token.word() {
            _ if matches!(token.kind, Kind::Global | Kind::Local) && next(0) == "=" => true,
            "define" | "declare" | "module" if next(0) != ":" && self.previous != "!" => true,
            _ if self.depth > 0 || self.previous == "!" => return false,
            _ if self.is_in_body => self.starts_instruction(token, rest),
            "attributes" | "source_filename" | "target" => true,
            "!" | "^" => next(1) == "=",
            word => word.starts_with('$'),
        };
        is_known || token.opens_line && !self.goes_on(token, rest)
    }

    fn starts_instruction(&self, token: Token, rest: &[Token]) -> bool {
        let is_flag = |it: &&Token| it.kind == Kind::Word && !it.starts_type();
        let after_flags = || rest.iter().take(10).find(|it| !is_flag(it)).map_or("", Token::word);
        match (self.previous, token.word()) {
            (_, "}") | ("{" | ":", _) => true,
            _ if rest.first().is_some_and(|next| next.word() == ":") => true,
            ("=" | "tail" | "musttail" | "notail" | "atomicrmw" | "volatile", _) => false,
            (_, word) if EXPRESSIONS.contains(&word) => after_flags() != "(",
            (_, word) => OTHER_INSTRUCTIONS.contains(&word) || word.starts_with("#dbg_"),
        }
    }

    /// Whether the first token of a line belongs to the statement before it.
    fn goes_on(&self, token: Token, rest: &[Token]) -> bool {
        let is_keyword = token.kind == Kind::Word && !token.starts_type();
        match self.keyword {
            _ if UNFINISHED.contains(&self.previous) || token.kind == Kind::Punctuation => true,
            "define" => true,
            "declare" | "call" | "variable" if !self.has_type => true,
            "declare" | "call" => !(is_keyword && rest.first().is_some_and(Token::starts_type)),
            keyword => !is_keyword && (self.is_in_body || keyword == "variable"),
        }
    }

    fn step(&mut self, token: Token<'a>, opens_line: bool) {
        if opens_line {
            let keyword = if token.kind == Kind::Global { "variable" } else { token.word() };
            *self = Scan { keyword, is_in_body: self.is_in_body, ..Scan::default() };
        }
        let is_heading_over = self.keyword == "define" && self.has_global && self.previous != "!";
        match (token.word(), self.depth) {
            ("{", 0) if is_heading_over => (self.is_in_body, self.keyword) = (true, ""),
            ("}", 0) => self.is_in_body = false,
            ("(" | "[" | "{" | "<", _) => self.depth += 1,
            (")" | "]" | "}" | ">", 1..) => self.depth -= 1,
            ("call", 0) => (self.keyword, self.has_type) = ("call", false),
            _ => {}
        }
        self.has_type |= token.starts_type();
        self.has_global |= token.kind == Kind::Global;
        self.previous = token.word();
    }
}
