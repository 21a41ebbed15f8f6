//! Pictures that are wrong in a known way, or right in an unusual one.

use std::sync::Arc;

use lantern_core::{
    Arithmetic, ColorSpace, Filter, Frame, Geometry, Light, Map, Material, Mesh, MipRule, Pass,
    Pattern, Picture, Pixel, Q16, Q30, Rgba, Scene, Size, Slot, Subpixel, Texture, Triangle,
    UvTransform, Vertex, Visibility, render,
};
use lantern_image::{GainOn, PictureFault};
use lantern_scene::{Gate, Precision, Tolerance, fault_names, spoiled};

use crate::{gate, typical};

fn sphere() -> Scene {
    let base_color = [0.7, 0.3, 0.2].map(Q16::from_num);
    let material = Material {
        base_color,
        metallic: Q16::ZERO,
        roughness: Q16::lit("0.5"),
        ..Material::default()
    };
    let mut scene = Scene::new(Size::new(128, 128), Pass::Pbr, Geometry::Sphere, material);
    let direction = [0.4, 0.5, 0.7].map(Q16::from_num);
    scene.lights.push(Light { direction, color: [Q16::ONE; 3], intensity: Q16::lit("2") });
    scene
}

fn textured(pass: Pass, pattern: Pattern, filter: Filter) -> Scene {
    let slot = if pass == Pass::Filter { Slot::BaseColor } else { Slot::Normal };
    let texture =
        Texture::new(pattern.draw(pattern.default_size()), MipRule::Area(ColorSpace::Linear));
    let material = Material::default().with_map(slot, Map::new(texture, filter));
    Scene::new(Size::new(100, 100), pass, Geometry::Screen(Frame::default()), material)
}

/// A square from 10.5 to 90.5, whose sides and diagonal pass through pixel centres.
fn square() -> Scene {
    let vertex = |[u, v]: [f64; 2]| {
        Vertex::new(
            [u, v].map(|t| Subpixel::from_num(10.5 + 80.0 * t)),
            Q16::ONE,
            [u, v].map(Q16::from_num),
        )
    };
    let vertices = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(vertex).into();
    let triangles = [[0, 1, 2], [0, 2, 3]].map(|corners| Triangle { corners, material: 0 }).into();
    let geometry =
        Geometry::Mesh(Arc::new(Mesh { vertices, triangles, snapped: false }), Frame::default());
    Scene { geometry, ..textured(Pass::NormalMap, Pattern::Terrain, Filter::Bilinear) }
}

fn changed(gate: &Gate, change: impl Fn(Pixel, Rgba) -> Rgba) -> Picture {
    Picture::from_fn(gate.picture().size(), |pixel| change(pixel, gate.picture()[pixel]))
}

#[test]
fn what_is_allowed_without_shading_again_lies_within_the_derived_range() {
    // One level for the store, and the whole levels in half a level, or one, for each interpolation.
    for (filter, levels) in
        [(Filter::Nearest, [1, 1]), (Filter::Bilinear, [2, 3]), (Filter::Trilinear, [2, 4])]
    {
        let scene = textured(Pass::Filter, Pattern::Noise { seed: 1 }, filter);
        for (precision, levels) in
            [Precision::TYPICAL, Precision::CONFORMANT].into_iter().zip(levels)
        {
            let gate = gate(&scene, Tolerance::Derived, precision);
            for index in (0..scene.size.area()).step_by(37) {
                let (always, pixel) = (gate.always_allowed(index), scene.size.pixel_at(index));
                assert_eq!(always.high, offset(gate.picture()[pixel], levels));
                // It would be a second range if the derived one did not hold it.
                assert_eq!(gate.ranges(pixel).len(), 1, "{filter:?} at {pixel:?}");
            }
        }
    }
}

fn offset([red, green, blue, alpha]: Rgba, levels: i8) -> Rgba {
    let moved = |code: u8| if alpha == 0 { 0 } else { code.saturating_add_signed(levels) };
    [moved(red), moved(green), moved(blue), alpha]
}

fn passes(gate: &Gate, picture: &Picture) -> bool {
    gate.judge(picture).objection.is_none()
}

fn named(gate: &Gate, picture: &Picture) -> Vec<String> {
    let judgement = gate.judge(picture);
    assert!(judgement.objection.is_some(), "the picture passes");
    gate.diagnose(picture, &judgement).into_iter().map(|diagnosis| diagnosis.fault).collect()
}

