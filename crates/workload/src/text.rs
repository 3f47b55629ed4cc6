//! From a user's bytes to text.

use std::borrow::Cow;
use std::path::Path;

use crate::bytes::read_bytes;
use crate::error::Result;
use crate::{ReadError, ReadOptions, Rules};

/// What kind of text a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TextKind {
    /// Lines of a table or a log.
    Lines,
    /// JSON or XML, which may be all one line.
    Document,
}

/// The text of a plain or gzipped file of lines, as [`decode`] gives it.
pub fn read_lines(path: &Path, options: &ReadOptions) -> Result<String> {
    read_text(path, TextKind::Lines, options)
}

pub(crate) fn read_text(path: &Path, kind: TextKind, options: &ReadOptions) -> Result<String> {
    decode(read_bytes(path, kind, &options.limits)?, path, options)
}

/// The text of the file at `path`, without a byte-order mark, and with lines that end in LF or
/// CRLF. Every file of a user's becomes text here.
pub fn decode(mut bytes: Vec<u8>, path: &Path, options: &ReadOptions) -> Result<String> {
    let (text, encoding, is_malformed) = options.encoding.0.decode(&bytes);
    if is_malformed && options.rules == Rules::Current {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let line = line_at(text.as_bytes(), offset);
        return Err(ReadError::undecodable(path, encoding.name()).on_line(line));
    }
    let text = match text {
        Cow::Owned(text) => text,
        // The bytes are the text already, and keeping them saves a copy of the whole file.
        Cow::Borrowed(text) => {
            let byte_order_mark = bytes.len() - text.len();
            bytes.drain(..byte_order_mark);
            String::from_utf8(bytes).expect("they have just been read as a `str`")
        }
    };
    let is_kept = options.rules == Rules::Release1 && text.trim_end().contains('\n');
    if is_kept || lone_returns(text.as_bytes()).next().is_none() {
        return Ok(text);
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The places of the CRs that end a line without an LF.
fn lone_returns(text: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'\r', text).filter(|&place| text.get(place + 1) != Some(&b'\n'))
}

/// The line, from 1, of the byte at `offset`.
pub(crate) fn line_at(text: &[u8], offset: usize) -> u64 {
    let feeds = memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count();
    let returns = lone_returns(text).take_while(|&place| place < offset).count();
    (1 + feeds + returns) as u64
}

/// The lines that are not blank, with their numbers from 1.
pub(crate) fn filled_lines(text: &str) -> impl Iterator<Item = (u64, &str)> + Clone {
    (1..).zip(text.lines()).filter(|(_, line)| first_visible_byte(line).is_some())
}

/// The first byte of a line after its white space, without decoding characters in the usual case.
#[inline]
pub(crate) fn first_visible_byte(line: &str) -> Option<u8> {
    match line.as_bytes() {
        [first @ b'!'..=b'~', ..] => Some(*first),
        _ => line.trim_start().bytes().next(),
    }
}

/// A cell without the space and the quotes around it, which most cells do not have.
#[inline]
pub(crate) fn unquoted(cell: &str) -> &str {
    match cell.as_bytes() {
        [] | [b'#'..=b'~'] | [b'#'..=b'~', .., b'#'..=b'~'] => cell,
        _ => cell.trim().trim_matches('"'),
    }
}

/// Where `part`, which is a slice of `text`, begins in it.
pub(crate) fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}
