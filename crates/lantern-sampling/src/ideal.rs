//! The ideal result of a read, by the formulas of Vulkan's chapter "Image Operations".

use crate::cube::Face;
use crate::interval::{floor, power_of_two};
use crate::texels::{GATHERED, Texels};
use crate::{Dimension, Filter, Interval, Read, Sampler, Texture, Wrap, lod};

/// The result of a sampler that makes no error. A coordinate that is NaN counts as 0.
pub fn sample(texture: &Texture, sampler: &Sampler, read: &Read<f64>) -> [f64; 4] {
    let tame = |value: f64| if value.is_nan() { 0.0 } else { value.clamp(-FAR, FAR) };
    let mut coordinate = read.coordinate.map(tame);
    let mut cube = None;
    if texture.dimension == Dimension::Cube {
        cube = Face::of(coordinate).project(coordinate.map(Interval::point));
        coordinate = cube.map_or(coordinate, |cube| cube.coordinate().map(|it| it.low));
    }
    let level = |level: f64| {
        let (face, reference) = (cube.map(|it| it.face), read.depth_reference.map(Interval::point));
        let texels = Texels::new(texture, sampler, level as u32, read.layer, face, reference);
        let mut position = [0.5; 3];
        for axis in 0..texels.axes {
            let size = f64::from(texels.size[axis]);
            let at = coordinate[axis] * size;
            let at = if read.clamp_to_edge { at.clamp(0.5, size - 0.5) } else { at };
            position[axis] = at + f64::from(read.offset[axis]);
        }
        (texels, position)
    };
    if let Some(channel) = read.gather {
        let (texels, position) = level(0.0);
        let [x, y, _] = position.map(|at| floor(at - 0.5) as i64);
        return GATHERED.map(|[right, down]| texels.get([x + right, y + down, 0])[channel.min(3)]);
    }

    let lod = if texture.last_level() == 0 && sampler.minify == sampler.magnify {
        0.0
    } else {
        lod::ideal(texture, sampler, &read.level, cube.as_ref())
    };
    let filtered = |index: f64| {
        let (texels, position) = level(index);
        match if lod > 0.0 { sampler.minify } else { sampler.magnify } {
            Filter::Nearest => nearest(&texels, position),
            Filter::Linear => linear(&texels, position),
        }
    };
    let lod = lod.max(0.0).min(texture.last_level().into());
    match (sampler.mip, floor(lod)) {
        (Filter::Nearest, _) => filtered(floor(lod + 0.5)),
        (Filter::Linear, finer) => mix(filtered(finer), lod - finer, || filtered(finer + 1.0)),
    }
}

/// Every f32 this large is an even number, so going further changes no read of a 2D texture.
const FAR: f64 = power_of_two(40);

#[inline]
fn nearest(texels: &Texels, position: [f64; 3]) -> [f64; 4] {
    let mut at = position.map(|at| floor(at) as i64);
    if texels.face.is_some() {
        at = at.map(|index| Wrap::Clamp.wrap(index, texels.size[0]).into());
    }
    texels.get(at)
}

#[inline]
fn linear(texels: &Texels, position: [f64; 3]) -> [f64; 4] {
    let split = |at: f64| {
        let first = floor(at - 0.5);
        (first as i64, at - 0.5 - first)
    };
    let [(x, right), (y, down), (z, back)] = position.map(split);
    let row = |y, z| mix(texels.get([x, y, z]), right, || texels.get([x + 1, y, z]));
    let slice = |z| mix(row(y, z), down, || row(y + 1, z));
    mix(slice(z), back, || slice(z + 1))
}

/// `next` is not read if it has no weight.
#[inline]
fn mix(first: [f64; 4], weight: f64, next: impl FnOnce() -> [f64; 4]) -> [f64; 4] {
    if weight == 0.0 { first } else { lerp(first, next(), weight) }
}

#[inline]
pub(crate) fn lerp(from: [f64; 4], to: [f64; 4], weight: f64) -> [f64; 4] {
    let channel = |index: usize| from[index] + (to[index] - from[index]) * weight;
    [channel(0), channel(1), channel(2), channel(3)]
}
