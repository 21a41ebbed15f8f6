//! Wrapping and filtering.

use std::array::from_fn;

use lantern_core::*;

use super::{Color, dot, reals, srgb_decode};

/// Keeps a value that is a whole number in the reals from arriving just below it.
const HAIR: f64 = 1e-11;

pub(crate) fn wrap(index: i64, side: u32, mode: Wrap) -> u32 {
    let side = i64::from(side);
    (match mode {
        Wrap::Clamp => index.clamp(0, side - 1),
        Wrap::Mirror if index.div_euclid(side) % 2 != 0 => side - 1 - index.rem_euclid(side),
        Wrap::Repeat | Wrap::Mirror => index.rem_euclid(side),
    }) as u32
}

/// A map's colour, where `uv_at` gives the shape's uv around `centre`.
pub(super) fn sample(map: &Map, uv_at: &dyn Fn([f64; 2]) -> [f64; 2], centre: [f64; 2]) -> Color {
    let uv_at = |point| {
        let [u, v] = uv_at(point);
        map.transform.0.map(|row| dot(reals(row), [u, v, 1.0]))
    };
    let (levels, uv) = (map.texture.levels(), uv_at(centre));
    let derivative = |[dx, dy]: [f64; 2]| {
        let [before, after] =
            [-1e-4, 1e-4].map(|step| uv_at([centre[0] + step * dx, centre[1] + step * dy]));
        let Size { width, height } = levels[0].size();
        let texels = |axis: usize, side: u32| (after[axis] - before[axis]) * f64::from(side);
        texels(0, width).hypot(texels(1, height)) / 2e-4
    };
    let footprint = derivative([1.0, 0.0]).max(derivative([0.0, 1.0]));
    let last = levels.len() as f64 - 1.0;
    let lod = map.lod.map_or(footprint.log2(), Q16::to_num).clamp(0.0, last);

    let nearest = |level: f64| filter(map, &levels[level as usize], uv, 0.0);
    let bilinear = |level: f64| filter(map, &levels[level as usize], uv, 1.0);
    let between =
        |read: &dyn Fn(f64) -> Color| mix(read(lod.floor()), read(lod.ceil()), lod.fract());
    match map.filter {
        Filter::Nearest => nearest(0.0),
        Filter::Bilinear => bilinear(0.0),
        Filter::NearestMip => nearest((lod + 0.5).floor()),
        Filter::BilinearMip => bilinear((lod + 0.5).floor()),
        Filter::NearestMipBlend => between(&nearest),
        Filter::Trilinear => between(&bilinear),
    }
}

/// One level, under a box `width` texels wide: 0 is nearest and 1 is bilinear.
fn filter(map: &Map, level: &Picture, [u, v]: [f64; 2], width: f64) -> Color {
    let size = level.size();
    let x = u * f64::from(size.width) - width / 2.0 + HAIR;
    let y = v * f64::from(size.height) - width / 2.0 + HAIR;
    let texel = |right: i64, down: i64| {
        let codes = level[Pixel {
            x: wrap(x.floor() as i64 + right, size.width, map.wrap[0]),
            y: wrap(y.floor() as i64 + down, size.height, map.wrap[1]),
        }];
        from_fn(|channel| match f64::from(codes[channel]) / 255.0 {
            value if map.color_space == ColorSpace::Srgb && channel < 3 => srgb_decode(value),
            value => value,
        })
    };
    let row = |down| mix(texel(0, down), texel(1, down), (x - x.floor()) * width);
    mix(row(0), row(1), (y - y.floor()) * width)
}

fn mix(a: Color, b: Color, weight: f64) -> Color {
    from_fn(|channel| a[channel] * (1.0 - weight) + b[channel] * weight)
}
