//! Normals and tangent frames, seen through the normal-map pass.

use glam::{DVec2, DVec3};
use lantern_core::{Picture, Size};
use lantern_gltf::View;
use serde_json::{Value, json};

use crate::support::*;
use crate::workshop::builder::Builder;
use crate::workshop::paint;
use crate::workshop::shape::{Shape, circle};

/// The normal of a dome at a point of the image: it leans away from the middle.
fn dome(uv: DVec2) -> DVec3 {
    DVec3::new(uv.x - 0.5, 0.5 - uv.y, 0.6).normalize()
}

fn domed(shape: &Shape, node: Value) -> Builder {
    let mut model = Builder::new();
    let map = model.texture(16, |uv| paint::normal(dome(uv)));
    model.place(shape, &json!({"normalTexture": {"index": map}, "doubleSided": true}), node);
    model
}

fn picture_of(normal: impl Fn(DVec2) -> DVec3) -> Picture {
    let uv = |x: u32, y: u32| (DVec2::new(x.into(), y.into()) + 0.5) / 16.0;
    Picture::from_fn(FRONT.size, |pixel| paint::normal(normal(uv(pixel.x, pixel.y))))
}

#[track_caller]
fn assert_shows(model: &Builder, expected: impl Fn(DVec2) -> DVec3) {
    let error = distance(normals(model, &FRONT).bytes(), picture_of(expected).bytes());
    assert!(error <= 1, "{error} levels off: {}", model.json);
}

/// The square with each turn and mirror image of its UVs, and the tangent that glTF defines for it.
fn orientations() -> impl Iterator<Item = (Shape, [f64; 4])> {
    let turns = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
    turns.into_iter().flat_map(|along_u| {
        [1.0, -1.0].map(|sign| {
            let up_the_image = along_u.perp() * sign;
            let shape = Shape::square().map_uv(|uv| {
                let place = DVec2::new(uv.x - 0.5, 0.5 - uv.y);
                DVec2::new(0.5 + place.dot(along_u), 0.5 - place.dot(up_the_image))
            });
            (shape, [along_u.x, along_u.y, 0.0, sign])
        })
    })
}

#[test]
fn a_dome_stays_a_dome_however_its_uvs_and_node_turn_or_mirror() {
    for (shape, tangent) in orientations() {
        for tangents in [Vec::new(), vec![tangent; 4]] {
            let shape = Shape { tangents, ..shape.clone() };
            for scale in [[1, 1, 1], [-1, 1, 1], [1, -1, 3], [-1, -1, 1]] {
                assert_shows(&domed(&shape, json!({"scale": scale})), dome);
            }
        }
    }
}

#[test]
fn the_back_of_a_dome_is_a_bowl() {
    let bowl = |uv| dome(uv) * DVec3::new(-1.0, -1.0, 1.0);
    for node in [json!({"rotation": [0, 1, 0, 0]}), json!({"scale": [1, 1, -1]})] {
        assert_shows(&domed(&Shape::square(), node), bowl);
    }
}

#[test]
fn supplied_tangents_are_used_unless_normals_are_missing() {
    let wrong_sign = Shape { tangents: vec![[1.0, 0.0, 0.0, -1.0]; 4], ..Shape::square() };
    assert_shows(&domed(&wrong_sign, json!({})), |uv| dome(uv) * DVec3::new(1.0, -1.0, 1.0));
    assert_shows(&domed(&Shape { normals: Vec::new(), ..wrong_sign }, json!({})), dome);
}

#[test]
fn tangents_come_from_the_normal_maps_own_uv_set() {
    let turned = Shape::square().map_uv(|uv| uv.perp());
    let mut model = domed(&Shape { second_uv: Shape::square().uv, ..turned }, json!({}));
    model.json["materials"][0]["normalTexture"]["texCoord"] = 1.into();
    model.json["materials"][0]["occlusionTexture"] = json!({"index": 0});
    assert_shows(&model, dome);
}

