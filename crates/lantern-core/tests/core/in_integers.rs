//! The classic arithmetic in plain integers, one pixel at a time.
//!
//! It reads a scene's numbers and shares no arithmetic with the reference.

use std::array::from_fn;

use lantern_core::*;

use crate::in_reals::{blend, covers, srgb_encode, wrap};

type Vector = [i64; 3];

const ONE: i64 = 65_536;
const PI: i64 = 205_887;

fn bits(value: Q16) -> i64 {
    value.to_bits().into()
}

fn saturate(value: i64) -> i64 {
    value.clamp(i32::MIN.into(), i32::MAX.into())
}

fn mul(a: i64, b: i64) -> i64 {
    saturate((a * b) >> 16)
}

fn div(a: i64, b: i64) -> i64 {
    saturate((a << 16).checked_div(b).unwrap_or(a << 32))
}

fn sqrt(a: i64) -> i64 {
    (a.max(0) << 16).isqrt()
}

fn dot(a: Vector, b: Vector) -> i64 {
    saturate(mul(a[0], b[0]) + mul(a[1], b[1]) + mul(a[2], b[2]))
}

fn unit(vector: Vector) -> Vector {
    vector.map(|part| div(part, sqrt(dot(vector, vector))))
}

/// A map's red, green and blue codes.
fn sample(scene: &Scene, map: &Map, uv: [i64; 2]) -> Vector {
    let [[scale_u, _, offset_u], [_, scale_v, offset_v]] = map.transform.0.map(|row| row.map(bits));
    let (u, v) = (mul(uv[0], scale_u) + offset_u, mul(uv[1], scale_v) + offset_v);
    let levels = map.texture.levels();
    let (texels, pixels) = (levels[0].size(), scene.size);
    let footprint = i64::max(
        scale_u.abs() * i64::from(texels.width) / i64::from(pixels.width),
        scale_v.abs() * i64::from(texels.height) / i64::from(pixels.height),
    );
    let b = (footprint / ONE).max(1).ilog2();
    let from_footprint = i64::from(b) * ONE + ((footprint - (ONE << b)) >> b);
    let lod = map.lod.map_or(from_footprint, bits).clamp(0, (levels.len() as i64 - 1) * ONE);

    let place = |level: i64, back: i64| {
        let picture = &levels[(level as usize).min(levels.len() - 1)];
        let Size { width, height } = picture.size();
        let (x, y) = (u * i64::from(width) - back, v * i64::from(height) - back);
        let texel = move |right: i64, down: i64| -> Vector {
            let x = wrap((x >> 16) + right, width, map.wrap[0]);
            let y = wrap((y >> 16) + down, height, map.wrap[1]);
            from_fn(|channel| picture[Pixel { x, y }][channel].into())
        };
        (texel, x & (ONE - 1), y & (ONE - 1))
    };
    let nearest = |level| place(level, 0).0(0, 0);
    let bilinear = |level| -> Vector {
        let (texel, fx, fy) = place(level, ONE / 2);
        from_fn(|c| {
            (texel(0, 0)[c] * (ONE - fx) * (ONE - fy)
                + texel(1, 0)[c] * fx * (ONE - fy)
                + texel(0, 1)[c] * (ONE - fx) * fy
                + texel(1, 1)[c] * fx * fy)
                >> 32
        })
    };
    let between = |read: &dyn Fn(i64) -> Vector| -> Vector {
        let (a, b, f) = (read(lod / ONE), read(lod / ONE + 1), lod % ONE);
        from_fn(|c| (a[c] * (ONE - f) + b[c] * f) >> 16)
    };
    match map.filter {
        Filter::Nearest => nearest(0),
        Filter::Bilinear => bilinear(0),
        Filter::NearestMip => nearest((lod + ONE / 2) >> 16),
        Filter::BilinearMip => bilinear((lod + ONE / 2) >> 16),
        Filter::NearestMipBlend => between(&nearest),
        Filter::Trilinear => between(&bilinear),
    }
}

