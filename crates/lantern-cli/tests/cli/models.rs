//! glTF models, with and without a case. The loader is tested in `lantern-gltf`.

use serde_json::{Value, json};

use crate::support::cases::CHECKER;
use crate::support::image::{Image, speckle};
use crate::support::{Project, faults, text};

/// A project whose `model.gltf` is one triangle, which faces +Z, after `edit`.
pub(crate) fn triangle(edit: impl FnOnce(&mut Value)) -> Project {
    let mut model = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.4, 0.1, 1]}}],
        "accessors": [{
            "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
            "min": [0, 0, 0], "max": [1, 1, 0],
        }],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "my%20mesh.bin", "byteLength": 36}],
    });
    edit(&mut model);
    let project = Project::new(&[("model.gltf", &model.to_string())]);
    let positions = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    project.write("my mesh.bin", positions.map(f32::to_le_bytes).concat());
    project
}

#[test]
fn a_model_needs_no_case() {
    let project = Project::copy_of("parity/cases/models");
    project.write("Mirrored UV.GLB", project.read("mirrored-uv.glb"));
    project.run("'Mirrored UV.GLB' --size 96x64").exits(0);
    let result = &project.results()[0];
    assert_eq!(result["case"], "Mirrored UV");
    assert!(faults(&result["negatives"]).contains(&"tangent-sign-ignored"));
    project.paste(text(&result["reproduce"])).exits(0);
    let again = project.report_in("lantern-out/again");
    assert_eq!(again["results"][0]["gpu_sha256"], result["gpu_sha256"]);
    assert_eq!(project.reference("floor.glb").width, 512);
}

#[test]
fn a_case_chooses_the_view() {
    let project = triangle(|_| {});
    let camera = "position = [0, 0, 5]\ntarget = [0, 0, 0]\nheight = 2";
    let geometry = "shape = 'gltf'\nfile = '../model.gltf'";
    let case = format!("pass = 'pbr'\nsize = [16, 16]\n[geometry]\n{geometry}\n[camera]\n{camera}");
    project.write("cases/view.toml", case);
    let picture = project.reference("cases/view.toml");
    for (index, pixel) in (0..).zip(&picture.pixels) {
        // From the origin, which is at the centre, with y up.
        let (right, up) = (index % 16 - 8, 7 - index / 16);
        if right + up != 7 {
            assert_eq!(pixel[3] == 255, right >= 0 && up >= 0 && right + up < 7, "{right}, {up}");
        }
    }
    project.run("cases").exits(0);
}

#[test]
fn an_alpha_that_equals_its_cutoff_is_solid() {
    for cutoff in [0.5, 1.0] {
        let project = triangle(|model| {
            let material = &mut model["materials"][0];
            (material["alphaMode"], material["alphaCutoff"]) = (json!("MASK"), json!(cutoff));
            material["pbrMetallicRoughness"]["baseColorFactor"][3] = json!(cutoff);
            material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
            model["textures"] = json!([{"source": 0}]);
            model["images"] = json!([{"uri": "solid.png"}]);
        });
        project.write("solid.png", Image::new(5, 3, speckle).png());
        project.lantern("run model.gltf --size 64x64").exits(0);
        for result in project.results() {
            assert!(result["metrics"]["coverage_mismatch"].as_u64() < Some(8), "{result}");
        }
        project.write("empty.png", Image::new(64, 64, |_, _| [0; 4]).png());
        project.lantern("check model.gltf empty.png --size 64x64").exits(1);
    }
}

#[test]
fn extras_may_be_of_any_type() {
    for extras in [json!("made by hand"), json!([1, 2]), Value::Null] {
        let project = triangle(|model| model["nodes"][0]["extras"] = extras);
        project.lantern("render model.gltf --size 8x8 --out a.png").exits(0);
    }
}

#[test]
fn a_model_that_faces_away_is_an_error_that_says_so() {
    let project = triangle(|model| model["nodes"][0]["rotation"] = json!([0, 1, 0, 0]));
    project.run("model.gltf --size 8x8").exits(2).says("faces away").says("[camera]");
}

#[test]
fn what_is_not_drawn_is_named_in_the_report() {
    let project = triangle(|model| model["materials"][0]["alphaMode"] = json!("BLEND"));
    project.run("model.gltf --size 32x32").exits(0).says("BLEND");
    assert!(text(&project.results()[0]["warnings"][0]).contains("BLEND"));
}

#[test]
fn a_broken_model_is_bad_input_with_its_cause() {
    let draco = "KHR_draco_mesh_compression";
    let edits = [
        ("extensionsRequired", json!([draco]), draco),
        ("nodes", json!([{"mesh": 0, "children": [1]}, {"children": [0]}]), "cycle"),
        ("nodes", json!([{"mesh": 7}]), "mesh 7"),
        ("buffers", json!([{"uri": "absent.bin", "byteLength": 36}]), "absent.bin"),
        ("buffers", json!([{"uri": "my%20mesh.bin", "byteLength": 99}]), "cut off"),
    ];
    for (key, value, words) in edits {
        let project = triangle(|model| model[key] = value);
        project.write("z.toml", CHECKER);
        project.run("model.gltf z.toml").exits(2).says("model.gltf").says(words);
        assert_eq!(project.each("verdict"), ["model error", "z pass"]);
    }
}
