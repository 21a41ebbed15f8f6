//! Upload, rasterisation, readback and failure, on every adapter of this machine.

#![cfg(test)]

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use lantern_core::{
    Arithmetic, ColorSpace, Conventions, Diffuse, Filter, Frame, Fresnel, Geometry, Light, Map,
    Material, Mesh, MipRule, Pass, Pattern, Picture, Pixel, Q16, Scene, Size, Slot, Subpixel,
    Texture, Triangle, Vertex, Visibility, render,
};
use lantern_gpu::{Error, Gpu, OwnTerm, Program, Step, Term};

static ADAPTERS: LazyLock<Mutex<Vec<(String, wgpu::Adapter)>>> = LazyLock::new(|| {
    let found: Vec<_> =
        lantern_drivers::sources().iter().flat_map(|source| source.open().unwrap()).collect();
    let described: Vec<_> = found.iter().map(|(adapter, _)| adapter.clone()).collect();
    lantern_drivers::select(&described, &[]).unwrap_or_else(|error| panic!("{error}"));
    Mutex::new(found.into_iter().map(|(adapter, handle)| (adapter.id, handle)).collect())
});

/// One device at a time, since GL cannot create two at once.
fn on_every_adapter(test: impl Fn(&str, &mut Gpu)) {
    for (id, adapter) in ADAPTERS.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        test(id, &mut Gpu::new(adapter).unwrap());
    }
}

fn showing(pattern: Pattern, texels: Size, size: Size, geometry: Geometry) -> Scene {
    let texture = Texture::new(pattern.draw(texels), MipRule::Area(ColorSpace::Linear));
    let material =
        Material::default().with_map(Slot::BaseColor, Map::new(texture, Filter::Nearest));
    Scene::new(size, Pass::Filter, geometry, material)
}

fn one_to_one(pattern: Pattern, size: Size) -> Scene {
    showing(pattern, size, size, Geometry::Screen(Frame::default()))
}

fn lit_sphere() -> Scene {
    let material =
        Material { roughness: Q16::lit("0.5"), metallic: Q16::lit("0.25"), ..Material::default() };
    let mut scene = Scene::new(Size::new(65, 65), Pass::Pbr, Geometry::Sphere, material);
    let direction = [Q16::ZERO, Q16::ZERO, Q16::ONE];
    scene.lights.push(Light { direction, color: [Q16::ONE; 3], intensity: Q16::ONE });
    scene
}

#[test]
fn texels_come_back_as_they_went_up_at_any_width() {
    on_every_adapter(|id, gpu| {
        for width in [1, 63, 64, 257] {
            for pattern in [Pattern::Card, Pattern::Coordinates] {
                let size = Size::new(width, 37);
                let drawn = gpu.draw(&one_to_one(pattern, size), &Program::Float).unwrap();
                assert!(drawn.picture == pattern.draw(size), "{pattern:?} at {size} on {id}");
            }
        }
    });
}

#[test]
fn centres_on_an_edge_follow_the_top_left_rule() {
    let corners = [(30.5, 40.5), (226.5, 90.5), (226.5, 166.5), (30.5, 216.5)];
    let vertex =
        |(x, y): (f64, f64)| Vertex::new([x, y].map(Subpixel::from_num), Q16::ONE, [Q16::ZERO; 2]);
    let triangles = [[0, 1, 2], [0, 2, 3]].map(|corners| Triangle { corners, material: 0 }).into();
    let mesh = Mesh { vertices: corners.map(vertex).into(), triangles, snapped: false };
    let geometry = Geometry::Mesh(Arc::new(mesh), Frame::default());
    let scene = showing(Pattern::Card, Size::new(4, 4), Size::new(256, 256), geometry);
    on_every_adapter(|id, gpu| {
        assert!(gpu.draw(&scene, &Program::Float).unwrap().picture == render(&scene), "{id}");
    });
}

