//! From gradients to a lod.
//!
//! A pixel's two gradients, in texels, are the sides of its footprint. The ideal lod is log₂ of
//! the longer side. Direct3D takes the major axis of the ellipse that they span instead, which is
//! up to √2 times as long.

use crate::cube::Projection;
use crate::{Interval, Level, LodRule, Sampler, SamplerModel, Texture};

/// WGSL clamps a bias to this.
const BIAS: Interval = Interval::new(-16.0, 15.99);

/// The lods that `rule` allows, before a bias, a clamp or rounding. `x` and `y` are the sides of
/// the footprint, with one entry for each axis of the texture.
#[inline]
fn of_footprint(x: &[Interval], y: &[Interval], rule: LodRule) -> Interval {
    let square =
        |of: Interval| Interval::new(of.least_magnitude(), of.magnitude()).map(|size| size * size);
    let [mut xx, mut yy, mut xy] = [Interval::point(0.0); 3];
    for (&x, &y) in x.iter().zip(y) {
        (xx, yy, xy) = (xx.plus(square(x)), yy.plus(square(y)), xy.plus(x.times(y)));
    }
    let longest = match rule {
        LodRule::SideToMajorAxis { .. } => {
            let (gap, shear) = (0.5 * (xx.high - yy.high), xy.magnitude());
            0.5 * (xx.high + yy.high) + (gap * gap + shear * shear).sqrt()
        }
        LodRule::VulkanBounds => xx.high.max(yy.high),
    };
    let lod =
        Interval::new(xx.low.max(yy.low), longest).map(lod_of_square).plus(rule.error(x.len()));
    if lod.has_nan() { Interval::EVERYTHING } else { lod }
}

#[inline]
fn lod_of_square(square: f64) -> f64 {
    0.5 * libm::log2(square)
}

/// The ideal lod of a read, clamped as the sampler says.
#[inline]
pub(crate) fn ideal(
    texture: &Texture,
    sampler: &Sampler,
    level: &Level<f64>,
    cube: Option<&Projection>,
) -> f64 {
    let lod = match *level {
        Level::Exact(lod) => lod,
        Level::Gradients { x, y, bias } => {
            let square = |gradient: [f64; 3]| {
                let side = in_texels(texture, gradient.map(Interval::point), cube);
                side[..texture.dimension.axes()].iter().map(|it| it.low * it.low).sum::<f64>()
            };
            lod_of_square(square(x).max(square(y))) + bias.clamp(BIAS.low, BIAS.high)
        }
    };
    Interval::point(lod).clamped(limits(sampler)).low
}

/// The lods that a legal sampler may use for a read, clamped as the sampler says.
#[inline]
pub(crate) fn allowed(
    model: &SamplerModel,
    texture: &Texture,
    sampler: &Sampler,
    level: &Level<Interval>,
    cube: Option<&Projection>,
) -> Interval {
    let lod = match *level {
        Level::Exact(lod) => lod,
        Level::Gradients { x, y, bias }
            if bias.has_nan() || x.iter().chain(&y).any(|it| !it.is_finite()) =>
        {
            Interval::EVERYTHING
        }
        Level::Gradients { x, y, bias } => {
            let axes = texture.dimension.axes();
            let sides = [x, y].map(|gradient| in_texels(texture, gradient, cube));
            let mut lod = of_footprint(&sides[0][..axes], &sides[1][..axes], model.lod);
            if let Some(cube) = cube {
                let scale = cube.scale.scaled(0.5 * f64::from(texture.size[0]));
                let unprojected = [x, y].map(|gradient| gradient.map(|it| it.times(scale)));
                let in_quad = cube.gradients_in_quad([x, y]).map(|it| in_texels(texture, it, None));
                lod = lod.hull(summed_lod(in_quad)).hull(summed_lod(unprojected));
            }
            lod.plus(bias.clamped(BIAS))
        }
    };
    let lod = if lod.has_nan() { Interval::EVERYTHING } else { lod };
    lod.clamped(limits(sampler)).snapped(model.weight_bits)
}

/// The lod of a cube in SwiftShader's `computeLodCube`, which adds the two largest components of
/// a side, and does not project gradients that the shader gives. Its logarithm is a little low.
fn summed_lod(sides: [[Interval; 3]; 2]) -> Interval {
    let longer = |size: fn(Interval) -> f64| {
        let [x, y] = sides.map(|side| {
            let [a, b, c] = side.map(size);
            (a + b).max(a + c).max(b + c)
        });
        libm::log2(x.max(y))
    };
    Interval::new(longer(Interval::least_magnitude) - 0.046, longer(Interval::magnitude))
}

#[inline]
fn in_texels(
    texture: &Texture,
    gradient: [Interval; 3],
    cube: Option<&Projection>,
) -> [Interval; 3] {
    let [u, v, w] = cube.map_or(gradient, |cube| cube.gradient(gradient));
    let [width, height, depth] = texture.size;
    [u.scaled(width.into()), v.scaled(height.into()), w.scaled(depth.into())]
}

#[inline]
fn limits(sampler: &Sampler) -> Interval {
    Interval::new(sampler.lod_clamp[0].into(), sampler.lod_clamp[1].into())
}
