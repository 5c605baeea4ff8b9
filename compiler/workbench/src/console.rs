//! The program's three streams.
//!
//! Input is kept as it was typed, and a read never takes more than one piece of it. So a second run
//! reads exactly as the first did, and takes the same cycles.

use cpu0_sim::{Errno, Host};
use serde::Serialize;

/// How much of the end of the output is shown.
const SHOWN_BYTES: usize = 32 << 10;
const SHOWN_PIECES: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    Input,
    Output,
    Errors,
}

#[derive(Default)]
pub struct Console {
    /// An empty piece is an end of file.
    typed: Vec<Vec<u8>>,
    /// Whether no more can be typed.
    is_closed: bool,
    /// The piece that is to be read next, and how much of it has been.
    next: (usize, usize),
    pub is_waiting: bool,
    /// Standard output and standard error, as they were mixed.
    pub written: Vec<u8>,
    /// Where in that each stream took over, with the number of the piece if it was input.
    turns: Vec<(usize, Stream, usize)>,
}

impl Console {
    pub fn new(whole_input: Option<&str>) -> Console {
        let typed = whole_input.into_iter().map(Vec::from).collect();
        Console { typed, is_closed: whole_input.is_some(), ..Console::default() }
    }

    pub fn type_in(&mut self, text: String) {
        self.typed.push(text.into());
    }

    /// For a second run from the start.
    pub fn rewind(&mut self) {
        let typed = std::mem::take(&mut self.typed);
        *self = Console { typed, is_closed: self.is_closed, ..Console::default() };
    }

    /// Forgets the output of a future that has been given up.
    pub fn truncate(&mut self, length: usize) {
        self.written.truncate(length);
        self.turns.retain(|turn| turn.0 <= length);
    }

    /// The end of the first `length` bytes with the input between, and the bytes left out before.
    pub fn tail(&self, length: usize) -> (Vec<(Stream, String)>, usize) {
        let (mut pieces, mut end) = (Vec::new(), length);
        let earliest = length.saturating_sub(SHOWN_BYTES);
        let turns = &self.turns[..self.turns.partition_point(|turn| turn.0 <= length)];
        for &(start, stream, piece) in turns.iter().rev().take(SHOWN_PIECES) {
            let start = start.max(earliest);
            let bytes = match stream {
                Stream::Input => &self.typed[piece],
                _ => &self.written[start..end],
            };
            pieces.push((stream, String::from_utf8_lossy(bytes).into_owned()));
            end = start;
            if end == earliest && earliest > 0 {
                break;
            }
        }
        pieces.reverse();
        (pieces, end)
    }
}

impl Host for Console {
    fn read(&mut self, descriptor: u32, buffer: &mut [u8]) -> Result<u32, Errno> {
        if descriptor != 0 {
            return Err(Errno::BadDescriptor);
        }
        let (number, start) = self.next;
        let Some(piece) = self.typed.get(number) else {
            self.is_waiting = !self.is_closed;
            return if self.is_closed { Ok(0) } else { Err(Errno::Interrupted) };
        };
        if start == 0 && !self.is_closed {
            self.turns.push((self.written.len(), Stream::Input, number));
        }
        let end = piece.len().min(start + buffer.len());
        buffer[..end - start].copy_from_slice(&piece[start..end]);
        self.next = if end == piece.len() { (number + 1, 0) } else { (number, end) };
        Ok((end - start) as u32)
    }

    fn write(&mut self, descriptor: u32, bytes: &[u8]) -> Result<(), Errno> {
        let stream = match descriptor {
            1 => Stream::Output,
            2 => Stream::Errors,
            _ => return Err(Errno::BadDescriptor),
        };
        if self.turns.last().is_none_or(|turn| turn.1 != stream) {
            self.turns.push((self.written.len(), stream, 0));
        }
        self.written.extend_from_slice(bytes);
        Ok(())
    }
}
