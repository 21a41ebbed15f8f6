//! Random textures, samplers and reads.

use fastrand::Rng;
use lantern_sampling::{Compare, Dimension, Filter, Format, Level, Read, Sampler, Texture, Wrap};

pub(crate) fn noise(random: &mut Rng, dimension: Dimension, format: Format) -> Texture {
    let [width, height, depth] = [(); 3].map(|()| [1u32, 2, 5, 8, 13, 16][random.usize(..6)]);
    let size = match dimension {
        Dimension::D1 => [width, 1, 1],
        Dimension::D2 => [width, height, 2],
        Dimension::D3 => [width, height, depth],
        Dimension::Cube => [width, width, 12],
    };
    let levels = random.u32(1..=width.ilog2() + 1);
    Texture::from_fn(dimension, format, size, levels, |_, _| {
        [(); 4].map(|()| random.f64() * format.limits(0).high.min(100.0))
    })
}

pub(crate) fn sampler(random: &mut Rng) -> Sampler {
    let [magnify, minify, mip] =
        [(); 3].map(|()| if random.u8(..3) == 0 { Filter::Nearest } else { Filter::Linear });
    let address = [(); 3].map(|()| [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror][random.usize(..3)]);
    let compare = [Compare::Less, Compare::GreaterEqual, Compare::NotEqual].get(random.usize(..9));
    Sampler { magnify, minify, mip, address, compare: compare.copied(), ..Sampler::default() }
}

/// Between −`size` and `size`.
pub(crate) fn vector(random: &mut Rng, size: f64) -> [f64; 3] {
    [(); 3].map(|()| size * (2.0 * random.f64() - 1.0))
}

pub(crate) fn read(random: &mut Rng) -> Read<f64> {
    let level = match random.bool() {
        true => Level::Exact(5.0 * random.f64() - 1.0),
        false => Level::Gradients { x: vector(random, 0.4), y: vector(random, 0.4), bias: 0.0 },
    };
    Read {
        layer: random.i64(-1..3),
        depth_reference: Some(random.f64()),
        gather: Some(random.usize(..24)).filter(|&channel| channel < 4),
        ..Read::new(vector(random, 2.0), level)
    }
}