#[test]
fn nine_pixels_darkened_by_nine_levels_fail_and_no_fault_is_named() {
    let ramp = textured(Pass::Filter, Pattern::Checker { cell: 32 }, Filter::Trilinear);
    for scene in [sphere(), ramp, textured(Pass::NormalMap, Pattern::Terrain, Filter::Bilinear)] {
        let gate = typical(&scene);
        let in_spot = |Pixel { x, y }| (70..73).contains(&x) && (70..73).contains(&y);
        let picture =
            changed(&gate, |pixel, color| if in_spot(pixel) { offset(color, -9) } else { color });
        assert_eq!(gate.judge(&picture).metrics.significant_pixels, 9);
        assert_eq!(named(&gate, &picture), [""; 0]);
    }
}

#[test]
fn a_bias_of_one_level_fails_though_each_pixel_is_within_its_range() {
    let noise = Pattern::Noise { seed: 1 };
    let classic = Scene {
        arithmetic: Arithmetic::Classic,
        ..textured(Pass::NormalMap, Pattern::Terrain, Filter::Nearest)
    };
    let filtered = [(noise, Filter::Trilinear), (Pattern::Card, Filter::Nearest)];
    for scene in filtered
        .map(|(pattern, filter)| textured(Pass::Filter, pattern, filter))
        .into_iter()
        .chain([sphere(), classic])
    {
        let gate = typical(&scene);
        for levels in [-1, 1] {
            let picture = changed(&gate, |_, color| offset(color, levels));
            assert_eq!(gate.judge(&picture).metrics.significant_pixels, 0);
            assert_eq!(named(&gate, &picture), [""; 0]);
        }
    }
}

#[test]
fn rounding_either_way_passes() {
    let gate = typical(&sphere());
    assert!(passes(
        &gate,
        &changed(&gate, |Pixel { x, y }, color| offset(color, ((x + y) % 3) as i8 - 1))
    ));
}

#[test]
fn floats_pass_against_a_classic_reference_that_is_far_off() {
    let mut precise = sphere();
    (precise.conventions.visibility, precise.materials[0].roughness) =
        (Visibility::Separable, Q16::lit("0.1"));
    precise.exposure = Q16::lit("0.05");
    let gate = typical(&Scene { arithmetic: Arithmetic::Classic, ..precise.clone() });
    let judgement = gate.judge(&render(&precise));
    assert!(
        judgement.metrics.max > 4.0 && judgement.objection.is_none(),
        "{:?}",
        judgement.objection
    );
}

#[test]
fn a_wrong_alpha_fails() {
    let gate = typical(&sphere());
    for (place, color) in [(Pixel { x: 64, y: 64 }, None), (Pixel::default(), Some([0, 0, 0, 255]))]
    {
        let wrong = |[red, green, blue, _]: Rgba| color.unwrap_or([red, green, blue, 254]);
        assert!(!passes(
            &gate,
            &changed(&gate, |pixel, color| if pixel == place { wrong(color) } else { color })
        ));
    }
}

#[test]
fn another_fill_rule_passes_but_a_crack_or_a_blended_edge_does_not() {
    let gate = typical(&square());
    let cleared = |test: fn(Pixel) -> bool| {
        changed(&gate, |pixel, color| if test(pixel) { [0; 4] } else { color })
    };
    assert!(passes(&gate, &cleared(|Pixel { x, y }| x == 10 || y == 10)));
    assert!(!passes(&gate, &cleared(|Pixel { x, y }| x == 50 && y == 50)));
    assert!(!passes(&gate, &cleared(|Pixel { x, .. }| x == 11)));
    let dimmed =
        |pixel: Pixel, color: Rgba| if pixel.x == 10 { color.map(|code| code / 2) } else { color };
    assert!(!passes(&gate, &changed(&gate, dimmed)));
}

#[test]
fn only_the_conformant_profile_allows_a_lod_that_is_a_third_off() {
    let scene = Scene {
        size: Size::new(24, 24),
        ..textured(Pass::Filter, Pattern::Noise { seed: 2 }, Filter::Trilinear)
    };
    let mut off = scene.clone();
    off.conventions.lod_bias = Q30::ONE / 3;
    assert!(!passes(&typical(&scene), &render(&off)));
    assert!(passes(&gate(&scene, Tolerance::Derived, Precision::CONFORMANT), &render(&off)));
}

