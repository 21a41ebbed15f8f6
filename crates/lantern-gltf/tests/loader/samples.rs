//! Khronos's sample models, in the folder that `LANTERN_TEST_DATA` names.

use std::path::PathBuf;
use std::{env, fs};

use lantern_core::{Picture, Scene, render};
use lantern_gltf::Options;
use lantern_image::Metrics;

use crate::mutation::damage;
use crate::refusals::{assert_refused, edited};
use crate::support::*;
use crate::workshop::builder::Builder;

const COORDINATE_TEST: &str = "gltf-extensions/TextureCoordinateTest/TextureCoordinateTest";

fn path(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("LANTERN_TEST_DATA").expect("LANTERN_TEST_DATA is set")).join(name)
}

fn scene(name: &str, side: u32) -> Scene {
    let (path, options) = (path(name), Options::default());
    let bytes = fs::read(&path).expect(name);
    lantern_gltf::load(&bytes, path.parent(), &framed(side, side), &options).expect(name).scene
}

fn re_encoded(encoding: &str) -> Builder {
    let bytes = fs::read(path(&format!("{COORDINATE_TEST}-{encoding}.glb"))).expect(encoding);
    let glb = gltf::Glb::from_slice(&bytes).expect("a GLB");
    let json = serde_json::from_slice(&glb.json).expect("JSON");
    Builder { json, binary: glb.bin.expect("a binary chunk").into() }
}

fn dominated_by(picture: &Picture, main: usize, other: usize) -> usize {
    let pure = |pixel: &&[u8; 4]| pixel[main] / 2 > pixel[other].max(pixel[2]).max(40);
    picture.pixels().iter().filter(pure).count()
}

#[test]
#[ignore = "needs LANTERN_TEST_DATA"]
fn the_test_models_show_green_ticks_and_no_red_crosses() {
    for file in [
        "gltf/NegativeScaleTest/NegativeScaleTest.glb",
        "gltf/TextureSettingsTest/TextureSettingsTest.glb",
        "gltf/TextureSettingsTest/glTF/TextureSettingsTest.gltf",
    ] {
        let picture = unlit(scene(file, 512));
        assert_eq!(dominated_by(&picture, 0, 1), 0, "{file} shows red");
        assert!(dominated_by(&picture, 1, 0) > 1000, "{file} shows no green");
    }
}

#[test]
#[ignore = "needs LANTERN_TEST_DATA"]
fn a_compressed_model_gives_the_picture_of_its_original() {
    let assert_near = |compressed: &str, original: &str, most: f64| {
        let [compressed_picture, picture] =
            [compressed, original].map(|file| render(&scene(file, 256)));
        let mae = Metrics::of_rgba8(picture.pixels(), compressed_picture.pixels()).mae;
        assert!(mae <= most, "{compressed}: the MAE is {mae}");
    };
    // WebP is lossless here. The others move a vertex or a colour by a little.
    for (encoding, most) in [
        ("webp", 0.0),
        ("quantized", 0.25),
        ("meshopt", 0.25),
        ("draco", 0.25),
        ("ktx2-uastc", 0.25),
        ("ktx2-etc1s", 1.0),
    ] {
        let original = "gltf/TextureCoordinateTest/TextureCoordinateTest.glb";
        assert_near(&format!("{COORDINATE_TEST}-{encoding}.glb"), original, most);
    }
    for (model, form) in [("Box", "Draco"), ("AnimatedMorphCube", "Quantized")] {
        let folder = format!("gltf-extensions/{model}");
        assert_near(
            &format!("{folder}/glTF-{form}/{model}.gltf"),
            &format!("{folder}/{model}.glb"),
            0.25,
        );
    }
}

#[test]
#[ignore = "needs LANTERN_TEST_DATA"]
fn a_draco_stream_that_is_cut_off_or_larger_than_declared_is_refused() {
    let model = re_encoded("draco");
    let primitive = &model.json["meshes"][0]["primitives"][0];
    let view = &primitive["extensions"]["KHR_draco_mesh_compression"]["bufferView"];
    let path = format!("/bufferViews/{view}/byteLength");
    for length in 0..model.json.pointer(&path).unwrap().as_u64().unwrap() {
        assert_refused(&edited(&model, &path, length.into()), "the Draco stream");
    }
    let count = format!("/accessors/{}/count", primitive["indices"]);
    assert_refused(&edited(&model, &count, 3.into()), "more than the 1 triangles declared");
}

#[test]
#[ignore = "needs LANTERN_TEST_DATA"]
fn damaged_compressed_models_never_panic() {
    for encoding in ["meshopt", "draco", "ktx2-etc1s", "ktx2-uastc", "webp"] {
        damage(&re_encoded(encoding), 120);
    }
}
