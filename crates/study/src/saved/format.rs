//! The file of saved runs: a line with the version, then checksummed records of MessagePack.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Header, Key};
use crate::Error;

const NAME: &str = "makespan saved runs ";
pub(super) const FORMAT: u32 = 2;

/// The start of a file.
pub(super) fn opening(header: &Header) -> Vec<u8> {
    [format!("{NAME}{FORMAT}\n").into_bytes(), framed(&named(header))].concat()
}

/// The record of a trial, which is `planned` unless it is a replication that no plan foresaw.
pub(super) fn encode<T: Serialize>(trial: &Key, planned: bool, result: &T) -> Vec<u8> {
    #[derive(Serialize)]
    struct Record<'a, T> {
        trial: &'a Key,
        planned: bool,
        result: &'a T,
    }
    named(&Record { trial, planned, result })
}

/// A record without its result.
#[derive(Deserialize)]
pub(super) struct Label {
    pub(super) trial: Key,
    pub(super) planned: bool,
}

pub(super) fn label(record: &[u8]) -> Result<Label, Error> {
    rmp_serde::from_slice(record).map_err(undecodable)
}

pub(super) fn result<T: DeserializeOwned>(record: &[u8]) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Record<T> {
        result: T,
    }
    rmp_serde::from_slice(record).map(|Record { result }| result).map_err(undecodable)
}

fn named(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("what is saved is plain data")
}

/// The length and the CRC-32 of a record, and then the record.
pub(super) fn framed(record: &[u8]) -> Vec<u8> {
    let [length, checksum] = [record.len() as u32, crc32fast::hash(record)].map(u32::to_le_bytes);
    [&length, &checksum, record].concat()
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
            Some(format @ 1..=FORMAT) => {
                let header = reader.record()?.and_then(|bytes| rmp_serde::from_slice(&bytes).ok());
                Ok(header.map(|header| (Header { format, ..header }, reader)))
            }
            Some(newer) if newer > FORMAT => Err(Error::Invalid(format!(
                "{} has format {newer}, but this version reads only up to format {FORMAT}: \
                 upgrade makespan",
                path.display()
            ))),
            _ => Ok(None),
        }
    }

    /// The next record. They end at the first that is torn or damaged.
    pub(super) fn record(&mut self) -> Result<Option<Vec<u8>>, Error> {
        let Some(head) = self.bytes(8)? else { return Ok(None) };
        let [length, checksum] = [0, 1].map(|at| u32::from_le_bytes(head.as_chunks().0[at]));
        // A crash can leave zeros, which pass for an empty record with its checksum.
        let is_sound = |record: &Vec<u8>| length > 0 && crc32fast::hash(record) == checksum;
        Ok(self.bytes(length)?.filter(is_sound))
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

pub(super) fn undecodable(error: rmp_serde::decode::Error) -> Error {
    Error::Invalid(format!("a saved run is not in the format that its file names: {error}"))
}
