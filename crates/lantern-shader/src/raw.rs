//! A buffer as its host has it, which is how a file of raw bytes holds it.

use half::f16;
use lantern_ir::Stored;
use naga::{Scalar, ScalarKind};

/// The value of each scalar. A runtime-sized array is as long as the bytes allow.
pub(crate) fn decode(stored: &Stored, bytes: &[u8]) -> Vec<f64> {
    let tail = stored
        .tail()
        .map_or(0, |(_, stride)| (bytes.len() + stride).saturating_sub(stored.end(1)) / stride);
    let mut values = Vec::new();
    stored.scalars(tail, &mut |Scalar { kind, width }, offset| {
        let own = bytes.iter().skip(offset).take(width.into()).rev();
        let (bits, unused) =
            (own.fold(0, |bits, &byte| bits << 8 | u32::from(byte)), 32 - 8 * u32::from(width));
        values.push(match (kind, width) {
            (ScalarKind::Float, 2) => f16::from_bits(bits as u16).into(),
            (ScalarKind::Float, _) => f32::from_bits(bits).into(),
            (ScalarKind::Sint, _) => ((bits << unused).cast_signed() >> unused).into(),
            _ => bits.into(),
        });
    });
    values
}

/// The reverse, up to the last scalar, with `tail` elements in a runtime-sized array. Padding is zero.
pub(crate) fn encode(
    stored: &Stored,
    tail: usize,
    values: impl IntoIterator<Item = f64>,
) -> Vec<u8> {
    let (mut bytes, mut values) = (vec![0; stored.end(tail)], values.into_iter());
    stored.scalars(tail, &mut |Scalar { kind, width }, offset| {
        let (value, width) = (values.next().unwrap_or(0.0), usize::from(width));
        let bits = match (kind, width) {
            (ScalarKind::Float, 2) => f16::from_f64(value).to_bits().into(),
            (ScalarKind::Float, _) => (value as f32).to_bits(),
            _ => value as i64 as u32,
        };
        bytes[offset..offset + width].copy_from_slice(&bits.to_le_bytes()[..width]);
    });
    bytes
}
