//! From shaded colour to 8-bit codes: the precise arithmetic's one rounding.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::{HALF, Packet, SPAN};
use crate::lanes::{Fx, LANES, Machine, stage};
use crate::srgb::{self, Linear};
use crate::{ColorSpace, Material, Pass, Q30, Rgba, Slot};

/// How a pass stores its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// As it is.
    Plain,
    /// Through the sRGB curve.
    Srgb,
}

impl Encoding {
    /// The filter pass encodes again what it has decoded.
    pub fn of(pass: Pass, material: &Material) -> Self {
        let decodes =
            material.map(Slot::BaseColor).is_some_and(|map| map.color_space == ColorSpace::Srgb);
        match pass {
            Pass::Filter if decodes => Self::Srgb,
            Pass::Filter | Pass::NormalMap => Self::Plain,
            Pass::Pbr => Self::Srgb,
        }
    }

    /// The nearest code to one channel of a [`Shaded`](super::Shaded) colour.
    #[inline]
    pub fn code(self, value: Q30) -> u8 {
        let value = value.clamp(Q30::ZERO, Q30::from(255));
        match self {
            Self::Plain => (value + HALF).to_num(),
            Self::Srgb => srgb::TABLES.encode(Linear::from_num(value)),
        }
    }

    /// That code before it is rounded, to about a hundredth of a level.
    pub fn unrounded_code(self, value: Q30) -> Q30 {
        let value = value.clamp(Q30::ZERO, Q30::from(255));
        if self == Self::Plain {
            return value;
        }
        let code = self.code(value).min(254);
        let [from, to] =
            [code, code + 1].map(|code| Q30::from(srgb::TABLES.decoded[usize::from(code)]));
        Q30::from(code) + (value - from) / (to - from)
    }
}

pub(super) fn store<M: Machine>(
    machine: M,
    encoding: Encoding,
    packets: &[Packet<M>],
    pixels: &mut [Rgba],
) {
    let tables = &*srgb::TABLES;
    stage!(machine, {
        let mut colors = [[[0; 4]; LANES]; SPAN / LANES];
        for (packet, colors) in packets.iter().zip(&mut colors) {
            let mut packed = u64x8::splat(machine.simd(), 0xff << 24);
            for (channel, value) in packet.color.channels().into_iter().enumerate() {
                packed |=
                    codes(tables, encoding, value.widen().clamp(0, 255)) << (8 * channel as u32);
            }
            let packed = packet.drawn().select(packed, u64x8::splat(machine.simd(), 0));
            for lane in 0..LANES {
                colors[lane] = (packed[lane] as u32).to_le_bytes();
            }
        }
        pixels.copy_from_slice(&colors.as_flattened()[..pixels.len()]);
    });
}

#[inline(always)]
fn codes<M: Machine>(tables: &srgb::Tables, encoding: Encoding, value: Fx<M>) -> u64x8<M::Simd> {
    match encoding {
        Encoding::Plain => (value + HALF).floor().to_wholes(),
        Encoding::Srgb => {
            let mut lanes = value.to_bits(Linear::FRAC_NBITS);
            for lane in 0..LANES {
                lanes[lane] = u64::from(tables.encode(Linear::from_bits(lanes[lane] as u32)));
            }
            lanes
        }
    }
}
