//! The text of a file whose form is not yet known.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use makespan_workload::{Limits, ReadError};

/// The text of a plain or gzipped file, with LF for every line end.
pub(crate) fn read_text(path: &Path, limits: &Limits) -> Result<String, ReadError> {
    let most = limits.file_size;
    let bytes = read_up_to(path, most.saturating_add(1)).map_err(|error| {
        let fix = "check its path and permissions, and that it is whole";
        ReadError::new(path, format!("cannot read the file: {error}"), fix)
    })?;
    if bytes.len() as u64 > most {
        let problem = format!("the text has more than the limit of {most} bytes");
        return Err(ReadError::new(path, problem, "use a part of it"));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into()
    })
}

fn read_up_to(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut file = BufReader::new(File::open(path)?);
    let mut bytes = Vec::new();
    match file.fill_buf()? {
        [0x1f, 0x8b, ..] => MultiGzDecoder::new(file).take(most).read_to_end(&mut bytes)?,
        _ => file.take(most).read_to_end(&mut bytes)?,
    };
    Ok(bytes)
}
