//! The sweep of the `normal` and `sample` terms.

use lantern_core::{
    ColorSpace, Filter, Map, Material, MipRule, Pattern, Picture, Scene, Size, Slot, Texture, Wrap,
};
use lantern_gpu::Term;

use crate::support::{Outcome, Setup, map, says};

const HARDWARE: &str = "textureSampleLevel(tex, samp, uv, lod)";

fn normal(local: &str) -> Setup {
    Setup::new(Term::Normal, &format!("bend({local}, tangent, bitangent, normal, scale)"))
}

fn sample(call: &str) -> Setup {
    Setup::new(Term::Sample, call)
}

fn showing(map: Map) -> impl FnOnce(&mut Scene) {
    |scene| scene.materials[0] = Material::default().with_map(Slot::BaseColor, map)
}

#[test]
fn a_normal_follows_the_cases_green() {
    let flipped = "unpack_rgb(texel) * vec3f(1, -1, 1)";
    normal("unpack_rgb(texel)").passes();
    normal(flipped).is_wrong("`green-flipped`");
    normal(flipped).with(|scene| scene.conventions.normal_signs[1] *= -1).passes();
}

#[test]
fn wrong_normals_fail_with_their_cause() {
    let call = |call: &str| Setup::new(Term::Normal, call);
    normal("unpack_rgb(texel) * vec3f(-1, 1, 1)").is_wrong("`red-flipped`");
    normal("texel").expect(|it| it.wrong > 0 && says(it, "`missing-remap`"));
    let unscaled = "bend(unpack_rgb(texel), tangent, bitangent, normal, 1.0)";
    call(unscaled).is_wrong("`scale = [1, 1]`");
    call(unscaled).within("scale = [1, 1]").passes();
    call("bend(unpack_rgb(texel), tangent, cross(normal, tangent), normal, scale)")
        .is_wrong("`tangent-sign-ignored`");
    let local = "(unpack_rgb(texel) * vec3f(scale, scale, 1))";
    call(&format!("mat3x3f(tangent, bitangent, normal) * {local}")).is_wrong("`not-renormalised`");
    call(&format!("normalize({local} * mat3x3f(tangent, bitangent, normal))"))
        .is_wrong("transposed");
}

#[test]
fn a_two_channel_normal_must_survive_outside_the_circle() {
    normal("unpack_rg(texel)").within("rebuilds_z = true").passes();
    normal("unpack_rg(texel)")
        .expect(|it| it.passed() && it.rebuilds_z && it.result.warnings.len() == 1);
    normal("unpack_rg(texel)").within("rebuilds_z = false").is_wrong("rebuilds_z");
    normal("unpack_rgb(texel)").within("rebuilds_z = true").is_wrong("rebuilds_z");
    normal("unpack_rg_unclamped(texel)").is_not_finite("x² + y² > 1");
    let folded =
        "vec3f(unpack_rg(texel).xy, sqrt(abs(1.0 - pow(length(unpack_rg(texel).xy), 2.0))))";
    normal(folded).expect(|sweep| sweep.wrong > 0 && sweep.rebuilds_z);
}

#[test]
fn the_adapters_sampler_passes_with_every_filter_and_wrap() {
    let spaces = [ColorSpace::Linear, ColorSpace::Srgb];
    let sizes = [Size::new(64, 64), Size::new(37, 10), Size::new(1, 5)];
    for (index, (_, filter)) in Filter::NAMED.into_iter().enumerate() {
        for (turn, (_, wrap)) in Wrap::NAMED.into_iter().enumerate() {
            let (size, space) = (sizes[(index + turn) % 3], spaces[(index / 2 + turn) % 2]);
            let map =
                Map { wrap: [wrap; 2], ..map(Pattern::Noise { seed: 2 }, size, space, filter) };
            sample(HARDWARE).with(showing(map)).passes();
        }
    }
}

#[test]
fn other_right_samplers_pass() {
    sample("trilinear(tex, uv, lod, 0.5)").passes();
    sample("textureSample(tex, samp, uv)").passes();
}

#[test]
fn the_profile_decides_how_coarse_a_sampler_may_be() {
    let mut coarse =
        sample("textureSampleLevel(tex, samp, uv - 0.05 / vec2f(textureDimensions(tex)), lod)");
    coarse.expect(|it| it.wrong > 0 && it.faults.is_empty());
    coarse.precision = lantern_scene::Precision::CONFORMANT;
    coarse.passes();
}

