//! Models that each put a few features where a fault in them shows.

use glam::{DQuat, DVec2, DVec3};
use serde_json::{Value, json};

use super::builder::Builder;
use super::paint::{chequer, in_cell, ramp, relief, studs, texel, tiles};
use super::shape::{Shape, circle};

/// A material without maps.
pub(super) fn plain([r, g, b]: [f64; 3], metallic: f64, roughness: f64) -> Value {
    json!({"pbrMetallicRoughness": {
        "baseColorFactor": [r, g, b, 1], "metallicFactor": metallic, "roughnessFactor": roughness,
    }})
}

/// Eight panels whose studs must all be lit from one side. The right half of each row has mirrored
/// UVs, every second panel a negative scale, and only the top row has tangents in the file.
pub(super) fn mirrored_uv() -> Builder {
    let mut model = Builder::new();
    let map = model.texture(64, relief(|uv| 0.2 * studs(uv, 2.0)));
    for (y, color) in [(1.05, [0.8, 0.45, 0.3]), (-1.05, [0.35, 0.55, 0.8])] {
        let mut material = plain(color, 0.0, 0.45);
        material["normalTexture"] = json!({"index": map, "scale": 0.5});
        for (x, sign) in [(-2.1, 1.0), (2.1, -1.0)] {
            let mut panel = Shape::square().map_uv(|uv| uv * DVec2::new(sign, 1.0));
            if y > 0.0 {
                panel.tangents = vec![[sign, 0.0, 0.0, sign]; 4];
            }
            let mesh = model.mesh(&panel, &material);
            for flip in [1.0, -1.0] {
                let translation = [x - 1.05 * flip, y, 0.0];
                model
                    .root(json!({"mesh": mesh, "translation": translation, "scale": [flip, 1, 1]}));
            }
        }
    }
    model
}

/// All five maps: metal studs on painted tiles that darken along the second UV set.
fn studded(model: &mut Builder, side: u32, cells: f64) -> Value {
    let stud = |uv| ramp(0.0, 0.2, studs(uv, cells));
    let paint = |uv| if chequer(uv, cells) { [0.9, 0.88, 0.8] } else { [0.35, 0.6, 0.7] };
    let base = model
        .texture(side, |uv| texel(DVec3::from(paint(uv)).lerp([1.0, 0.8, 0.4].into(), stud(uv))));
    let surface = model.texture(side, |uv| texel([0.0, 0.8 - 0.5 * stud(uv), stud(uv)]));
    let normal = model.texture(side, relief(|uv| 0.2 / cells * studs(uv, cells)));
    let occlusion = model.texture(side, |uv| texel([ramp(0.0, 1.0, uv.y), 1.0, 1.0]));
    let glow = |uv| ramp(1.1, 1.35, in_cell(uv, cells).length());
    let emissive = model.texture(side, |uv| texel(DVec3::new(1.0, 0.3, 0.2) * glow(uv)));
    json!({
        "pbrMetallicRoughness": {
            "baseColorTexture": {"index": base}, "metallicRoughnessTexture": {"index": surface},
        },
        "normalTexture": {"index": normal},
        "occlusionTexture": {"index": occlusion, "texCoord": 1, "strength": 0.9},
        "emissiveTexture": {"index": emissive},
        "emissiveFactor": [0.8, 0.8, 0.8],
    })
}

/// A ball with all five maps, transformed, that cuts through a flat-shaded, vertex-coloured wall.
pub(super) fn material_maps() -> Builder {
    let mut model = Builder::new();
    let mut material = studded(&mut model, 64, 2.0);
    let transform = json!({"offset": [0.25, 0.5], "rotation": 0.2, "scale": [6, 3]});
    for map in [
        "/pbrMetallicRoughness/baseColorTexture",
        "/pbrMetallicRoughness/metallicRoughnessTexture",
        "/normalTexture",
        "/emissiveTexture",
    ] {
        let map = material.pointer_mut(map).expect("the material has all five maps");
        map["extensions"] = json!({"KHR_texture_transform": transform});
    }
    model.add("extensionsUsed", "KHR_texture_transform".into());

    let mut ball = Shape::lathe([24, 12], 1.0, |v| circle(0.25 - v / 2.0));
    ball.second_uv = ball.positions.iter().map(|&[x, ..]| [0.5, 0.5 + 0.45 * x]).collect();
    model.place(&ball, &material, json!({"rotation": [0, 1, 0, 0]}));

    let fold =
        |uv: DVec2| DVec3::new(2.4 * uv.x - 1.2, 1.2 - 2.4 * uv.y, 0.12 * circle(uv.x * 4.0).x);
    let mut wall = Shape { normals: Vec::new(), ..Shape::grid([8, 1], fold) };
    wall.colors = wall.uv.drain(..).map(|[u, v]| [u, v, 1.0 - u, 1.0]).collect();
    model.place(&wall, &plain([0.9; 3], 0.0, 0.6), json!({}));
    model
}

