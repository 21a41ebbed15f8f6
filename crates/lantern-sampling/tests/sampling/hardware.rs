//! Samplers that behave as published GPUs do. They share no code with the allowed ranges.

use fastrand::Rng;
use lantern_sampling::{
    Dimension, Filter, Format, Interval, Level, Read, Sampler, SamplerModel, Texture, Wrap, allowed,
};

use crate::random;

const SIDE: u32 = 48;
const LEVELS: u32 = 6;

struct Gpu {
    /// From the sides of a footprint, in texels.
    lod: fn([f64; 2], [f64; 2]) -> f64,
    /// From the lod's fraction to the weight of the coarser level.
    blend: fn(f64) -> f64,
    /// Into fixed point.
    weight: fn(f64) -> f64,
}

const IDEAL: Gpu = Gpu {
    lod: |x, y| x[0].hypot(x[1]).max(y[0].hypot(y[1])).log2(),
    blend: |fraction| fraction,
    weight: |weight| (weight * 256.0).round() / 256.0,
};

/// Direct3D 11.3 §7.18.11, with the length of the major axis taken by an octagon.
const NVIDIA: Gpu = Gpu {
    lod: |x, y| {
        let turn = 0.5
            * (2.0 * (x[0] * y[0] + x[1] * y[1]))
                .atan2(x[0] * x[0] + x[1] * x[1] - y[0] * y[0] - y[1] * y[1]);
        let [u, v] = [0, 1].map(|axis| (x[axis] * turn.cos() + y[axis] * turn.sin()).abs());
        (u.max(v) + u.min(v) / 3.0).log2()
    },
    ..IDEAL
};

/// The weights of RDNA 1 in WebGPU's conformance suite, in 128ths, at every 32nd of a level.
const AMD: Gpu = Gpu {
    blend: |fraction| {
        const WEIGHTS: [u8; 33] = [
            0, 0, 0, 0, 4, 9, 14, 19, 24, 29, 34, 39, 44, 49, 54, 59, 64, 69, 74, 79, 84, 89, 94,
            99, 104, 109, 114, 119, 124, 128, 128, 128, 128,
        ];
        let (step, rest) = ((fraction * 32.0) as usize, (fraction * 32.0).fract());
        (f64::from(WEIGHTS[step]) * (1.0 - rest) + f64::from(WEIGHTS[step + 1]) * rest) / 128.0
    },
    weight: |weight| (weight * 256.0).floor() / 256.0,
    ..IDEAL
};

/// A lod of 0.586 for an ideal 0.5, and the ideal one at whole levels.
const APPLE: Gpu = Gpu {
    lod: |x, y| {
        let ideal = (IDEAL.lod)(x, y);
        ideal.floor() + (1.0 + ideal - ideal.floor()).log2()
    },
    ..IDEAL
};

impl Gpu {
    /// Trilinear and repeating, of the red channel.
    fn sample(&self, texture: &Texture, uv: [f64; 3], x: [f64; 3], y: [f64; 3]) -> f64 {
        let bilinear = |level: u32| {
            let side = f64::from((SIDE >> level).max(1));
            let [x, y] = [0, 1].map(|axis| (self.weight)(uv[axis] * side - 0.5));
            let taps = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|[right, down]| {
                let (column, row) = (x.floor() + right, y.floor() + down);
                let at = [column, row, 0.0].map(|index| index.rem_euclid(side) as u32);
                let weight = (1.0 - (column - x).abs()) * (1.0 - (row - y).abs());
                weight * texture.load(at, level.min(LEVELS - 1), 0).expect("it is wrapped")[0]
            });
            taps.iter().sum::<f64>()
        };
        let [x, y] = [x, y].map(|side| [side[0], side[1]].map(|uv| uv * f64::from(SIDE)));
        let lod = (self.weight)((self.lod)(x, y).clamp(0.0, f64::from(LEVELS - 1)));
        let weight = (self.weight)((self.blend)(lod.fract()));
        bilinear(lod as u32) * (1.0 - weight) + bilinear(lod as u32 + 1) * weight
    }

    /// The share of random reads that `model` rejects.
    fn rejected(&self, model: &SamplerModel) -> f64 {
        const READS: usize = 10_000;
        let random = &mut Rng::with_seed(5);
        let sampler = Sampler::new(Filter::Linear, Wrap::Repeat);
        let mut rejected = 0;
        for format in [Format::Rgba8Unorm, Format::Rgba8UnormSrgb, Format::R32Float] {
            let size = [SIDE, SIDE, 1];
            let texture =
                Texture::from_fn(Dimension::D2, format, size, LEVELS, |_, _| [random.f64(); 4]);
            for _ in 0..READS {
                let scale = (4.0 * random.f64()).exp2() / f64::from(SIDE);
                let [uv, x, y] = [2.0, scale, scale].map(|size| random::vector(random, size));
                let read = Read::new(uv, Level::Gradients { x, y, bias: 0.0 });
                let [red, ..] = allowed(model, &texture, &sampler, &read.map(Interval::point));
                rejected += usize::from(!red.contains(self.sample(&texture, uv, x, y)));
            }
        }
        rejected as f64 / (3 * READS) as f64
    }
}

#[test]
fn published_gpus_are_typical() {
    for (name, gpu) in [("ideal", IDEAL), ("NVIDIA", NVIDIA), ("AMD", AMD), ("Apple", APPLE)] {
        assert_eq!(gpu.rejected(&SamplerModel::TYPICAL), 0.0, "{name}");
        assert_eq!(gpu.rejected(&SamplerModel::CONFORMANT), 0.0, "{name}");
    }
}

#[test]
fn the_least_that_vulkan_asks_is_conformant_but_not_typical() {
    let coarse = Gpu { weight: |weight| (weight * 16.0).floor() / 16.0, ..IDEAL };
    let sharp = Gpu {
        lod: |x, y| x.into_iter().chain(y).map(f64::abs).fold(0.0, f64::max).log2(),
        ..IDEAL
    };
    for gpu in [coarse, sharp] {
        assert!(gpu.rejected(&SamplerModel::TYPICAL) > 0.1);
        assert_eq!(gpu.rejected(&SamplerModel::CONFORMANT), 0.0);
    }
}

#[test]
fn a_lod_that_is_one_level_off_is_rejected() {
    let blurred = Gpu { lod: |x, y| (IDEAL.lod)(x, y) + 1.0, ..IDEAL };
    let aliased = Gpu { lod: |x, y| (IDEAL.lod)(x, y) - 1.0, ..IDEAL };
    for gpu in [blurred, aliased] {
        assert!(gpu.rejected(&SamplerModel::TYPICAL) > 0.6);
    }
}
