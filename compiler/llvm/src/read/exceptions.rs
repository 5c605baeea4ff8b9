//! Code that could throw. A `throw` ends the run, so no exception ever arrives anywhere, and the
//! instructions that deal with one are rewritten, as tokens, into ones that the reader knows:
//!
//! ```text
//! invoke F to label %a unwind label %b    call F
//!                                         br i1 true, label %a, label %b
//! landingpad T CLAUSES                    freeze T zeroinitializer
//! resume T %v                             unreachable
//! call i32 @llvm.eh.typeid.for(…)         freeze i32 1
//! ```
//!
//! The edge to the landing pad stays, so its phis need no repair. The optimiser removes it.

use super::tokens::{Kind, Token, Tokens};

/// Rewrites the whole file.
pub(super) fn remove(mut tokens: Tokens) -> Tokens {
    join_lines(&mut tokens.all);
    let mut all = Vec::with_capacity(tokens.all.len());
    for line in tokens.all.chunk_by(|_, next| !next.opens_line) {
        rewrite(line, &mut all);
    }
    Tokens { all, position: 0 }
}

/// Makes one line of each `invoke` and `landingpad`, which LLVM prints on several.
pub(super) fn join_lines(tokens: &mut [Token]) {
    for at in 1..tokens.len() {
        let is_keyword = |word| matches!(word, "to" | "unwind" | "cleanup" | "catch" | "filter");
        if tokens[at - 1].opens_line
            && is_keyword(tokens[at - 1].word())
            && tokens[at].word() != ":"
        {
            tokens[at - 1].opens_line = false;
        }
    }
}

fn rewrite<'a>(line: &[Token<'a>], all: &mut Vec<Token<'a>>) {
    let find = |word| {
        let is_label = |at: usize| line.get(at + 1).is_some_and(|next| next.word() == ":");
        (0..line.len()).rfind(|&at| line[at].word() == word && !is_label(at))
    };
    let is_type_id = |it: &Token| it.is_reserved() && it.text.starts_with(b"llvm.eh.typeid.for");
    if let Some(at) = find("personality") {
        all.extend(&line[..at]);
        all.extend(line.last().filter(|last| last.word() == "{"));
    } else if let (Some(at), Some(to)) = (find("invoke"), find("to"))
        && let [_, label, normal, _, _, pad, ..] = line[to..]
        && at < to
    {
        replace(all, &line[..=at], "call");
        all.extend(&line[at + 1..to]);
        replace(all, &[Token { opens_line: true, ..line[0] }], "br i1 true");
        all.extend([label, normal, label, pad]);
    } else if let Some(at) = find("landingpad") {
        let is_type = |it: &&Token| !matches!(it.word(), "cleanup" | "catch" | "filter");
        replace(all, &line[..=at], "freeze");
        all.extend(line[at + 1..].iter().take_while(is_type));
        replace(all, &[Token { opens_line: false, ..line[at] }], "zeroinitializer");
    } else if let Some(at) = find("resume") {
        replace(all, &line[..=at], "unreachable");
    } else if line.iter().any(is_type_id) && line.get(1).is_some_and(|it| it.word() == "=") {
        replace(all, &line[..3], "freeze i32 1");
    } else {
        all.extend(line);
    }
}

/// Adds the tokens, with these words in the place of the last.
fn replace<'a>(all: &mut Vec<Token<'a>>, tokens: &[Token<'a>], words: &'static str) {
    let Some((&last, before)) = tokens.split_last() else { return };
    all.extend(before);
    all.extend(words.split(' ').enumerate().map(|(position, word)| {
        let opens_line = last.opens_line && position == 0;
        Token { kind: Kind::Word, text: word.as_bytes(), opens_line, ..last }
    }));
}
