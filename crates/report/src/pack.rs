//! Long columns of data for the page's script, compressed and in Base64. `unpack.js` reads them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::draw::text::printable;

/// Higher levels take several times as long for a few per cent.
const COMPRESSION_LEVEL: u8 = 2;

fn packed(bytes: &[u8]) -> Value {
    BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec(bytes, COMPRESSION_LEVEL)).into()
}

/// Whole numbers, seven bits to a byte, with the sign in the lowest bit.
pub(crate) fn numbers(values: impl IntoIterator<Item = i64>) -> Value {
    let mut bytes = Vec::new();
    for value in values {
        let mut rest = value.unsigned_abs() << 1 | u64::from(value < 0);
        while rest >= 0x80 {
            bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        bytes.push(rest as u8);
    }
    packed(&bytes)
}

/// Numbers that change little, each as its difference from the one before.
pub(crate) fn differences(values: impl IntoIterator<Item = i64>) -> Value {
    let mut last = 0;
    numbers(
        values.into_iter().map(|value| value.saturating_sub(std::mem::replace(&mut last, value))),
    )
}

/// Texts, a line each.
pub(crate) fn texts(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let mut lines = String::new();
    for text in texts {
        lines.extend(printable(text.as_ref()).chain(['\n']));
    }
    packed(lines.as_bytes())
}
