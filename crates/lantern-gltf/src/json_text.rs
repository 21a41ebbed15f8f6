//! Reads JSON as glTF allows it to be written.

use std::io::Write;

use serde::de::DeserializeOwned;

use crate::error::{Result, broken};

/// Drops a byte order mark, and spells each whole number as an integer: glTF allows `4.0` and
/// `4e0` for one, and serde does not. Lines keep their numbers, for messages.
pub(crate) fn respelled(text: &[u8]) -> Vec<u8> {
    let mut rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut respelled = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        let token;
        (token, rest) = rest.split_at(token_length(rest));
        match whole_number(token) {
            Some(number) => _ = write!(respelled, "{number:<0$}", token.len().min(32)),
            None => respelled.extend_from_slice(token),
        }
    }
    respelled
}

pub(crate) fn parse<T: DeserializeOwned>(text: &[u8]) -> Result<T> {
    serde_json::from_slice(text).map_err(|cause| match cause.is_eof() {
        true => broken!("the JSON is empty or cut off: {cause}"),
        false => broken!("JSON: {cause}"),
    })
}

/// The length of the string or number at the start, or else 1.
fn token_length(text: &[u8]) -> usize {
    let mut is_escaped = false;
    let closes = |&byte: &u8| {
        let was_escaped = is_escaped;
        is_escaped = byte == b'\\' && !was_escaped;
        byte == b'"' && !was_escaped
    };
    let length = match text[0] {
        b'"' => text[1..].iter().position(closes).map(|inside| inside + 2),
        b'-' | b'0'..=b'9' => text.iter().position(|byte| !b"0123456789+-.eE".contains(byte)),
        _ => Some(1),
    };
    length.unwrap_or(text.len())
}

/// The value of a number that is whole, exact in an `f64`, and not written as an integer.
fn whole_number(token: &[u8]) -> Option<i64> {
    if token.len() < 3 || token[0] == b'"' || !token.iter().any(|byte| b".eE".contains(byte)) {
        return None;
    }
    let number: f64 = serde_json::from_slice(token).ok()?;
    (number.fract() == 0.0 && number.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64)
        .then_some(number as i64)
}