/// The light that leaves toward +Z.
fn radiance(scene: &Scene, n: Vector, read: &dyn Fn(Slot) -> Vector) -> Vector {
    let material = &scene.materials[0];
    let times_map = |factor: Triple, slot| -> Vector {
        let codes = read(slot);
        from_fn(|channel| mul(bits(factor[channel]), codes[channel] * ONE / 255))
    };
    let base = times_map(material.base_color, Slot::BaseColor);
    let [_, roughness, metallic] =
        times_map([Q16::ZERO, material.roughness, material.metallic], Slot::MetallicRoughness);
    let square = |value| mul(value, value);
    let (a2, n_v) = (square(square(roughness.clamp(2949, ONE))), n[2].max(6));
    let g1 = |c| div(2 * c, c + sqrt(a2 + mul(ONE - a2, square(c))));

    let mut total = times_map(material.emissive, Slot::Emissive);
    for light in &scene.lights {
        let l = unit(light.direction.map(bits));
        let (h, n_l) = (unit([l[0], l[1], l[2] + ONE]), dot(n, l));
        if n_l <= 0 {
            continue;
        }
        let t = mul(square(dot(n, h)), a2 - ONE) + ONE;
        let d = div(div(a2, t), mul(t, PI));
        let c = (ONE - h[2]).max(0);
        let f = |f0| f0 + mul(ONE - f0, mul(square(square(c)), c));
        let s = |f0| match 4 * mul(n_l, n_v) {
            0 => 0,
            divisor => div(mul(mul(d, mul(g1(n_v), g1(n_l))), f(f0)), divisor),
        };
        for (channel, color) in light.color.map(bits).into_iter().enumerate() {
            let dielectric = saturate(div(mul(ONE - f(2621), base[channel]), PI) + s(2621));
            let brdf = saturate(mul(ONE - metallic, dielectric) + mul(metallic, s(base[channel])));
            let added = mul(mul(mul(brdf, n_l), color), bits(light.intensity));
            total[channel] = saturate(total[channel] + added);
        }
    }
    total
}

/// A pixel's codes; `None` where nothing covers it.
///
/// On a mesh, each map must give its lod, and uv is its real value plus `error`, rounded down.
pub(crate) fn shade(scene: &Scene, pixel: Pixel, error: [f64; 2]) -> Option<Rgba> {
    let uv = match scene.geometry.mesh() {
        Some(mesh) => {
            let centre = [pixel.x, pixel.y].map(|index| f64::from(index) + 0.5);
            let mut triangles = (0..mesh.triangles.len() as u32).map(|index| mesh.corners(index));
            let corners = triangles.rfind(|&corners| covers(corners, pixel))?;
            let real = blend(scene, corners, centre, |vertex| vertex.uv[0]);
            from_fn(|axis| ((real[axis] + error[axis]) * ONE as f64).floor() as i64)
        }
        None => [(pixel.x, scene.size.width), (pixel.y, scene.size.height)]
            .map(|(index, side)| div(i64::from(index) * ONE + ONE / 2, i64::from(side) * ONE)),
    };
    let [t, b, n] = match &scene.geometry {
        Geometry::Screen(frame) | Geometry::Mesh(_, frame) => {
            [frame.tangent, frame.bitangent, frame.normal].map(|axis| unit(axis.map(bits)))
        }
        _ => {
            let (x, y) = (2 * uv[0] - ONE, ONE - 2 * uv[1]);
            let z = sqrt(Some(ONE - mul(x, x) - mul(y, y)).filter(|&square| square > 0)?);
            let east = unit([z, 0, -x]);
            let north = [mul(y, east[2]), mul(z, east[0]) - mul(x, east[2]), -mul(y, east[0])];
            [east, north, [x, y, z]]
        }
    };

    let material = &scene.materials[0];
    let read = |slot| material.map(slot).map_or([255; 3], |map| sample(scene, map, uv));
    let normal = || {
        if material.map(Slot::Normal).is_none() {
            return n;
        }
        let [x, y, z] = read(Slot::Normal).map(|code| (code << 17) / 255 - ONE);
        let (scale, green): (i64, i64) =
            (bits(material.normal_scale), scene.conventions.normal_signs[1].to_num());
        let local = unit([mul(x, scale), mul(y * green, scale), z]);
        unit(from_fn(|axis| dot([t[axis], b[axis], n[axis]], local)))
    };
    let [red, green, blue] = match scene.pass {
        Pass::Filter => read(Slot::BaseColor),
        Pass::NormalMap => normal().map(|q| ((q + ONE) * 255) >> 17),
        Pass::Pbr => radiance(scene, normal(), &read).map(|light| {
            let exposed = mul(light, bits(scene.exposure)).clamp(0, ONE);
            (255.0 * srgb_encode(exposed as f64 / ONE as f64)).round() as i64
        }),
    };
    Some([red, green, blue, 255].map(|code| code.clamp(0, 255) as u8))
}
