//! Writing lines in checked blocks.

use std::io::{self, Write};

use zstd::zstd_safe::CParameter;

use super::{Compression, EVENT, MARK, block_is_full, checksum_suffix};

/// Higher levels take several times as long, and gain little on digits.
const ZSTD_LEVEL: i32 = 1;
/// What repeats is a few lines away. A table of 2¹⁰ places finds it sooner, and packs no worse.
const ZSTD_HASH_LOG: u32 = 10;
const BUFFER: usize = 1 << 17;

enum Sink<W: Write> {
    Plain(W),
    Zstd(zstd::Encoder<'static, W>),
}

pub(crate) struct LineWriter<W: Write> {
    sink: Sink<W>,
    buffer: Vec<u8>,
    /// Where in `buffer` the open block begins. `crc` covers all that came before.
    block: usize,
    lines: usize,
    crc: crc32fast::Hasher,
    events: u64,
}

impl<W: Write> LineWriter<W> {
    pub(crate) fn new(out: W, compression: Compression) -> io::Result<Self> {
        let sink = match compression {
            Compression::None => Sink::Plain(out),
            Compression::Zstd => {
                let mut encoder = zstd::Encoder::new(out, ZSTD_LEVEL)?;
                encoder.set_parameter(CParameter::HashLog(ZSTD_HASH_LOG))?;
                encoder.include_checksum(true)?;
                Sink::Zstd(encoder)
            }
        };
        let crc = crc32fast::Hasher::new();
        Ok(Self { sink, buffer: Vec::new(), block: 0, lines: 0, crc, events: 0 })
    }

    /// Adds the line that `write` appends to the buffer.
    #[inline]
    pub(crate) fn line(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        let start = self.buffer.len();
        write(&mut self.buffer);
        self.events += u64::from(self.buffer[start..].starts_with(EVENT.as_bytes()));
        self.buffer.push(b'\n');
        self.lines += 1;
        if block_is_full(self.lines, self.buffer.len() - self.block) {
            self.check()?;
        }
        Ok(())
    }

    /// Ends the open block, if there is one.
    pub(crate) fn check(&mut self) -> io::Result<()> {
        if self.lines > 0 {
            self.mark(r#""check""#)?;
        }
        if self.buffer.len() >= BUFFER { self.drain() } else { Ok(()) }
    }

    pub(crate) fn close(mut self, used_chance: bool) -> io::Result<W> {
        self.mark(&format!(r#""end","used_chance":{used_chance}"#))?;
        self.drain()?;
        let mut out = match self.sink {
            Sink::Plain(out) => out,
            Sink::Zstd(encoder) => encoder.finish()?,
        };
        out.flush()?;
        Ok(out)
    }

    fn mark(&mut self, kind: &str) -> io::Result<()> {
        write!(self.buffer, r#"{MARK}{kind},"events":{},"crc32":""#, self.events)?;
        self.crc.update(&self.buffer[self.block..]);
        let checksum_suffix = checksum_suffix(&self.crc);
        self.crc.update(checksum_suffix.as_bytes());
        self.buffer.extend_from_slice(checksum_suffix.as_bytes());
        (self.block, self.lines) = (self.buffer.len(), 0);
        Ok(())
    }

    fn drain(&mut self) -> io::Result<()> {
        match &mut self.sink {
            Sink::Plain(out) => out.write_all(&self.buffer)?,
            Sink::Zstd(encoder) => encoder.write_all(&self.buffer)?,
        }
        self.buffer.clear();
        self.block = 0;
        Ok(())
    }
}