#[test]
fn wrong_samplers_fail_with_their_cause() {
    sample("trilinear(tex, uv, lod, 0.0)").is_wrong("half a texel");
    sample("textureSampleLevel(tex, samp, uv, lod + 1.0)").is_wrong("too coarse");
    sample("textureSampleLevel(tex, samp, uv, 0.0)").is_wrong("`mips-ignored`");
    sample("textureSampleLevel(tex, samp, uv, round(lod))").is_wrong("bilinear-mip");
    let clamped =
        || |scene: &mut Scene| scene.maps_mut().for_each(|map| map.wrap = [Wrap::Clamp; 2]);
    sample("trilinear(tex, uv, lod, 0.5)").with(clamped()).is_wrong("`wrong-wrap` (repeat)");
    let inside = "uv = [0.25, 0.75]\nlod = [0, 3]";
    sample("trilinear(tex, uv, lod, 0.5)").with(clamped()).within(inside).passes();
}

#[test]
fn a_domain_of_one_point_is_judged_and_one_past_the_chain_is_no_pass() {
    sample(HARDWARE).within("uv = [0.5, 0.5]").expect(|it| it.passed() && it.plot.is_none());
    sample(HARDWARE)
        .within("lod = [12, 14]")
        .error()
        .filter(|it| it.message.contains("no input"))
        .unwrap();
}

#[test]
fn alpha_is_judged() {
    let texels = Picture::from_fn(Size::new(8, 8), |at| [0, 0, 0, (at.x * 30) as u8]);
    let map = Map::new(Texture::new(texels, MipRule::Area(ColorSpace::Linear)), Filter::Trilinear);
    sample(HARDWARE).with(showing(map.clone())).passes();
    sample(&format!("vec4f({HARDWARE}.rgb, 1.0)"))
        .with(showing(map))
        .expect(|sweep| sweep.wrong > 0);
}

#[test]
fn a_plain_map_hides_no_exchange_of_axes_or_channels() {
    let checker = Pattern::Checker { cell: 8 };
    let checker = map(checker, Size::new(64, 64), ColorSpace::Linear, Filter::Trilinear);
    for call in ["textureSampleLevel(tex, samp, uv.yx, lod)", &format!("{HARDWARE}.grba")] {
        sample(call).with(showing(checker.clone())).expect(|sweep| sweep.wrong > 0);
    }
}

#[test]
fn an_opaque_map_hides_no_fault_in_alpha() {
    sample(&format!("vec4f({HARDWARE}.rgb, 1.0)")).is_wrong("In alpha, the value");
    sample(&format!("{HARDWARE} * vec4f({HARDWARE}.aaa, 1.0)")).is_wrong("In red, green and blue");
}

#[test]
fn every_lod_that_the_profile_allows_passes() {
    // Vulkan lets a lod be from half a level too fine to a whole one too coarse.
    let small =
        map(Pattern::Noise { seed: 3 }, Size::new(16, 16), ColorSpace::Linear, Filter::Trilinear);
    let biased = |bias: &str| {
        let call = format!("textureSampleBias(tex, samp, uv, {bias})");
        let mut setup = sample(&call).with(showing(small.clone()));
        setup.precision = lantern_scene::Precision::CONFORMANT;
        setup
    };
    for bias in ["-0.35", "0.5", "0.65"] {
        biased(bias).expect(Outcome::passed);
    }
    biased("-0.6").expect(|it| !it.faults.contains(&"wrong-filter"));
    biased("3.0").expect(|it| it.wrong > 0);
}

#[test]
fn a_sample_with_no_known_fault_gets_a_ratio_and_a_place() {
    sample(&format!("0.9 * {HARDWARE}"))
        .is_wrong("The value is 0.9 times the right one, across the domain.");
    sample(&format!("{HARDWARE} * vec4f(1, select(1.0, 0.5, lod >= 1.0 && lod <= 2.0), 1, 1)"))
        .is_wrong(
            "In green, the value is 0.5 times the right one, only where the lod is from 1 to 2.",
        );
}

#[test]
fn a_normal_with_no_known_fault_gets_an_angle_or_a_length_and_a_place() {
    let right = "bend(unpack_rgb(texel), tangent, bitangent, normal, scale)";
    Setup::new(Term::Normal, &format!("{right} * select(1.0, 2.0, scale < 0.0)"))
        .is_wrong("length is 2 times the right one, only where the scale is from -2 to -1.");
    // A quarter turn about the normal moves a vector by at most that much.
    normal("unpack_rgb(texel).yxz * vec3f(-1, 1, 1)").is_wrong("up to 90° from the right one");
}
