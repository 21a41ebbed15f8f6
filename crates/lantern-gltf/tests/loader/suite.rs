//! The built-in suite's models, and Khronos's samples where they are at hand.

use std::fs;
use std::path::{Path, PathBuf};

use lantern_core::{Q16, Scene, render};
use serde_json::Value;

use crate::support::*;
use crate::workshop::suite;

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A GLB's JSON and the bytes of each buffer view, with images decoded: encoders may change.
fn content(glb: &[u8]) -> (Value, Vec<Vec<u8>>) {
    let glb = gltf::Glb::from_slice(glb).expect("a GLB");
    let mut json: Value = serde_json::from_slice(&glb.json).expect("JSON");
    json["buffers"].take();
    let binary = glb.bin.expect("a binary chunk");
    let views = json["bufferViews"].take();
    let bytes = views.as_array().into_iter().flatten().map(|view| {
        let [offset, length] =
            ["byteOffset", "byteLength"].map(|key| view[key].as_u64().expect("a size") as usize);
        let bytes = &binary[offset..offset + length];
        lantern_image::decode_rgba8(bytes)
            .map_or_else(|_| bytes.to_vec(), |image| image.into_bytes())
    });
    (json, bytes.collect())
}

#[test]
fn the_committed_models_are_what_the_generator_makes() {
    for (name, model) in suite() {
        let committed = fs::read(workspace().join("parity/cases/models").join(name)).unwrap();
        let command = "cargo run --release -p lantern-gltf --example models -- parity/cases/models";
        assert!(content(&committed) == content(&model.glb()), "{name} is stale: run `{command}`");
        assert_eq!(load(&model, &framed(64, 64)).warnings, [""; 0], "{name}");
    }
}

#[test]
fn the_default_lights_show_faults_in_normals_roughness_and_occlusion() {
    let materials = |change: fn(&mut lantern_core::Material)| {
        move |scene: &mut Scene| scene.materials.iter_mut().for_each(change)
    };
    type Fault<'a> = &'a dyn Fn(&mut Scene);
    let faults: [(&str, Fault); 6] = [
        ("mirrored-uv.glb", &|scene| scene.conventions.use_tangent_sign = false),
        ("mirrored-uv.glb", &materials(|material| material.normal_scale = Q16::ONE)),
        ("material-maps.glb", &|scene| {
            (scene.conventions.roughness_channel, scene.conventions.metallic_channel) = (2, 1);
        }),
        ("material-maps.glb", &materials(|material| material.occlusion_strength = Q16::ZERO)),
        ("dense-rings.glb", &|scene| scene.conventions.square_roughness = false),
        ("lantern.glb", &materials(|material| material.alpha_cutoff = None)),
    ];
    let suite = suite();
    for (row, (name, fault)) in faults.into_iter().enumerate() {
        let (_, model) = suite.iter().find(|(file, _)| *file == name).unwrap();
        let mut scene = load(model, &framed(128, 128)).scene;
        let right = render(&scene);
        fault(&mut scene);
        let wrong = render(&scene);
        let plain = right.pixels().iter().zip(wrong.pixels()).filter(|(a, b)| distance(*a, *b) > 8);
        assert!(plain.count() * 20 > covered(&right), "fault {row} hardly shows on {name}");
    }
}
