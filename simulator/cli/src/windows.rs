//! What the standard streams lack on Windows: a read that can be given up, and a console that takes
//! any bytes. Both are plain Rust, and so are tested on every system.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;

use crate::alarm::TICK;

/// Reads standard input, unless nothing comes for a tick.
#[cfg(windows)]
pub fn read_if_ready(buffer: &mut [u8]) -> io::Result<Option<usize>> {
    use std::sync::{LazyLock, Mutex};
    static FILE: LazyLock<Option<std::fs::File>> =
        LazyLock::new(|| crate::system::regular_file(io::stdin()));
    static RELAY: LazyLock<Mutex<Relay>> = LazyLock::new(|| Mutex::new(Relay::new(io::stdin())));
    match FILE.as_ref() {
        // A file keeps nobody waiting, and must not be read ahead, since the program may seek.
        Some(mut file) => file.read(buffer).map(Some),
        None => RELAY.lock().expect("no holder panics").read_if_ready(buffer),
    }
}

/// A source that another thread waits for.
struct Relay {
    /// An empty piece is an end of file, after which a console may have more.
    pieces: Receiver<io::Result<Vec<u8>>>,
    unread: VecDeque<u8>,
}

impl Relay {
    fn new(mut source: impl Read + Send + 'static) -> Relay {
        let (sender, pieces) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let mut piece = [0; 8192];
            while sender.send(source.read(&mut piece).map(|count| piece[..count].into())).is_ok() {}
        });
        Relay { pieces, unread: VecDeque::new() }
    }

    fn read_if_ready(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        if self.unread.is_empty() {
            match self.pieces.recv_timeout(TICK) {
                Err(RecvTimeoutError::Timeout) => return Ok(None),
                piece => self.unread = piece.map_err(io::Error::other)??.into(),
            }
        }
        self.unread.read(buffer).map(Some)
    }
}

/// Shows U+FFFD for bytes that are not UTF-8, at which a write to a console would fail.
pub struct Console<W> {
    stream: W,
    /// The first bytes of a character.
    unfinished: Vec<u8>,
}

impl<W> Console<W> {
    pub fn new(stream: W) -> Console<W> {
        Console { stream, unfinished: Vec::new() }
    }
}

impl<W: Write> Write for Console<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = [&self.unfinished, bytes].concat();
        let last = text.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let may_go_on = str::from_utf8(last).is_err_and(|error| error.error_len().is_none());
        let (now, later) = text.split_at(text.len() - if may_go_on { last.len() } else { 0 });
        self.stream.write_all(String::from_utf8_lossy(now).as_bytes())?;
        self.unfinished = later.into();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_source_is_given_up_and_no_byte_is_lost() {
        let (reader, mut writer) = io::pipe().unwrap();
        let (mut relay, mut buffer) = (Relay::new(reader), [0; 2]);
        assert_eq!(relay.read_if_ready(&mut buffer).unwrap(), None);
        writer.write_all(b"abc").unwrap();
        drop(writer);
        for expected in ["ab", "c", "", ""] {
            let count = (0..1000).find_map(|_| relay.read_if_ready(&mut buffer).unwrap()).unwrap();
            assert_eq!(&buffer[..count], expected.as_bytes());
        }
    }

    #[test]
    fn a_console_gets_utf_8_however_the_writes_are_cut() {
        let bytes = b"\xe2\x82\xac \xc8 \xf0\x9f\x98\x80 \xff";
        for size in 1..=bytes.len() {
            let mut console = Console::new(Vec::new());
            bytes.chunks(size).for_each(|piece| console.write_all(piece).unwrap());
            assert_eq!(console.stream, "€ \u{fffd} 😀 \u{fffd}".as_bytes());
        }
    }
}
