//! Containers, URIs, and warnings about what is not drawn.

use std::fs;
use std::path::Path;

use lantern_core::Rgba;
use lantern_gltf::{Error, Options};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::support::*;
use crate::workshop::shape::Shape;

const UPRIGHT: [Rgba; 4] = [RED, GREEN, BLUE, WHITE];

fn draw(text: &str, folder: Option<&Path>) -> Result<[Rgba; 4], Error> {
    let loaded = lantern_gltf::load(text.as_bytes(), folder, &FRONT, &Options::default())?;
    Ok(quadrants(&unlit(loaded.scene)))
}

#[test]
fn files_beside_the_model_are_found_however_their_names_are_spelled() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = textured(&Shape::square());
    fs::create_dir(folder.path().join("my maps")).unwrap();
    fs::write(folder.path().join("würfel #1.bin"), &model.binary).unwrap();
    let png = lantern_image::encode_png(2, 2, UPRIGHT.as_flattened());
    fs::write(folder.path().join("my maps/Colour.JPG"), png).unwrap();

    for (buffer, image) in [
        ("w%C3%BCrfel%20%231.bin", "my%20maps/Colour.JPG"),
        ("./würfel %231.bin", "my maps\\Colour.JPG"),
        ("my%20maps/../würfel #1.bin", "my maps/Colour.JPG"),
    ] {
        model.json["buffers"][0]["uri"] = buffer.into();
        model.json["images"][0] = json!({"uri": image});
        assert_eq!(draw(&model.json.to_string(), Some(folder.path())).unwrap(), UPRIGHT);
    }
    let error = draw(&model.json.to_string(), None).unwrap_err();
    assert!(error.to_string().contains("self-contained"), "{error}");
}

#[test]
fn data_uris_a_byte_order_mark_and_crlf_read_the_same() {
    let mut model = textured(&Shape::square());
    let encoded = percent_encode(&model.binary, NON_ALPHANUMERIC);
    model.json["buffers"][0]["uri"] = format!("data:application/octet-stream,{encoded}").into();
    // The indices 0, 2, 1, 1, 2, 3 as bytes.
    model.add(
        "buffers",
        json!({"uri": "data:application/gltf-buffer;base64,AAIBAQID", "byteLength": 6}),
    );
    let view = model.add("bufferViews", json!({"buffer": 1, "byteLength": 6}));
    let indices = json!({"bufferView": view, "componentType": 5121, "type": "SCALAR", "count": 6});
    primitive(&mut model)["indices"] = model.add("accessors", indices).into();

    let text = format!("{:#}", model.json);
    assert_eq!(draw(&text, None).unwrap(), UPRIGHT);
    assert_eq!(draw(&format!("\u{feff}{}", text.replace('\n', "\r\n")), None).unwrap(), UPRIGHT);
}

#[test]
fn an_integer_may_be_written_with_a_point_or_an_exponent() {
    let mut model = textured(&Shape::square());
    let encoded = percent_encode(&model.binary, NON_ALPHANUMERIC);
    model.json["buffers"][0]["uri"] = format!("data:,{encoded}").into();
    model.json["asset"]["copyright"] = "a \"4.0\" \\".into();
    let mut text = model.json.to_string();
    for (plain, odd) in
        [(":4,", ":4.0,"), (":5126,", ":5.126E+3,"), (":0}", ":-0.0}"), (":9728", ":97280e-1")]
    {
        assert!(text.contains(plain), "{plain}");
        text = text.replace(plain, odd);
    }
    assert_eq!(draw(&text, None).unwrap(), UPRIGHT);
    let error = draw(&text.replace(":4.0,", ":4.5,"), None).unwrap_err();
    assert!(error.to_string().contains("4.5"), "{error}");
}

#[test]
fn an_image_that_is_not_read_is_named_with_its_format() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("skin.png"), b"DDS |").unwrap();
    let mut model = textured(&Shape::square());
    model.json["images"][0] = json!({"uri": "skin.png"});
    let error = lantern_gltf::load(&model.glb(), Some(folder.path()), &FRONT, &Options::default());
    let error = error.unwrap_err().to_string();
    assert!(error.contains("\"skin.png\"") && error.contains("format is DDS"), "{error}");
}

#[test]
fn only_regular_files_at_relative_paths_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = textured(&Shape::square());
    let real = folder.path().join("real.bin");
    fs::write(&real, &model.binary).unwrap();
    fs::write(folder.path().join("short.bin"), &model.binary[..10]).unwrap();
    for (uri, cause) in [
        ("absent.bin", "cannot read \"absent.bin\""),
        ("short.bin", "it has 10 of its"),
        (".", "not a regular file"),
        ("scheme:real.bin", "nothing is fetched"),
        (&format!("file://{}", real.display()), "nothing is fetched"),
        (&real.display().to_string(), "only relative paths"),
        ("data:;base64,*", "data URI"),
    ] {
        model.json["buffers"][0]["uri"] = uri.into();
        let error = draw(&model.json.to_string(), Some(folder.path())).unwrap_err();
        assert!(error.to_string().contains(cause), "{uri}: {error}");
    }
}

#[test]
fn what_is_not_drawn_is_named_and_the_rest_is_drawn() {
    let clean = textured(&Shape::square());
    assert_eq!(load(&clean, &FRONT).warnings, [""; 0]);
    let with = |extra: Value| json!([clean.json["meshes"][0]["primitives"][0], extra]);
    let no_source = json!([clean.json["textures"][0], {"extensions": {"EXT_texture_avif": {}}}]);
    let mut sourceless = clean.clone();
    sourceless.json["materials"][0]["emissiveTexture"] = json!({"index": 1});
    for (model, object, key, value, named) in [
        (&clean, "", "animations", json!([{}]), "animations"),
        (&clean, "", "cameras", json!([{}]), "cameras"),
        (&clean, "", "scenes", json!([{"nodes": [0]}, {"name": "empty"}]), "of 2 scenes"),
        (
            &clean,
            "",
            "extensionsUsed",
            json!(["KHR_texture_transform", "KHR_materials_sheen"]),
            "KHR_materials_sheen",
        ),
        (&sourceless, "", "textures", no_source, "without a PNG, JPEG, WebP or KTX2"),
        (&clean, "/materials/0", "alphaMode", json!("BLEND"), "BLEND"),
        (&clean, "/materials/0", "emissiveFactor", json!([0, -1, 0]), "emissiveFactor is clamped"),
        (
            &clean,
            "/materials/0",
            "emissiveTexture",
            json!({"index": 0, "texCoord": 1}),
            "TEXCOORD_1",
        ),
        (
            &clean,
            "/meshes/0",
            "primitives",
            with(json!({"attributes": {"POSITION": 0}, "mode": 1})),
            "lines",
        ),
        (&clean, "/meshes/0", "primitives", with(json!({"attributes": {"_OWN": 0}})), "POSITION"),
    ] {
        let mut model = model.clone();
        model.json.pointer_mut(object).unwrap()[key] = value;
        let loaded = load(&model, &FRONT);
        assert!(
            matches!(&loaded.warnings[..], [one] if one.contains(named)),
            "{:?}",
            loaded.warnings
        );
        assert_eq!(quadrants(&unlit(loaded.scene)), UPRIGHT, "{named}");
    }
}
