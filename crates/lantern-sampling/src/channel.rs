//! One channel of a texel: what its bits mean, and what a GPU may keep of a value written to it.

use std::sync::LazyLock;

use half::f16;

use crate::interval::{ceil, floor, power_of_two};
use crate::{Interval, SamplerModel, srgb};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Unorm,
    Srgb,
    Snorm,
    Uint,
    Sint,
    /// f32, f16, or an f16 without its sign and its last bits.
    Float,
    /// A mantissa. The texel's last five bits are the exponent of all three.
    SharedExponent,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Channel {
    pub(crate) encoding: Encoding,
    pub(crate) bits: u32,
}

/// Every 8-bit code as a shader sees it.
pub(crate) static UNORM8: [f64; 256] = {
    let (mut table, mut code) = ([0.0; 256], 0);
    while code < 256 {
        table[code] = (code as f32 / 255.0) as f64;
        code += 1;
    }
    table
};

pub(crate) static SRGB8: LazyLock<[f64; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| single(srgb::decode(code as f64 / 255.0))));

impl Channel {
    #[inline]
    pub(crate) fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }

    /// The code that stands for 1, in a normalised channel.
    #[inline]
    pub(crate) fn code_of_one(self) -> Option<f64> {
        match self.encoding {
            Encoding::Unorm | Encoding::Srgb => Some(self.mask().into()),
            Encoding::Snorm => Some((self.mask() >> 1).into()),
            _ => None,
        }
    }

    /// The fraction bits of a float.
    #[inline]
    pub(crate) fn mantissa_bits(self) -> i32 {
        match (self.encoding, self.bits) {
            (Encoding::SharedExponent, bits) => bits as i32 - 1,
            (_, 32) => 23,
            (_, 16) => 10,
            (_, bits) => bits as i32 - 5,
        }
    }

    /// Every value that it can hold.
    #[inline]
    pub(crate) fn limits(self) -> Interval {
        let half = f64::from(self.mask() >> 1);
        match self.encoding {
            Encoding::Unorm | Encoding::Srgb => Interval::new(0.0, 1.0),
            Encoding::Snorm => Interval::new(-1.0, 1.0),
            Encoding::Uint => Interval::new(0.0, self.mask().into()),
            Encoding::Sint => Interval::new(-half - 1.0, half),
            Encoding::Float if self.bits >= 16 => Interval::EVERYTHING,
            Encoding::Float => Interval::new(0.0, f64::INFINITY),
            Encoding::SharedExponent => Interval::new(0.0, 511.0 * 128.0),
        }
    }

    #[inline]
    pub(crate) fn decode(self, code: u32) -> f64 {
        let signed = || f64::from((code << (32 - self.bits)) as i32 >> (32 - self.bits));
        match (self.encoding, self.bits) {
            (Encoding::Unorm, _) => single(f64::from(code) / f64::from(self.mask())),
            (Encoding::Srgb, _) => SRGB8[code as usize],
            (Encoding::Snorm, _) => single(signed() / f64::from(self.mask() >> 1)).max(-1.0),
            (Encoding::Uint | Encoding::SharedExponent, _) => code.into(),
            (Encoding::Sint, _) => signed(),
            (Encoding::Float, 32) => f32::from_bits(code).into(),
            (Encoding::Float, _) => {
                f16::from_bits((code << (10 - self.mantissa_bits())) as u16).to_f64_const()
            }
        }
    }

    /// The nearest code.
    #[inline]
    pub(crate) fn encode(self, value: f64) -> u32 {
        let limits = self.limits();
        let value = value.clamp(limits.low, limits.high);
        match (self.encoding, self.bits) {
            (Encoding::Float, 32) => (value as f32).to_bits(),
            (Encoding::Float, _) => {
                let nearest = f16::from_f64_const(self.rounded_float(value, libm::rint));
                u32::from(nearest.to_bits()) >> (10 - self.mantissa_bits()) & self.mask()
            }
            _ => self.whole_code(floor(self.unrounded_code(value) + 0.5)),
        }
    }

    /// What may be read back after any of `value` is written.
    pub(crate) fn stored_range(self, model: &SamplerModel, value: Interval) -> Interval {
        let limits = self.limits();
        if value.has_nan() {
            return limits;
        }
        let within = value.clamped(limits);
        match self.encoding {
            // Some GPUs saturate an integer that does not fit, and some drop its high bits.
            Encoding::Uint | Encoding::Sint if within != value => limits,
            Encoding::Uint | Encoding::Sint => value,
            // Direct3D rounds toward zero and Vulkan either way. Subnormals may be flushed.
            Encoding::Float | Encoding::SharedExponent => {
                let low = -self.float_at_least(-within.low);
                Interval::new(low, self.float_at_least(within.high))
            }
            Encoding::Unorm | Encoding::Srgb | Encoding::Snorm => {
                // A value that is a code already is kept, even by a GPU that truncates.
                let reach = self.store_rounding(model).min(1.0 - power_of_two(-20));
                let codes = within.map(|end| self.unrounded_code(end)).widened(reach);
                Interval::new(ceil(codes.low), floor(codes.high))
                    .map(|code| self.decode(self.whole_code(code)))
            }
        }
    }

    /// In codes. Mesa strays further than Direct3D allows in two encodings, and within what Vulkan does.
    fn store_rounding(self, model: &SamplerModel) -> f64 {
        model.store_rounding.max(match (self.encoding, self.bits) {
            // Its curve is an approximation, which measures up to 0.161 off.
            (Encoding::Srgb, _) => 0.67,
            // It keeps the top bits of a 16-bit code, which may give either neighbour.
            (Encoding::Unorm, 10) => 1.0,
            _ => 0.0,
        })
    }

    #[inline]
    fn unrounded_code(self, value: f64) -> f64 {
        let encoded = if self.encoding == Encoding::Srgb { srgb::encode(value) } else { value };
        encoded * self.code_of_one().unwrap_or(1.0)
    }

    #[inline]
    fn whole_code(self, code: f64) -> u32 {
        code as i64 as u32 & self.mask()
    }

    /// The greatest float that `value` may become.
    fn float_at_least(self, value: f64) -> f64 {
        let top = self.greatest_exponent();
        let greatest = (2.0 - power_of_two(-self.mantissa_bits())) * power_of_two(top);
        match self.rounded_float(value, ceil) {
            rounded if rounded > greatest => f64::INFINITY,
            rounded if -power_of_two(1 - top) < value && value < 0.0 => rounded.max(0.0),
            rounded => rounded.max(-greatest),
        }
    }

    fn greatest_exponent(self) -> i32 {
        if self.bits == 32 { 127 } else { 15 }
    }

    /// `value`, with its mantissa cut to this channel's by `round`.
    fn rounded_float(self, value: f64, round: impl Fn(f64) -> f64) -> f64 {
        let top = self.greatest_exponent();
        let last_place = libm::ilogb(value).clamp(1 - top, top) - self.mantissa_bits();
        round(value * power_of_two(-last_place)) * power_of_two(last_place)
    }
}

/// The nearest f32.
#[inline]
fn single(value: f64) -> f64 {
    f64::from(value as f32)
}