#[test]
fn vertices_on_a_mirror_seam_get_a_tangent_for_each_side() {
    // Enough vertices for several batches. The halves share the column of vertices in the middle.
    let sheet = Shape::grid([256, 256], |uv| DVec3::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0));
    let folded = sheet.map_uv(|uv| DVec2::new(0.5 + (uv.x - 0.5).abs(), uv.y));
    let model = domed(&folded, json!({}));
    assert_shows(&model, dome);
    assert_eq!(mesh(&load(&model, &FRONT).scene).vertices.len(), 257 * 258);
}

#[test]
fn generated_tangents_of_a_ball_point_east_across_batches() {
    let band = Shape::lathe([200, 200], 0.25, |v| circle(0.125 - v / 4.0));
    let view = View { size: Size::new(512, 512), ..FRONT };
    let scene = load(&domed(&band, json!({})), &view).scene;
    let inner = mesh(&scene)
        .vertices
        .iter()
        .filter(|vertex| (0.01..0.99).contains(&vertex.uv[0][0].to_num::<f64>()));
    assert!(inner.clone().count() > 30_000);
    for vertex in inner {
        let [normal, tangent] =
            [vertex.normal, vertex.tangent].map(|v| DVec3::from(v.map(f64::from)));
        assert!(tangent.distance(DVec3::Y.cross(normal).normalize()) < 1e-3, "{vertex:?}");
        assert_eq!(vertex.tangent_sign, 1);
    }
}

#[test]
fn the_normal_scale_multiplies_x_and_y() {
    let mut model = domed(&Shape::square(), json!({}));
    model.json["materials"][0]["normalTexture"]["scale"] = 0.25.into();
    assert_shows(&model, |uv| (dome(uv) * DVec3::new(0.25, 0.25, 1.0)).normalize());
}

#[test]
fn normals_stay_square_to_a_stretched_surface_whether_given_or_flat() {
    let slope = Shape::grid([1, 1], |uv| DVec3::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, uv.x));
    for normals in [slope.normals.clone(), Vec::new(), vec![[0.0; 3]; 4]] {
        let mut model = model_of(&Shape { normals, ..slope.clone() }, &json!({}));
        for mirror in [1.0, -1.0] {
            // The plane z = 2·x + 2, or its mirror image.
            model.json["nodes"][0]["scale"] = json!([mirror, 1, 4]);
            assert_shows(&model, |_| DVec3::new(-2.0 * mirror, 0.0, 1.0).normalize());
        }
    }
}

#[test]
fn missing_normals_are_flat_not_smooth() {
    let ridge =
        |uv: DVec2| DVec3::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, -(2.0 * uv.x - 1.0).abs());
    let roof = Shape { normals: Vec::new(), ..Shape::grid([2, 1], ridge) };
    let facet = |uv: DVec2| DVec3::new((uv.x - 0.5).signum(), 0.0, 1.0).normalize();
    assert_shows(&model_of(&roof, &json!({})), facet);
}

#[test]
fn a_frame_is_made_up_where_the_file_gives_none() {
    let square = Shape::square;
    for (shape, scale) in [
        (square().map_uv(|_| DVec2::ZERO), [1, 1, 1]),
        (Shape { tangents: vec![[0.0; 4]; 4], ..square() }, [1, 1, 1]),
        (Shape { tangents: vec![[0.0, 0.0, 1.0, 1.0]; 4], ..square() }, [1, 1, 1]),
        (Shape { normals: vec![[1.0, 0.0, 0.0]; 4], ..square() }, [1, 1, 0]),
    ] {
        let scene = load(&domed(&shape, json!({"scale": scale})), &FRONT).scene;
        assert_eq!(mesh(&scene).vertices.len(), 4);
        for vertex in &mesh(&scene).vertices {
            let [normal, tangent] =
                [vertex.normal, vertex.tangent].map(|v| DVec3::from(v.map(f64::from)));
            assert!((normal.cross(tangent).length() - 1.0).abs() < 1e-4, "{vertex:?}");
        }
    }
}
