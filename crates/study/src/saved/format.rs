//! The file of saved runs: a line with the version, then checksummed records of MessagePack.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Header;
use crate::Error;

const NAME: &str = "makespan saved runs ";
const FORMAT: u32 = 1;

/// The start of a file.
pub(super) fn opening(header: &Header) -> Vec<u8> {
    let header = record(|content| rmp_serde::encode::write_named(content, header));
    [format!("{NAME}{FORMAT}\n").into_bytes(), header].concat()
}

pub(super) fn encode(key: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec(key).expect("a key is plain data")
}

pub(super) fn run(key: &impl Serialize, result: &impl Serialize) -> Vec<u8> {
    record(|content| {
        rmp_serde::encode::write(content, key)?;
        rmp_serde::encode::write(content, result)
    })
}

/// The length and the CRC-32 of what `write` appends, and then that.
fn record(write: impl FnOnce(&mut Vec<u8>) -> Result<(), rmp_serde::encode::Error>) -> Vec<u8> {
    let mut record = Vec::with_capacity(256);
    record.extend_from_slice(&[0; 8]);
    write(&mut record).expect("what is saved is plain data");
    let (head, content) = record.split_at_mut(8);
    head[..4].copy_from_slice(&(content.len() as u32).to_le_bytes());
    head[4..].copy_from_slice(&crc32fast::hash(content).to_le_bytes());
    record
}

/// A file whose header has been read.
pub(super) struct Reader {
    path: PathBuf,
    file: BufReader<File>,
}

impl Reader {
    /// There is none if the file has gone, or was cut off or damaged before its first run.
    pub(super) fn open(path: &Path) -> Result<Option<(Header, Self)>, Error> {
        let file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file.map_err(|error| unreadable(path, &error))?,
        };
        let mut reader = Self { path: path.to_owned(), file: BufReader::new(file) };
        let mut line = Vec::new();
        let read = reader.file.by_ref().take(64).read_until(b'\n', &mut line);
        read.map_err(|error| unreadable(path, &error))?;
        let format = str::from_utf8(&line)
            .ok()
            .and_then(|line| line.strip_prefix(NAME)?.strip_suffix('\n')?.parse::<u32>().ok());
        match format {
            Some(FORMAT) => {
                let header = reader.record()?.and_then(|bytes| rmp_serde::from_slice(&bytes).ok());
                Ok(header.map(|header| (header, reader)))
            }
            Some(newer) if newer > FORMAT => Err(Error::Invalid(format!(
                "{} has format {newer}, but this version reads only format {FORMAT}: \
                 upgrade makespan",
                path.display()
            ))),
            _ => Ok(None),
        }
    }

    /// The next run's key and result, both encoded. Runs end at the first torn or damaged record.
    pub(super) fn run(&mut self) -> Result<Option<[Vec<u8>; 2]>, Error> {
        Ok(self.record()?.and_then(|record| {
            let mut result = &record[..];
            rmp_serde::from_read::<_, serde::de::IgnoredAny>(&mut result).ok()?;
            Some([record[..record.len() - result.len()].to_vec(), result.to_vec()])
        }))
    }

    fn record(&mut self) -> Result<Option<Vec<u8>>, Error> {
        let Some(head) = self.bytes(8)? else { return Ok(None) };
        let [length, checksum] = [0, 1].map(|at| u32::from_le_bytes(head.as_chunks().0[at]));
        Ok(self.bytes(length)?.filter(|content| crc32fast::hash(content) == checksum))
    }

    /// A damaged length may be huge, so memory is taken only as bytes come.
    fn bytes(&mut self, count: u32) -> Result<Option<Vec<u8>>, Error> {
        let mut bytes = Vec::with_capacity(count.min(1 << 16) as usize);
        let read = self.file.by_ref().take(count.into()).read_to_end(&mut bytes);
        let read = read.map_err(|error| unreadable(&self.path, &error))?;
        Ok((read == count as usize).then_some(bytes))
    }
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::Invalid(format!("cannot read {}: {error}", path.display()))
}
