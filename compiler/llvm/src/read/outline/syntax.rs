//! Cuts the functions of a file into blocks and instructions, by their syntax alone.
//!
//! The reader has accepted the file, so nothing is checked here.

use crate::read::tokens::{Kind, Token};

pub(super) type Phrase<'a> = &'a [Token<'a>];

const TERMINATORS: [&str; 8] =
    ["ret", "br", "switch", "indirectbr", "invoke", "callbr", "resume", "unreachable"];

pub(super) struct Definition<'a> {
    pub parameters: Vec<Option<Token<'a>>>,
    /// Each with its label, if it has one.
    pub blocks: Vec<(Option<Token<'a>>, Vec<Instruction<'a>>)>,
}

pub(super) struct Instruction<'a> {
    pub tokens: Phrase<'a>,
    pub result: Option<Token<'a>>,
    /// All that follows the `=`.
    pub operation: Phrase<'a>,
    pub opcode: &'a str,
    /// What stands between the commas after the opcode, less the alignment and the metadata.
    pub fields: Vec<Phrase<'a>>,
}

/// Each token, with the number of brackets that are open before it.
fn with_depths<'a>(tokens: Phrase<'a>) -> impl Iterator<Item = (i32, &'a Token<'a>)> {
    tokens.iter().scan(0, |depth, token| {
        let before = *depth;
        match token.word() {
            "(" | "[" | "{" | "<" => *depth += 1,
            ")" | "]" | "}" | ">" => *depth -= 1,
            _ => {}
        }
        Some((before, token))
    })
}

/// The parts between the commas outside brackets.
fn fields<'a>(mut tokens: Phrase<'a>) -> Vec<Phrase<'a>> {
    let mut fields = Vec::new();
    while !tokens.is_empty() {
        let comma = with_depths(tokens).position(|(depth, it)| depth == 0 && it.word() == ",");
        fields.push(&tokens[..comma.unwrap_or(tokens.len())]);
        tokens = &tokens[comma.map_or(tokens.len(), |at| at + 1)..];
    }
    fields
}

/// What lies in the first pair of these brackets outside others, and what follows it.
fn enclosed<'a>(tokens: Phrase<'a>, [open, close]: [&str; 2]) -> Option<[Phrase<'a>; 2]> {
    let find =
        |level, word| with_depths(tokens).position(|it| (it.0, it.1.word()) == (level, word));
    let (start, end) = (find(0, open)?, find(1, close)?);
    Some([tokens.get(start + 1..end)?, &tokens[end + 1..]])
}

/// The function whose name has just ended.
pub(super) fn definition<'a>(tokens: Phrase<'a>) -> Option<Definition<'a>> {
    let [parameters, rest] = enclosed(tokens, ["(", ")"])?;
    let [mut body, _] = enclosed(rest, ["{", "}"])?;
    let parameters = fields(parameters).into_iter().filter_map(|field| match field {
        [only] if only.word() == "..." => None,
        [_, .., name] if name.kind == Kind::Local => Some(Some(*name)),
        _ => Some(None),
    });
    let (mut blocks, mut label, mut instructions) = (Vec::new(), None, Vec::new());
    while let [first, second, ..] | [first @ second] = body {
        if second.word() == ":" {
            (label, body) = (Some(*first), &body[2..]);
            continue;
        }
        let tokens;
        (tokens, body) = body.split_at(length_of_instruction(body));
        let instruction = Instruction::new(tokens)?;
        let ends_block = TERMINATORS.contains(&instruction.opcode);
        // A record of debugging information has a line, but is no instruction.
        instructions.extend(Some(instruction).filter(|it| !it.opcode.starts_with('#')));
        if ends_block {
            blocks.push((label.take(), std::mem::take(&mut instructions)));
        }
    }
    Some(Definition { parameters: parameters.collect(), blocks })
}

fn length_of_instruction(tokens: Phrase) -> usize {
    let starts_next = |((depth, token), before): ((i32, &Token), &Token)| {
        let is_unfinished = depth > 0 || matches!(before.word(), "," | "=");
        token.opens_line && !is_unfinished && token.word() != "["
    };
    with_depths(tokens).skip(1).zip(tokens).position(starts_next).map_or(tokens.len(), |at| at + 1)
}

impl<'a> Instruction<'a> {
    fn new(tokens: Phrase<'a>) -> Option<Self> {
        let (result, operation) = match tokens {
            [name, _, operation @ ..] if name.kind == Kind::Local => (Some(*name), operation),
            _ => (None, tokens),
        };
        let is_prefix = |token: &&Token| matches!(token.word(), "tail" | "musttail" | "notail");
        let (opcode, rest) =
            operation[operation.iter().take_while(is_prefix).count()..].split_first()?;
        let mut fields = fields(rest);
        fields.retain(|field| field.first().is_some_and(|it| !matches!(it.word(), "!" | "align")));
        Some(Instruction { tokens, result, operation, opcode: opcode.word(), fields })
    }

    /// Whether it defines a value, which then has a number if it has no name.
    pub fn has_result(&self) -> bool {
        let is_void = || with_depths(self.operation).any(|it| (it.0, it.1.word()) == (0, "void"));
        match self.opcode {
            _ if self.result.is_some() => true,
            "call" | "invoke" | "callbr" => !is_void(),
            opcode => !TERMINATORS.contains(&opcode) && opcode != "store" && opcode != "fence",
        }
    }

    /// Whether it calls an intrinsic whose name starts so.
    pub fn calls(&self, prefix: &str) -> bool {
        let callee = self.operation.iter().find(|token| token.kind == Kind::Global);
        self.opcode == "call" && callee.is_some_and(|it| it.text.starts_with(prefix.as_bytes()))
    }
}

/// A type and a value may have one name. Whether the name `at` this position of an operation is the
/// type, which its neighbours tell.
pub(super) fn stands_for_type(operation: Phrase, at: usize) -> bool {
    #[rustfmt::skip]
    const BEFORE_TYPES: [&str; 11] =
        ["load", "volatile", "alloca", "getelementptr", "inbounds", "nuw", "nusw", "to", "x", "(", "{"];
    const AFTER_VALUES: [&str; 10] =
        [",", ")", "]", "(", "to", "unordered", "monotonic", "acquire", "release", "seq_cst"];
    BEFORE_TYPES.contains(&operation[at - 1].word())
        || operation.get(at + 1).is_some_and(|next| !AFTER_VALUES.contains(&next.word()))
}