#[test]
fn only_the_conformant_profile_allows_rounding_down() {
    let scene = sphere();
    let (strict, lax) = (typical(&scene), gate(&scene, Tolerance::Derived, Precision::CONFORMANT));
    // Half of all values lie below their nearest code.
    let truncated = changed(&strict, |Pixel { x, y }, color| offset(color, -(((x + y) % 2) as i8)));
    assert!(!passes(&strict, &truncated) && passes(&lax, &truncated));
}

#[test]
fn every_lod_error_within_the_profile_passes_in_the_mean() {
    let texels = Pattern::Card.draw(Size::new(8, 34));
    let texture = Texture::new(texels, MipRule::Area(ColorSpace::Srgb));
    let transform = UvTransform::scale_offset(
        [Q16::lit("35.048"), Q16::lit("16")],
        [Q16::ZERO, Q16::lit("-0.254")],
    );
    let map = Map { transform, ..Map::new(texture, Filter::NearestMipBlend) };
    let material = Material::default().with_map(Slot::BaseColor, map);
    let screen = Geometry::Screen(Frame::default());
    let mut scene = Scene::new(Size::new(128, 128), Pass::Filter, screen, material);
    let gate = typical(&scene);
    for hundredths in -6..=6 {
        scene.conventions.lod_bias = Q30::ONE * hundredths / 100;
        assert_eq!(gate.judge(&render(&scene)).objection, None, "{hundredths}");
    }
}

#[test]
fn a_fault_that_only_widens_the_ranges_is_not_named() {
    let at_lod = |lod| {
        let mut scene = textured(Pass::Filter, Pattern::Noise { seed: 4 }, Filter::Trilinear);
        scene.maps_mut().for_each(|map| map.lod = Some(Q16::lit(lod)));
        scene
    };
    assert_eq!(named(&typical(&at_lod("0.5")), &render(&at_lod("0.74"))), [""; 0]);
}

#[test]
fn a_lower_exposure_is_named_though_the_highlight_stays_white() {
    let mut shiny = sphere();
    (shiny.materials[0].metallic, shiny.materials[0].roughness) = (Q16::ONE, Q16::lit("0.3"));
    let darker = render(&Scene { exposure: Q16::lit("0.8"), ..shiny.clone() });
    assert!(darker.pixels().iter().any(|pixel| pixel[0] == 255));
    assert_eq!(named(&typical(&shiny), &darker), ["gain"]);
}

#[test]
fn a_cast_to_an_integer_is_named_though_its_weights_are_negative() {
    let mut scene = textured(Pass::Filter, Pattern::Noise { seed: 5 }, Filter::Bilinear);
    let transform = UvTransform::scale_offset([Q16::ONE; 2], [Q16::lit("-0.5"); 2]);
    scene.maps_mut().for_each(|map| map.transform = transform);
    let texels = Pattern::Noise { seed: 5 }.draw(Size::new(64, 64));
    let taps = |pixel: u32| {
        let at = ((f64::from(pixel) + 0.5) / 100.0 - 0.5) * 64.0 - 0.5;
        [(at as i32, 1.0 - at.fract()), (at as i32 + 1, at.fract())]
            .map(|(index, weight)| (index.rem_euclid(64) as u32, weight))
    };
    let picture = Picture::from_fn(scene.size, |Pixel { x, y }| {
        let channel = |c: usize| {
            let row = |y| taps(x).map(|(x, weight)| weight * f64::from(texels[Pixel { x, y }][c]));
            let rows = taps(y).map(|(y, weight)| weight * row(y).iter().sum::<f64>());
            rows.iter().sum::<f64>().round() as u8
        };
        [channel(0), channel(1), channel(2), 255]
    });
    assert_eq!(named(&typical(&scene), &picture), ["negative-uv-truncated"]);
}

#[test]
fn a_fixed_gate_takes_the_place_of_the_derived_one() {
    let fixed = |max, mae| gate(&sphere(), Tolerance::Fixed { max, mae }, Precision::TYPICAL);
    let picture = changed(&fixed(None, None), |_, color| offset(color, 3));
    // The sphere covers π/4 of the picture, so its MAE is about 2.36.
    for (max, mae, expected) in [
        (Some(3), None, true),
        (Some(2), None, false),
        (None, Some(2.4), true),
        (Some(3), Some(2.3), false),
    ] {
        assert_eq!(passes(&fixed(max, mae), &picture), expected, "{max:?} {mae:?}");
    }
    let lax = fixed(Some(255), None).detectability(|_| true);
    assert!(lax.detected.iter().all(|detected| detected.fault.moves_pixels()));
}