/// Rings that pass through one another, in triangles of about a pixel.
pub(super) fn dense_rings() -> Builder {
    const ARCS: u32 = 16;
    let mut model = Builder::new();
    let arc = Shape { uv: Vec::new(), ..Shape::ring([16, 32], 1.0 / f64::from(ARCS), 1.0, 0.17) };
    let mesh = model.mesh(&arc, &plain([1.0, 0.77, 0.34], 1.0, 0.35));
    let mut meshes = vec![mesh];
    for material in [plain([0.7, 0.08, 0.06], 0.0, 0.25), plain([0.2, 0.45, 0.8], 0.0, 0.7)] {
        let mut copy = model.json["meshes"][mesh].clone();
        copy["primitives"][0]["material"] = model.add("materials", material).into();
        meshes.push(model.add("meshes", copy));
    }
    for (mesh, axis) in meshes.into_iter().zip([DVec3::X, DVec3::Y, DVec3::Z]) {
        let lean = DQuat::from_rotation_arc(DVec3::Y, (axis + 0.2).normalize());
        for arc in 0..ARCS {
            let turn = DQuat::from_rotation_y(circle(f64::from(arc) / f64::from(ARCS)).to_angle());
            model.root(json!({"mesh": mesh, "rotation": (lean * turn).as_quat().to_array()}));
        }
    }
    model
}

/// A floor for a camera to stand on, with posts that sink into it.
pub(super) fn floor() -> Builder {
    let mut model = Builder::new();
    let tile = |uv| if chequer(uv, 2.0) { [0.85, 0.8, 0.7] } else { [0.55, 0.3, 0.25] };
    let base = model.texture(64, |uv| texel(DVec3::from(tile(uv)) * (0.4 + 0.6 * tiles(uv, 2.0))));
    let normal = model.texture(64, relief(|uv| 0.02 * tiles(uv, 2.0)));
    let mut material = plain([1.0; 3], 0.0, 0.4);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": base});
    material["normalTexture"] = json!({"index": normal});
    let ground = Shape::grid([2, 2], |uv| DVec3::new(uv.x - 0.5, 0.0, uv.y - 0.5) * 40.0);
    model.place(&ground.map_uv(|uv| uv * 20.0), &material, json!({}));

    let post = Shape::lathe([16, 8], 1.0, |v| circle(0.25 - v / 2.0));
    let mesh = model.mesh(&post, &plain([0.95, 0.64, 0.54], 1.0, 0.4));
    for (x, z) in [(-0.9, 1.2), (1.2, -1.0), (-1.4, -5.0), (2.5, -11.0)] {
        model.root(json!({"mesh": mesh, "translation": [x, 0.3, z], "scale": [0.4, 1, 0.3]}));
    }
    model
}

/// A trefoil knot of two triangles for each of `cells`, with five maps and no tangents.
pub(crate) fn knot(cells: [u32; 2], map_side: u32) -> Builder {
    let path = |u: f64| (circle(2.0 * u) * (2.0 + circle(3.0 * u).x)).extend(circle(3.0 * u).y);
    let mut tube = Shape::grid(cells, |uv| {
        let along = (path(uv.x + 1e-3) - path(uv.x - 1e-3)).normalize();
        let (aside, around) = (along.cross(DVec3::Z).normalize(), circle(uv.y) * 0.6);
        path(uv.x) + aside * around.x + aside.cross(along) * -around.y
    });
    tube.second_uv = tube.uv.clone();
    let mut model = Builder::new();
    let material = studded(&mut model, map_side, 16.0);
    model.place(&tube.map_uv(|uv| uv * DVec2::new(8.0, 1.0)), &material, json!({}));
    model
}