#[test]
fn a_probe_gives_the_terms_at_the_peak() {
    let mut classic = Scene { arithmetic: Arithmetic::Classic, ..lit_sphere() };
    classic.conventions.visibility = Visibility::Separable;
    on_every_adapter(|id, gpu| {
        for (scene, program) in [(&lit_sphere(), Program::Float), (&classic, Program::Integer)] {
            let mut terms =
                |x, y| gpu.probe(scene, &program, Pixel { x, y }, Step::Terms(0)).unwrap();
            // With n = l = v and α = ¼: D = 1/(π·α²), V = ¼ and F = f0.
            let expected = [16.0 / std::f64::consts::PI, 0.25, 0.04];
            for (actual, expected) in terms(32, 32).unwrap().into_iter().zip(expected) {
                assert!(
                    approx::relative_eq!(actual, expected, max_relative = 1e-3),
                    "{actual} on {id}"
                );
            }
            assert_eq!(terms(0, 0), None, "{id}");
        }
    });
}

#[test]
fn both_families_know_every_model_of_the_brdf() {
    let edits: [fn(&mut Conventions); 8] = [
        |it| it.visibility = Visibility::HeightCorrelated,
        |it| it.visibility = Visibility::Separable,
        |it| it.visibility = Visibility::FastCorrelated,
        |it| it.visibility = Visibility::Schlick,
        |it| it.visibility = Visibility::SchlickRemapped,
        |it| it.visibility = Visibility::Unmasked,
        |it| it.fresnel = Fresnel::Exp2,
        |it| it.diffuse = Diffuse::Lambert,
    ];
    let scenes = edits.map(|edit| {
        let mut scene = lit_sphere();
        // Masking shows most in light from behind, and Fresnel on black in light from the side.
        let [zero, one] = [Q16::ZERO, Q16::ONE];
        scene.lights = vec![
            Light { direction: [one, zero, -one], color: [one, zero, zero], intensity: one },
            Light { direction: [one, zero, zero], color: [zero, one, zero], intensity: 4 * one },
        ];
        scene.materials[0].base_color = [Q16::lit("0.5"), zero, zero];
        edit(&mut scene.conventions);
        scene
    });
    let pictures = scenes.each_ref().map(render);
    let distance = |a: &Picture, b: &Picture| {
        std::iter::zip(a.bytes(), b.bytes()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
    };
    assert!(pictures[1..].iter().all(|other| distance(&pictures[0], other) > 1));
    on_every_adapter(|id, gpu| {
        for (index, (scene, picture)) in scenes.iter().zip(&pictures).enumerate() {
            let float = gpu.draw(scene, &Program::Float).unwrap().picture;
            assert!(distance(&float, picture) <= 1, "model {index} on {id}");
            let classic = Scene { arithmetic: Arithmetic::Classic, ..scene.clone() };
            let twin = gpu.draw(&classic, &Program::Integer).unwrap().picture;
            assert!(twin == render(&classic), "model {index} on {id}");
        }
    });
}

#[test]
fn a_size_past_the_adapters_limit_names_it() {
    let scene = Scene { size: Size::new(1 << 17, 1), ..lit_sphere() };
    on_every_adapter(|id, gpu| {
        let error = gpu.draw(&scene, &Program::Float).unwrap_err();
        assert!(
            matches!(&error, Error::Limit(words) if words.contains("max_texture_dimension_2d")),
            "{error} on {id}"
        );
    });
}

#[test]
fn bad_wgsl_is_an_error_that_the_device_survives() {
    let broken = Program::Own(OwnTerm { term: Term::Fresnel, wgsl: "fn fresnel_term(".into() });
    on_every_adapter(|id, gpu| {
        assert!(matches!(gpu.draw(&lit_sphere(), &broken), Err(Error::Shader(_))), "{id}");
        gpu.draw(&lit_sphere(), &Program::Float).unwrap();
    });
}

#[test]
fn a_lost_device_is_an_error() {
    on_every_adapter(|id, gpu| {
        gpu.draw(&lit_sphere(), &Program::Float).unwrap();
        gpu.lose_device();
        assert!(matches!(gpu.draw(&lit_sphere(), &Program::Float), Err(Error::Driver(_))), "{id}");
    });
}
