//! A pierced brass lantern with a light inside.
//!
//! Each round part is a quarter, mirrored into the other three by negative scales.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec2, DVec3};
use serde_json::{Value, json};

use super::builder::Builder;
use super::paint::{in_cell, ramp, relief, studs, texel, tiles};
use super::samples::plain;
use super::shape::{Shape, circle};

const SEGMENTS: u32 = 12;

pub(super) fn lantern() -> Builder {
    let mut model = Builder::new();
    let brass = plain([0.95, 0.66, 0.26], 1.0, 0.42);
    roof(&mut model, &brass);
    screen(&mut model);
    flame(&mut model);
    frame(&mut model, &brass);
    plinth(&mut model);
    model
}

/// A quarter turn of the Bézier curve with these radii and heights.
fn quarter(rows: u32, control: [[f64; 2]; 4]) -> Shape {
    let [a, b, c, d] = control.map(DVec2::from);
    Shape::lathe([SEGMENTS, rows], 0.25, |t| {
        let middle = b.lerp(c, t);
        a.lerp(b, t).lerp(middle, t).lerp(middle.lerp(c.lerp(d, t), t), t)
    })
}

/// Returns a node that holds all four quarters.
fn whole(model: &mut Builder, quarter: &Shape, material: &Value) -> Value {
    let mesh = model.mesh(quarter, material);
    let scales = [[1, 1, 1], [-1, 1, 1], [-1, 1, -1], [1, 1, -1]];
    json!({"children": scales.map(|scale| model.add("nodes", json!({"mesh": mesh, "scale": scale})))})
}

fn stand(model: &mut Builder, quarter: &Shape, material: &Value) {
    let node = whole(model, quarter, material);
    model.root(node);
}

/// Enamel between brass ribs, and a studded foot to match.
fn roof(model: &mut Builder, brass: &Value) {
    let rib = |uv: DVec2| ramp(0.68, 0.8, in_cell(uv, 1.0).x.abs());
    let (enamel, metal) = (DVec3::new(0.03, 0.42, 0.48), DVec3::new(0.98, 0.83, 0.55));
    let base = model.texture(64, |uv| texel(enamel.lerp(metal, rib(uv))));
    let surface = model.texture(64, |uv| texel([0.0, 0.27 + 0.15 * rib(uv), rib(uv)]));
    let flutes = model.texture(64, relief(|uv| -0.16 * in_cell(uv, 1.0).x * in_cell(uv, 1.0).x));
    let material = json!({
        "pbrMetallicRoughness": {
            "baseColorTexture": {"index": base}, "metallicRoughnessTexture": {"index": surface},
        },
        "normalTexture": {"index": flutes, "scale": 0.7},
    });
    let fluted = |shape: Shape| shape.map_uv(|uv| uv * DVec2::new(4.0, 1.0));
    let dome = quarter(14, [[0.05, 2.98], [0.12, 2.5], [1.0, 2.72], [0.82, 2.0]]);
    stand(model, &fluted(dome), &material);
    let bowl = quarter(6, [[0.8, 0.62], [0.8, 0.42], [0.55, 0.34], [0.3, 0.3]]);
    stand(model, &fluted(bowl), &material);

    let mut studded = brass.clone();
    studded["normalTexture"] =
        json!({"index": model.texture(32, relief(|uv| 0.2 * studs(uv, 1.0)))});
    let foot = quarter(6, [[0.3, 0.36], [0.3, 0.16], [0.76, 0.26], [0.8, 0.0]]);
    stand(model, &foot.map_uv(|uv| uv * DVec2::new(6.0, 3.0)), &studded);
}

/// Sheet metal with a lattice of circles cut from it, seen from both sides.
fn screen(model: &mut Builder) {
    let wire = |uv: DVec2| {
        let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE];
        let off_circle = corners.map(|corner| (uv.distance(corner) - FRAC_1_SQRT_2).abs());
        off_circle.into_iter().fold(f64::INFINITY, f64::min)
    };
    let mask = model.texture(64, |uv| [255, 255, 255, (255.0 * ramp(0.1, 0.0, wire(uv))) as u8]);
    let normal = model.texture(64, relief(|uv| 0.03 * ramp(0.08, 0.0, wire(uv))));
    let mut material = plain([0.5, 0.27, 0.09], 1.0, 0.5);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": mask});
    material["normalTexture"] = json!({"index": normal});
    material["alphaMode"] = "MASK".into();
    material["doubleSided"] = true.into();
    let sheet = quarter(8, [[0.8, 2.0], [1.06, 1.6], [1.06, 1.02], [0.8, 0.62]]);
    stand(model, &sheet.map_uv(|uv| uv * 3.0), &material);
}

fn flame(model: &mut Builder) {
    let (ember, heart) = (DVec3::new(0.95, 0.36, 0.06), DVec3::new(1.0, 0.93, 0.62));
    let glow = model.texture(32, |uv| texel(ember.lerp(heart, ramp(0.5, 0.0, (uv.y - 0.5).abs()))));
    let mut material = plain([0.05; 3], 0.0, 0.3);
    material["emissiveTexture"] = json!({"index": glow});
    material["emissiveFactor"] = json!([1, 1, 1]);
    stand(model, &quarter(8, [[0.55, 2.1], [0.92, 1.6], [0.92, 1.02], [0.55, 0.55]]), &material);
}

/// Two hoops, a knob and a handle.
fn frame(model: &mut Builder, brass: &Value) {
    let bare = |shape| Shape { uv: Vec::new(), ..shape };
    let hoop = bare(Shape::ring([SEGMENTS, 10], 0.25, 0.83, 0.06));
    for height in [0.62, 2.0] {
        let mut node = whole(model, &hoop, brass);
        node["translation"] = json!([0, height, 0]);
        model.root(node);
    }
    let knob = Shape::lathe([4, 8], 0.25, |v| circle(0.25 - v / 2.0) * 0.11 + DVec2::Y * 2.97);
    stand(model, &bare(knob), brass);
    let mut handle = whole(model, &bare(Shape::ring([8, 8], 0.25, 0.26, 0.04)), brass);
    handle["translation"] = json!([0, 3.28, 0]);
    handle["rotation"] = json!([FRAC_1_SQRT_2, 0, 0, FRAC_1_SQRT_2]);
    model.root(handle);
}

/// A slate disc, darker toward the foot.
fn plinth(model: &mut Builder) {
    let mut material = plain([0.2, 0.22, 0.27], 0.0, 0.55);
    material["normalTexture"] =
        json!({"index": model.texture(32, relief(|uv| 0.04 * tiles(uv, 1.0)))});
    let shade = model.texture(32, |uv| texel([ramp(0.0, 0.6, uv.y); 3]));
    material["occlusionTexture"] = json!({"index": shade, "texCoord": 1});
    let mut disc = quarter(8, [[0.7, 0.01], [1.36, 0.01], [1.36, 0.04], [1.36, -0.2]]);
    disc.second_uv = disc.uv.iter().map(|&[u, v]| [u, 0.05 + 0.9 * v]).collect();
    stand(model, &disc.map_uv(|uv| uv * DVec2::new(4.0, 3.0)), &material);
}
