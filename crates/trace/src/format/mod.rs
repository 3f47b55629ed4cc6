//! The file format: a header, data files and events, in blocks of lines that end in a checksum.

mod decode;
mod encode;
mod header;
mod line;
mod reader;
mod scan;
mod writer;

use std::path::Path;

pub(crate) use decode::Decoder;
pub(crate) use encode::Encoder;
pub(crate) use header::{Header, placement};
pub(crate) use reader::LineReader;
pub use reader::may_begin_with;
use serde::Deserialize;
pub(crate) use writer::LineWriter;

const FORMAT: &str = "makespan-trace";
pub(crate) const VERSION: u64 = 1;

/// How the lines of events and of marks begin.
const EVENT: &str = r#"{"t":"#;
const MARK: &str = r#"{"mark":"#;

/// Blocks are short, so that damage can be placed and little is lost to it.
fn block_is_full(lines: usize, bytes: usize) -> bool {
    lines >= 100 || bytes >= 1 << 20
}

/// The end of a mark's line, given the checksum of every byte before it.
fn checksum_suffix(crc: &crc32fast::Hasher) -> String {
    format!("{:08x}\"}}\n", crc.clone().finalize())
}

/// The line that ends a block.
#[derive(Deserialize)]
struct Mark {
    events: u64,
    /// Only the closing line has it.
    used_chance: Option<bool>,
}

/// The message of an error in one line, without `serde_json`'s own line number.
fn json_problem(error: &serde_json::Error) -> String {
    error.to_string().replace(" at line 1 column ", " at column ")
}

/// How a trace is stored. A reader finds that out by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// As plain text.
    None,
    /// As one zstd frame.
    Zstd,
}

impl Compression {
    /// Zstd if the name ends in `.zst`.
    pub fn for_path(path: &Path) -> Self {
        let packed = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zst"));
        if packed { Self::Zstd } else { Self::None }
    }
}

/// The sizes, in decompressed bytes, past which reading stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// One line. The header holds the whole scenario file.
    pub line: u64,
    /// All data files together, which are held in memory.
    pub data_files: u64,
    /// The whole trace.
    pub size: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { line: 256 << 20, data_files: 2 << 30, size: 256 << 30 }
    }
}
