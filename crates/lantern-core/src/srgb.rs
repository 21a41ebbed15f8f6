//! The sRGB transfer function (IEC 61966-2-1), as integer tables.

use std::sync::LazyLock;

/// Linear light from 0 to 255, so that it has the range of the codes that it stands for.
pub type Linear = fixed::types::U8F24;

/// Thresholds lie at least 1/12.92 apart, so a bucket of 1/16 holds one at most.
const BUCKET_BITS: u32 = Linear::FRAC_NBITS - 4;
const BUCKET: u32 = 1 << BUCKET_BITS;

/// Decoding and encoding, built from `libm`, whose results do not depend on the platform.
pub struct Tables {
    /// The light of each code.
    pub decoded: [Linear; 256],
    /// `thresholds[c]` is the least light that encodes to `c`.
    pub thresholds: [Linear; 256],
    /// A bucket's first code, above an addend that carries into it at the bucket's threshold.
    buckets: [u32; 4096],
}

/// The one copy of the tables.
pub static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let decoded = std::array::from_fn(|code| light_of(2 * code as u32));
    let thresholds = std::array::from_fn(|code| light_of((2 * code as u32).saturating_sub(1)));
    let buckets = std::array::from_fn(|bucket| {
        let start = bucket as u32 * BUCKET;
        let next = thresholds.partition_point(|threshold| threshold.to_bits() <= start);
        let distance = thresholds.get(next).map_or(BUCKET, |light| light.to_bits() - start);
        (next as u32 - 1) * BUCKET + BUCKET.saturating_sub(distance)
    });
    Tables { decoded, thresholds, buckets }
});

impl Tables {
    /// The nearest code; halves go up.
    #[inline(always)]
    pub fn encode(&self, light: Linear) -> u8 {
        let bits = light.to_bits();
        ((self.buckets[(bits / BUCKET) as usize] + bits % BUCKET) / BUCKET) as u8
    }
}

fn light_of(half_codes: u32) -> Linear {
    let encoded = f64::from(half_codes) / 510.0;
    if encoded <= 0.04045 {
        // Whole multiples of one step, so that the mean of two dark codes is an exact tie.
        Linear::from_num(0.5 / 12.92) * half_codes
    } else {
        Linear::from_num(255.0 * libm::pow((encoded + 0.055) / 1.055, 2.4))
    }
}
