//! Nodes, topologies, accessors, culling and depth.

use lantern_core::Subpixel;
use serde_json::json;

use crate::support::*;
use crate::workshop::builder::{Builder, FLOAT, UNSIGNED_SHORT};
use crate::workshop::shape::Shape;

const UNSIGNED_BYTE: u32 = 5121;

#[test]
fn a_texture_is_the_right_way_up() {
    assert_eq!(quadrants(&colors(&textured(&Shape::square()))), [RED, GREEN, BLUE, WHITE]);
}

#[test]
fn a_node_scales_then_rotates_then_moves_inside_its_parent() {
    let mut model = textured(&Shape::square());
    // Half as wide, a quarter turn to the left, then up: the top half of the picture, on its side.
    let child =
        json!({"mesh": 0, "scale": [1, 2, 1], "rotation": [0, 0, 1, 1], "translation": [0, 1, 0]});
    model.json["nodes"] = json!([{"children": [1], "scale": [0.5, 0.5, 0.5]}, child]);
    let picture = colors(&model);
    let top_half = [(4, 2), (12, 2), (4, 6), (12, 6)].map(|(x, y)| at(&picture, x, y));
    assert_eq!(top_half, [GREEN, WHITE, RED, BLUE]);
    assert_eq!(covered(&picture), 16 * 8);

    let columns = [0, 1, 0, 0, -2, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1];
    model.json["nodes"][1] = json!({"mesh": 0, "matrix": columns});
    assert_eq!(colors(&model), picture);
}

#[test]
fn the_determinant_decides_which_face_is_the_front() {
    let mut model = textured(&Shape::square());
    for (parent, child, expected) in [
        ([1, 1, 1], [-1, 1, 1], [GREEN, RED, WHITE, BLUE]),
        ([1, -1, 1], [-1, 1, 1], [WHITE, BLUE, GREEN, RED]),
        ([1, 1, -1], [1, 1, 1], [NOTHING; 4]),
        ([-1, 1, 1], [1, 1, -1], [NOTHING; 4]),
    ] {
        model.json["nodes"] =
            json!([{"children": [1], "scale": parent}, {"mesh": 0, "scale": child}]);
        assert_eq!(quadrants(&colors(&model)), expected, "{parent:?} {child:?}");
    }
}

#[test]
fn only_a_double_sided_back_hides_what_is_behind_it() {
    for (double_sided, expected) in [(false, GREEN), (true, RED)] {
        let mut model = model_of(&Shape::square(), &colored(GREEN));
        let turned = json!({"rotation": [0, 1, 0, 0], "translation": [0, 0, 1]});
        model.place(&Shape::square(), &colored(RED), turned);
        model.json["materials"][1]["doubleSided"] = double_sided.into();
        assert_eq!(quadrants(&colors(&model)), [expected; 4]);
    }
}

