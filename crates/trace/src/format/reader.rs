//! Reading lines a block at a time, so that damaged ones are never handed on.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};

use super::{EVENT, Limits, MARK, Mark, block_is_full, checksum_suffix, header, json_problem};
use crate::Error;

const BUFFER: usize = 1 << 17;

/// Whether a trace may begin with these bytes, as no TOML does.
pub fn may_begin_with(start: &[u8]) -> bool {
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    is_zstd(start) || text.trim_ascii_start().starts_with(b"{")
}

/// A frame, or the skippable one with which parallel compressors begin.
fn is_zstd(start: &[u8]) -> bool {
    matches!(start, [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

pub(crate) struct LineReader<'r> {
    input: BufReader<Box<dyn Read + 'r>>,
    pub(super) limits: Limits,
    /// Whether a block that fails its checksum is still handed on, with the error after its lines.
    pub(crate) yields_damaged_lines: bool,
    block: String,
    /// The number of each line of `block`, and where it ends.
    lines: Vec<(u64, usize)>,
    /// How many of those have been handed on.
    served: usize,
    /// What comes after them, if not another block.
    end_of_input: Option<EndOfInput>,
    crc: crc32fast::Hasher,
    bytes_read: u64,
    lines_read: u64,
    events_read: u64,
    /// The line of the last good mark.
    checked: u64,
}

enum EndOfInput {
    Closed { used_chance: bool },
    Failed(Error),
}

impl<'r> LineReader<'r> {
    pub(crate) fn new(mut input: impl Read + 'r, limits: Limits) -> Result<Self, Error> {
        let mut magic = Vec::new();
        input.by_ref().take(4).read_to_end(&mut magic)?;
        let input = Cursor::new(magic.clone()).chain(input);
        let input: Box<dyn Read> = match magic[..] {
            _ if is_zstd(&magic) => Box::new(zstd::Decoder::new(input)?),
            [] => return Err(Error::NotATrace("the file is empty")),
            [0x1f, 0x8b, ..] => return Err(Error::NotATrace("it is gzip data; unpack it first")),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..] => {
                return Err(Error::NotATrace("it is UTF-16 text; save it as UTF-8"));
            }
            _ => Box::new(input),
        };
        Ok(Self {
            input: BufReader::with_capacity(BUFFER, input),
            limits,
            yields_damaged_lines: false,
            block: String::new(),
            lines: Vec::new(),
            served: 0,
            end_of_input: None,
            crc: crc32fast::Hasher::new(),
            bytes_read: 0,
            lines_read: 0,
            events_read: 0,
            checked: 0,
        })
    }

    /// Moves to the next line that is no mark, or gives `false` at the closing line. After an
    /// error it must not be called again.
    #[inline]
    pub(crate) fn advance(&mut self) -> Result<bool, Error> {
        while self.served == self.lines.len() {
            if self.end_of_input.is_some() {
                return self.take_failure().map(|()| false);
            }
            self.refill();
        }
        self.served += 1;
        Ok(true)
    }

    /// The number and text of the line that [`advance`](Self::advance) moved to.
    #[inline]
    pub(crate) fn line(&self) -> (u64, &str) {
        let start = self.served.checked_sub(2).map_or(0, |before| self.lines[before].1);
        let (number, end) = self.lines[self.served - 1];
        (number, &self.block[start..end - 1])
    }

    /// Gives the error that awaits at the end of this block, if there is one.
    pub(super) fn take_failure(&mut self) -> Result<(), Error> {
        match self
            .end_of_input
            .take_if(|end_of_input| matches!(end_of_input, EndOfInput::Failed(_)))
        {
            Some(EndOfInput::Failed(error)) => Err(error),
            _ => Ok(()),
        }
    }

    /// The line of the last good mark: in the end, the closing line.
    pub(crate) fn checked(&self) -> u64 {
        self.checked
    }

    pub(crate) fn used_chance(&self) -> bool {
        matches!(self.end_of_input, Some(EndOfInput::Closed { used_chance: true }))
    }

    fn refill(&mut self) {
        let mut bytes = std::mem::take(&mut self.block).into_bytes();
        bytes.clear();
        self.lines.clear();
        self.served = 0;
        let before = self.checked;
        if let Err(error) = self.read_block(&mut bytes) {
            let is_sound = self.checked > before || matches!(error, Error::CutOff { .. });
            if !is_sound && !self.yields_damaged_lines {
                self.lines.clear();
            }
            self.end_of_input = Some(EndOfInput::Failed(error));
        }
        bytes.truncate(self.lines.last().map_or(0, |line| line.1));
        self.block = String::from_utf8(bytes).unwrap_or_else(|error| {
            let valid = error.utf8_error().valid_up_to();
            let line = self.lines[self.lines.partition_point(|line| line.1 <= valid)].0;
            self.end_of_input = Some(EndOfInput::Failed(Error::at(line, "it is not UTF-8 text")));
            self.lines.clear();
            String::new()
        });
    }

    fn read_block(&mut self, bytes: &mut Vec<u8>) -> Result<(), Error> {
        loop {
            let start = bytes.len();
            let is_whole = self.read_line(bytes)?;
            let line = &bytes[start..];
            if self.checked == 0 && self.lines.is_empty() {
                header::check_format(line)?;
            }
            // An editor may drop the last line break, so a mark can do without.
            if line.starts_with(MARK.as_bytes()) && (is_whole || line.ends_with(b"}\n")) {
                return self.read_mark(bytes, start);
            }
            if !is_whole {
                return Err(self.cut_off());
            }
            if block_is_full(self.lines.len(), start) {
                return Err(self.damaged("a line has been added, or a checksum is missing"));
            }
            self.events_read += u64::from(line.starts_with(EVENT.as_bytes()));
            self.lines.push((self.lines_read, bytes.len()));
        }
    }

    /// Appends the next line that is not blank, with `\n` as its end, and says whether it had one.
    #[inline]
    fn read_line(&mut self, bytes: &mut Vec<u8>) -> Result<bool, Error> {
        let start = bytes.len();
        loop {
            self.lines_read += 1;
            let Limits { line: longest, size, .. } = self.limits;
            let length = append_line(&mut self.input, bytes, longest);
            let length = length.map_err(|error| self.unreadable(error))?;
            self.bytes_read += length;
            let line = self.lines_read;
            if length > longest {
                return Err(Error::TooLarge { line, what: "one line", limit: longest });
            }
            if self.bytes_read > size {
                return Err(Error::TooLarge { line, what: "its size", limit: size });
            }
            if line == 1 && bytes.starts_with("\u{feff}".as_bytes()) {
                bytes.drain(..3);
            }
            let is_whole = bytes[start..].ends_with(b"\n");
            bytes.truncate(start + bytes[start..].trim_ascii_end().len());
            if bytes.len() > start || !is_whole {
                bytes.push(b'\n');
                return Ok(is_whole);
            }
        }
    }

    fn read_mark(&mut self, bytes: &[u8], start: usize) -> Result<(), Error> {
        let mark: Mark = serde_json::from_slice(&bytes[start..])
            .map_err(|error| Error::at(self.lines_read, json_problem(&error)))?;
        let (covered, found) =
            bytes.split_at(bytes.len().saturating_sub(checksum_suffix(&self.crc).len()));
        self.crc.update(covered);
        if mark.events != self.events_read {
            let (due, read) = (mark.events, self.events_read);
            return Err(self.damaged(format!("{due} events were written by then, not {read}")));
        }
        if found != checksum_suffix(&self.crc).as_bytes() {
            return Err(self.damaged("the checksum does not match, so something has been changed"));
        }
        self.crc.update(found);
        self.checked = self.lines_read;
        if let Some(used_chance) = mark.used_chance {
            self.expect_nothing_more()?;
            self.end_of_input = Some(EndOfInput::Closed { used_chance });
        }
        Ok(())
    }

    /// Reading to the end also checks the rest of a zstd frame.
    fn expect_nothing_more(&mut self) -> Result<(), Error> {
        let mut rest = Vec::new();
        match self.read_line(&mut rest) {
            Err(Error::CutOff { .. }) => Err(Error::at(self.checked, "its zstd frame is cut off")),
            Ok(_) if rest != b"\n" => {
                Err(Error::at(self.lines_read, "it follows the closing line"))
            }
            other => other.map(drop),
        }
    }

    fn cut_off(&self) -> Error {
        Error::CutOff { line: self.lines_read, checked: self.checked }
    }

    fn damaged(&self, why: impl Into<String>) -> Error {
        Error::Damaged { first: self.checked + 1, last: self.lines_read, why: why.into() }
    }

    #[cold]
    fn unreadable(&self, error: io::Error) -> Error {
        match error.kind() {
            ErrorKind::UnexpectedEof => self.cut_off(),
            // This is the kind that zstd gives its own complaints.
            ErrorKind::Other => self.damaged(format!("it cannot be unpacked: {error}")),
            _ => error.into(),
        }
    }
}

/// As `read_until`, whose search for the line break is several times slower. It gives up once it
/// has more than `longest` bytes.
#[inline]
fn append_line(input: &mut impl BufRead, bytes: &mut Vec<u8>, longest: u64) -> io::Result<u64> {
    let mut length = 0;
    loop {
        let buffer = match input.fill_buf() {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            buffer => buffer?,
        };
        let end = memchr::memchr(b'\n', buffer);
        let taken = end.map_or(buffer.len(), |end| end + 1);
        bytes.extend_from_slice(&buffer[..taken]);
        input.consume(taken);
        length += taken as u64;
        if end.is_some() || taken == 0 || length > longest {
            return Ok(length);
        }
    }
}
