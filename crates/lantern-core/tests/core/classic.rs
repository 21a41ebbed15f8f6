//! The classic arithmetic's promise: a second implementation can match every byte.

use lantern_core::*;

use crate::in_integers;
use crate::scenes::{Dice, PASSES, pixels_of, quad, showing, vertex};

#[test]
fn every_pass_on_a_screen_and_a_sphere() {
    for (seed, scene) in seeded(900).filter(|(_, scene)| scene.geometry.mesh().is_none()) {
        let picture = render(&scene);
        for pixel in pixels_of(scene.size) {
            let expected = in_integers::shade(&scene, pixel, [0.0; 2]).unwrap_or_default();
            assert_eq!(picture[pixel], expected, "seed {seed} at {pixel}");
        }
    }
}

/// Classic does not fix the steps of interpolation. The reference takes them with 30 fraction bits,
/// so a uv within 2⁻²⁴ of a Q16.16 value may fall on either side of it. All after that is exact.
#[test]
fn every_pass_on_a_mesh() {
    let errors = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]
        .map(|signs| signs.map(|sign| sign / f64::from(1 << 24)));
    for (seed, mut scene) in seeded(600).filter(|(_, scene)| scene.geometry.mesh().is_some()) {
        scene.maps_mut().for_each(|map| map.lod = map.lod.or(Some(Q16::lit("0.25"))));
        let picture = render(&scene);
        for pixel in pixels_of(scene.size) {
            let expected = |error| in_integers::shade(&scene, pixel, error).unwrap_or_default();
            let matches = errors.into_iter().any(|error| expected(error) == picture[pixel]);
            assert!(matches, "seed {seed} at {pixel}");
        }
    }
}

fn seeded(count: u64) -> impl Iterator<Item = (u64, Scene)> {
    let scene = |(seed, pass)| (seed, Dice::new(seed, Arithmetic::Classic).scene(pass));
    (0..count).zip(PASSES.into_iter().cycle()).map(scene)
}

#[test]
fn decoding_then_encoding_a_normal_changes_254_codes() {
    let ramp = Picture::from_fn(Size::new(256, 1), |texel| [texel.x as u8; 4]);
    let map = Map::new(Texture::new(ramp.clone(), MipRule::DropOdd), Filter::Nearest);
    let material = Material::default().with_map(Slot::Normal, map);
    let screen = Geometry::Screen(Frame::default());
    let mut scene = Scene::new(ramp.size(), Pass::NormalMap, screen, material);
    scene.conventions.renormalise = false;
    for (arithmetic, changed) in [(Arithmetic::Classic, 254), (Arithmetic::Precise, 0)] {
        let picture = render(&Scene { arithmetic, ..scene.clone() });
        let differs = |&pixel: &Pixel| picture[pixel][0] != ramp[pixel][0];
        assert_eq!(pixels_of(ramp.size()).filter(differs).count(), changed);
    }
}

#[test]
fn the_lod_is_linear_between_powers_of_two() {
    let size = Size::new(64, 64);
    let map = Map::new(Texture::new(Pattern::Card.draw(size), MipRule::DropOdd), Filter::Trilinear);
    let lods = [(0.5, 0), (1.0, 0), (1.5, 32_768), (2.0, 65_536), (5.0, 147_456), (99.0, 6 << 16)];
    for (footprint, expected) in lods {
        let transform = UvTransform::scale_offset([Q16::from_num(footprint); 2], [Q16::ZERO; 2]);
        let screen = showing(size, Map { transform, ..map.clone() });
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]
            .map(|uv| vertex(uv.map(|at| 64.0 * at), 1.0, uv));
        for geometry in [screen.geometry.clone(), quad(corners)] {
            let scene = Scene { arithmetic: Arithmetic::Classic, geometry, ..screen.clone() };
            let (_, trace) = Reference::new(scene).trace(Pixel { x: 9, y: 4 }).unwrap();
            assert_eq!(trace.maps[0].lod, Q16::from_bits(expected), "footprint {footprint}");
        }
    }
}