#[test]
fn the_exact_gate_refuses_one_level_in_one_pixel() {
    let gate = gate(&sphere(), Tolerance::Exact, Precision::TYPICAL);
    let place = Pixel { x: 64, y: 64 };
    assert!(!passes(
        &gate,
        &changed(&gate, |pixel, color| offset(color, i8::from(pixel == place)))
    ));
    assert!(passes(&gate, gate.picture()));
}

#[test]
fn two_faults_at_once_are_both_named() {
    let mut faulty = sphere();
    (faulty.conventions.square_roughness, faulty.conventions.diffuse_divisor) = (false, Q30::ONE);
    let gate = typical(&sphere());
    assert_eq!(named(&gate, &render(&faulty)), ["roughness-not-squared", "missing-pi"]);

    faulty.conventions.square_roughness = true;
    assert_eq!(
        named(&gate, &spoiled(&render(&faulty), PictureFault::YFlipped)),
        ["missing-pi", "y-flipped"]
    );
}

#[test]
fn a_stray_pixel_does_not_hide_a_fault_but_a_blotch_does() {
    let (gate, mut faulty) = (typical(&sphere()), sphere());
    faulty.conventions.diffuse_divisor = Q30::ONE;
    let faulty = render(&faulty);
    let blotched = |side: u32| {
        let is_inside = |at: u32| (64..64 + side).contains(&at);
        changed(&gate, |pixel, _| match is_inside(pixel.x) && is_inside(pixel.y) {
            true => [0, 255, 0, 255],
            false => faulty[pixel],
        })
    };
    assert_eq!(named(&gate, &blotched(1)), ["missing-pi"]);
    assert_eq!(named(&gate, &blotched(12)), [""; 0]);
}

#[test]
fn either_side_of_a_tie_between_levels_passes_on_a_mostly_black_picture() {
    let at_lod = |lod| {
        let mut scene = textured(Pass::Filter, Pattern::Card, Filter::NearestMip);
        scene.maps_mut().for_each(|map| map.lod = Some(Q16::lit(lod)));
        scene
    };
    let gate = typical(&at_lod("2.5"));
    assert_eq!(gate.judge(&render(&at_lod("2"))).objection, None);
    assert!(gate.judge(&render(&at_lod("1"))).objection.is_some());
}

#[test]
fn a_fault_with_a_parameter_is_named_with_it() {
    let gate = typical(&sphere());
    let mut shinier = sphere();
    shinier.conventions.dielectric_f0 = Q30::lit("0.16");
    let darker = spoiled(gate.picture(), PictureFault::Gain { factor: 0.7, on: GainOn::Codes });
    for (picture, fault, detail) in
        [(render(&shinier), "wrong-f0", "0.16"), (darker, "gain", "0.7")]
    {
        let best = gate.diagnose(&picture, &gate.judge(&picture)).remove(0);
        assert!(best.fault == fault && best.detail.as_ref().unwrap().contains(detail), "{best:?}");
        assert!(best.mae_after < best.mae_before / 10.0, "{best:?}");
    }
}

#[test]
fn a_shift_is_named_whatever_it_brings_in() {
    let gate = typical(&textured(Pass::Filter, Pattern::Noise { seed: 3 }, Filter::Bilinear));
    let rolled = changed(&gate, |Pixel { x, y }, _| gate.picture()[Pixel { x: (x + 1) % 100, y }]);
    assert_eq!(named(&gate, &rolled), ["shifted"]);
}

#[test]
fn a_scene_detects_only_the_faults_that_change_it() {
    let mut metal = sphere();
    metal.materials[0].metallic = Q16::ONE;
    let faults = typical(&metal).detectability(|_| true);
    assert!(faults.detected.iter().any(|it| it.fault.name == "distribution-missing-pi"));
    // A metal has no diffuse term and no dielectric f0, and rows of 128 pixels need no padding.
    for name in ["missing-pi", "wrong-f0", "row-padding"] {
        assert!(faults.unchanged.iter().any(|fault| fault.name == name), "{name}");
    }
    assert_eq!(fault_names().len(), 33);
}