#[test]
fn surfaces_that_cross_each_show_their_nearer_half() {
    let mut model = model_of(&Shape::square(), &colored(GREEN));
    let right_side_forward = [1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
    model.place(&Shape::square(), &colored(RED), json!({"matrix": right_side_forward}));
    let picture = colors(&model);
    assert_eq!([at(&picture, 7, 3), at(&picture, 8, 3)], [GREEN, RED]);
}

#[test]
fn strips_and_fans_keep_their_winding_with_and_without_indices() {
    let square = Shape::square();
    let expected = colors(&textured(&square));
    for (mode, order) in [(4, vec![0, 2, 1, 1, 2, 3]), (5, vec![0, 2, 1, 3]), (6, vec![0, 2, 3, 1])]
    {
        let mut indexed = textured(&Shape { indices: order.clone(), ..square.clone() });
        primitive(&mut indexed)["mode"] = mode.into();
        assert_eq!(colors(&indexed), expected, "mode {mode}");

        let positions = order.iter().map(|&i| square.positions[i as usize]).collect();
        let uv = order.iter().map(|&i| square.uv[i as usize]).collect();
        let mut listed = textured(&Shape { positions, uv, ..Shape::default() });
        primitive(&mut listed)["mode"] = mode.into();
        primitive(&mut listed)["indices"].take();
        assert_eq!(colors(&listed), expected, "mode {mode}, not indexed");
    }
}

#[test]
fn interleaved_normalised_integers_read_as_their_floats() {
    let square = Shape { colors: vec![[0.2, 1.0, 0.6, 1.0]; 4], ..Shape::square() };
    let mut model = textured(&square);
    let expected = colors(&model);

    let vertex = |uv: &[f64; 2]| {
        let [u, v] = uv.map(|value| value as u8 * 255);
        [u, u, v, v, 51, 255, 153, 0]
    };
    let view = model.view(&square.uv.iter().flat_map(vertex).collect::<Vec<_>>());
    model.json["bufferViews"][view]["byteStride"] = 8.into();
    for (name, offset, component, kind) in
        [("TEXCOORD_0", 0, UNSIGNED_SHORT, "VEC2"), ("COLOR_0", 4, UNSIGNED_BYTE, "VEC3")]
    {
        let accessor = json!({
            "bufferView": view, "byteOffset": offset, "componentType": component, "type": kind,
            "count": 4, "normalized": true,
        });
        primitive(&mut model)["attributes"][name] = model.add("accessors", accessor).into();
    }
    primitive(&mut model)["indices"] =
        model.accessor(&[0, 2, 1, 1, 2, 3], UNSIGNED_BYTE, "SCALAR", 6).into();
    assert_eq!(colors(&model), expected);
}

/// A square whose right side a sparse accessor moves to the middle.
pub(crate) fn narrowed_square() -> Builder {
    let mut model = model_of(&Shape::square(), &json!({}));
    let moved = [0f32, 1.0, 0.0, 0.0, -1.0, 0.0].map(f32::to_le_bytes);
    model.json["accessors"][0]["sparse"] = json!({
        "count": 2,
        "indices": {"bufferView": model.view(&[1, 3]), "componentType": UNSIGNED_BYTE},
        "values": {"bufferView": model.view(moved.as_flattened())},
    });
    model
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut model = narrowed_square();
    assert_eq!(quadrants(&colors(&model)), [WHITE, NOTHING, WHITE, NOTHING]);

    let mut sparse = model.json["accessors"][0]["sparse"].clone();
    let green = [0f32, 1.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
    sparse["values"]["bufferView"] = model.view(green.as_flattened()).into();
    let accessor = json!({"componentType": FLOAT, "type": "VEC3", "count": 4, "sparse": sparse});
    primitive(&mut model)["attributes"]["COLOR_0"] = model.add("accessors", accessor).into();
    // 1/16 and 15/16 of the way from black to green, in sRGB.
    let picture = colors(&model);
    assert_eq!([at(&picture, 0, 8), at(&picture, 7, 8)], [[0, 71, 0, 255], [0, 248, 0, 255]]);
}

#[test]
fn each_material_is_one_run_and_what_does_not_show_is_dropped() {
    let mut model = Builder::new();
    let meshes = [RED, GREEN, BLUE].map(|color| model.mesh(&Shape::square(), &colored(color)));
    for (mesh, x) in [(0, 0), (1, 9), (2, 0), (0, 0), (2, 0)] {
        model.root(json!({"mesh": meshes[mesh], "translation": [x, 0, 0]}));
    }
    let scene = load(&model, &FRONT).scene;
    let order: Vec<_> = mesh(&scene).triangles.iter().map(|triangle| triangle.material).collect();
    assert_eq!(order, [0, 0, 0, 0, 1, 1, 1, 1]);
    assert_eq!((scene.materials.len(), mesh(&scene).vertices.len()), (2, 16));
    assert_eq!(quadrants(&unlit(scene)), [BLUE; 4]);
}

#[test]
fn vertices_snap_to_the_nearest_sixteenth_and_say_so() {
    let mut model = model_of(&Shape::square(), &json!({}));
    // The left side lies at 8 − 8 · scale pixels.
    for (scale, left, snapped) in [(0.5, "4", false), (0.505, "3.9375", true)] {
        model.json["nodes"][0]["scale"] = json!([scale, 1, 1]);
        let scene = load(&model, &FRONT).scene;
        assert_eq!(mesh(&scene).vertices[0].position[0], Subpixel::lit(left));
        assert_eq!(mesh(&scene).snapped, snapped);
    }
    model.json["nodes"][0]["scale"] = json!([0.001, 1, 1]);
    let thinner_than_a_step = load(&model, &FRONT);
    assert!(mesh(&thinner_than_a_step.scene).triangles.is_empty());
    assert_eq!(thinner_than_a_step.scene.materials.len(), 1);
    assert!(thinner_than_a_step.warnings[0].starts_with("every triangle is out of view"));
}
