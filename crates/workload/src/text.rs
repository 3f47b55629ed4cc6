//! From a file, plain or gzipped, to its text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::error::Result;
use crate::limits::exceeded;
use crate::{Limits, ReadError};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The bytes read between two checks of the limits.
const CHUNK: u64 = 1 << 20;

/// The decompressed bytes from which the size of the whole is forecast.
const SAMPLE: u64 = 16 * CHUNK;

/// What kind of text a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// Lines of a table.
    Rows,
    /// Lines of a log, whose comments and job names may hold any bytes.
    Log,
    /// JSON or XML, which may be all one line.
    Document,
}

/// The text of a plain or gzipped file of lines, which end in LF or CRLF.
pub fn read_lines(path: &Path, limits: &Limits) -> Result<String> {
    read_text(path, Form::Rows, limits)
}

/// The text of a file, without its byte-order mark. Lines end in LF or CRLF.
pub(crate) fn read_text(path: &Path, form: Form, limits: &Limits) -> Result<String> {
    let mut bytes = read_bytes(path, form, limits)?;
    let (decoded, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed && form != Form::Log {
        let offset = decoded.find(char::REPLACEMENT_CHARACTER);
        let line = line_at(decoded.as_bytes(), offset.unwrap_or(0));
        return Err(not_text(path).on_line(line));
    }
    let text = match decoded {
        Cow::Owned(text) => text,
        // Keeping the buffer saves a copy of the whole file.
        Cow::Borrowed(text) => {
            let byte_order_mark = bytes.len() - text.len();
            bytes.drain(..byte_order_mark);
            String::from_utf8(bytes).map_err(|_| not_text(path))?
        }
    };
    let ends_lines_with_cr = !text.trim_end().contains('\n') && text.contains('\r');
    Ok(if ends_lines_with_cr { text.replace('\r', "\n") } else { text })
}

/// The line, from 1, of the byte at `offset`.
pub(crate) fn line_at(text: &[u8], offset: usize) -> u64 {
    1 + memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count() as u64
}

/// The lines that are not blank, with their numbers from 1.
pub(crate) fn filled_lines(text: &str) -> impl Iterator<Item = (u64, &str)> + Clone {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().is_empty())
}

fn not_text(path: &Path) -> ReadError {
    let fix = "save it as UTF-8 text, plain or gzipped";
    ReadError::new(path, "this is not UTF-8 text", fix)
}

fn read_bytes(path: &Path, form: Form, limits: &Limits) -> Result<Vec<u8>> {
    let failed = |error| unreadable(path, &error);
    let most = limits.file_size;
    let too_large = || exceeded(path, "the text has", most, "bytes", "file_size");
    let file = File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    let mut input = BufReader::new(&file);
    let is_gzipped = input.fill_buf().map_err(failed)?.starts_with(&GZIP_MAGIC);
    let (mut source, known_size): (Box<dyn Read>, _) = if is_gzipped {
        (Box::new(MultiGzDecoder::new(input)), 0)
    } else if size > most {
        return Err(too_large());
    } else {
        (Box::new(input), size)
    };
    let mut bytes = Vec::new();
    let mut line_start = 0;
    loop {
        // Growing inside `read_to_end` would abort the process when memory runs out.
        let room = known_size.saturating_sub(bytes.len() as u64) + CHUNK + 1;
        let reserved = bytes.try_reserve(room as usize);
        reserved.map_err(|error| failed(error.into()))?;
        let read = source.by_ref().take(CHUNK).read_to_end(&mut bytes);
        if read.map_err(failed)? == 0 {
            return Ok(bytes);
        }
        let length = bytes.len() as u64;
        if length > most || (is_gzipped && length == SAMPLE && will_exceed(&file, size, path, most))
        {
            return Err(too_large());
        }
        if form != Form::Document {
            line_start = skip_short_lines(&bytes, line_start, limits.line_length, path)?;
        }
    }
}

/// Whether a gzipped file of `size` bytes, which has given `SAMPLE` so far, holds more than `most`.
///
/// If that looks likely, the bytes are counted, which is much faster than keeping them.
fn will_exceed(mut file: &File, size: u64, path: &Path, most: u64) -> bool {
    let count = || {
        let again = MultiGzDecoder::new(BufReader::new(File::open(path)?));
        io::copy(&mut again.take(most.saturating_add(1)), &mut io::sink())
    };
    let forecast = |used| SAMPLE as f64 * size as f64 / used as f64;
    let is_likely = file.stream_position().is_ok_and(|used| forecast(used) > most as f64 / 2.0);
    is_likely && count().is_ok_and(|count| count > most)
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> ReadError {
    use io::ErrorKind::{InvalidData, InvalidInput, OutOfMemory, UnexpectedEof};
    let fix = match error.kind() {
        OutOfMemory => "use a smaller file, or allow more memory",
        UnexpectedEof | InvalidInput | InvalidData => "it is damaged or cut short: copy it again",
        _ => "check the path and its permissions",
    };
    ReadError::new(path, format!("cannot read the file: {error}"), fix)
}

/// Moves from the line at `start` to one from which at most `longest` bytes remain.
fn skip_short_lines(bytes: &[u8], mut start: usize, longest: u64, path: &Path) -> Result<usize> {
    while (bytes.len() - start) as u64 > longest {
        let window = &bytes[start..=start + longest as usize];
        let Some(end) = memchr::memrchr2(b'\n', b'\r', window) else {
            let error = exceeded(path, "the line has", longest, "bytes", "line_length");
            return Err(error.on_line(line_at(bytes, start)));
        };
        start += end + 1;
    }
    Ok(start)
}
