//! The bytes of a file, plain or gzipped, within the limits.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use flate2::bufread::GzDecoder;

use crate::error::Result;
use crate::limits::exceeded;
use crate::text::{TextKind, line_at};
use crate::{Limits, ReadError};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

const UNPACK: &str = "unpack it; only gzip is read as it is";
const EXPORT: &str = "unpack it or, if it is a spreadsheet, save it as CSV";

/// Binary formats that people give by mistake: the offset of the signature, its bytes, what the
/// file is, and the fix.
const BINARY_FORMATS: [(usize, &[u8], &str, &str); 8] = [
    (0, b"\xfd7zXZ\0", "compressed with xz", UNPACK),
    (4, b"1AY&SY", "compressed with bzip2", UNPACK),
    (0, b"\x28\xb5\x2f\xfd", "compressed with zstd", UNPACK),
    (0, b"7z\xbc\xaf", "a 7z archive", UNPACK),
    (257, b"ustar\0", "a tar archive", UNPACK),
    (257, b"ustar  \0", "a tar archive", UNPACK),
    (0, b"PK\x03\x04", "a zip archive or a spreadsheet", EXPORT),
    (0, b"\xd0\xcf\x11\xe0", "an Excel workbook", "save it as CSV"),
];

/// The bytes read between two checks of the limits.
const CHUNK: u64 = 1 << 20;

/// The decompressed bytes from which the size of the whole is forecast.
const SAMPLE: u64 = 16 * CHUNK;

pub(crate) fn read_bytes(path: &Path, kind: TextKind, limits: &Limits) -> Result<Vec<u8>> {
    let failed = |error| unreadable(path, &error);
    let most = limits.file_size;
    let too_large = || exceeded(path, "the text has", most, "bytes", "file_size");
    let file = File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    let mut input = BufReader::new(&file);
    let is_gzipped = input.fill_buf().map_err(failed)?.starts_with(&GZIP_MAGIC);
    let (mut source, known_size): (Box<dyn Read>, _) = if is_gzipped {
        (Box::new(Gunzip::new(input)), 0)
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
        refuse_binary(&bytes, path)?;
        if kind != TextKind::Document {
            line_start = check_line_lengths(&bytes, line_start, limits.line_length, path)?;
        }
    }
}

fn refuse_binary(bytes: &[u8], path: &Path) -> Result<()> {
    for (place, signature, what, fix) in BINARY_FORMATS {
        if bytes.get(place..).is_some_and(|rest| rest.starts_with(signature)) {
            return Err(ReadError::new(path, format!("the file is {what}"), fix));
        }
    }
    Ok(())
}

/// The members of a gzip file, one after another. Like `gzip` itself, and unlike flate2's
/// `MultiGzDecoder`, it passes over the zeros with which tapes and transfers pad a file.
struct Gunzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Gunzip<R> {
    fn new(input: R) -> Self {
        Self(Some(GzDecoder::new(input)))
    }
}

impl<R: BufRead> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            let ended = self.0.take().filter(|_| has_more);
            self.0 = ended.map(|ended| GzDecoder::new(ended.into_inner()));
        }
        Ok(0)
    }
}

/// Whether anything follows the zeros.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let ahead = input.fill_buf()?;
        match ahead.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!ahead.is_empty()),
            zeros => input.consume(zeros),
        }
    }
}

/// Whether a gzipped file of `size` bytes, which has given `SAMPLE` so far, holds more than `most`.
///
/// If that looks likely, the bytes are counted, which is much faster than keeping them.
fn will_exceed(mut file: &File, size: u64, path: &Path, most: u64) -> bool {
    let count = || {
        let again = Gunzip::new(BufReader::new(File::open(path)?));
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

/// Checks that no line from `start` on is longer than `longest`, and returns the start of a line
/// from which to go on once more bytes have come.
fn check_line_lengths(bytes: &[u8], mut start: usize, longest: u64, path: &Path) -> Result<usize> {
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
