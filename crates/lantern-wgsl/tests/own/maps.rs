//! The sweep of the `normal` and `sample` terms.

use lantern_core::{
    ColorSpace, Filter, Map, Material, MipRule, Pattern, Picture, Scene, Size, Slot, Texture, Wrap,
};
use lantern_gpu::Term;

use crate::support::{Subject, map, says};

const HARDWARE: &str = "textureSampleLevel(tex, samp, uv, lod)";

fn normal(local: &str) -> Subject {
    Subject::new(Term::Normal, &format!("bend({local}, tangent, bitangent, normal, scale)"))
}

fn sample(call: &str) -> Subject {
    Subject::new(Term::Sample, call)
}

fn showing(map: Map) -> impl FnOnce(&mut Scene) {
    |scene| scene.materials[0] = Material::default().with_map(Slot::BaseColor, map)
}

#[test]
fn a_normal_follows_the_cases_green() {
    let flipped = "unpack_rgb(texel) * vec3f(1, -1, 1)";
    normal("unpack_rgb(texel)").passes();
    normal(flipped).is_wrong("Green");
    normal(flipped).with(|scene| scene.conventions.normal_signs[1] *= -1).passes();
}

#[test]
fn wrong_normals_fail_with_their_cause() {
    let call = |call: &str| Subject::new(Term::Normal, call);
    normal("unpack_rgb(texel) * vec3f(-1, 1, 1)").is_wrong("Red");
    normal("texel").expect(|it| it.wrong > 0 && says(it, "without 2·t − 1"));
    let unscaled = "bend(unpack_rgb(texel), tangent, bitangent, normal, 1.0)";
    call(unscaled).is_wrong("`scale` is ignored");
    call(unscaled).within("scale = [1, 1]").passes();
    call("bend(unpack_rgb(texel), tangent, cross(normal, tangent), normal, scale)")
        .is_wrong("mirrored");
    let local = "(unpack_rgb(texel) * vec3f(scale, scale, 1))";
    call(&format!("mat3x3f(tangent, bitangent, normal) * {local}")).is_wrong("not normalised");
    call(&format!("normalize({local} * mat3x3f(tangent, bitangent, normal))"))
        .is_wrong("transposed");
}

#[test]
fn a_two_channel_normal_must_survive_outside_the_circle() {
    normal("unpack_rg(texel)").within("rebuilds_z = true").passes();
    normal("unpack_rg(texel)").expect(|it| it.passed() && it.rebuilds_z && it.warnings.len() == 1);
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
fn wrong_samplers_fail_with_their_cause() {
    sample("trilinear(tex, uv, lod, 0.0)").is_wrong("half a texel");
    sample("textureSampleLevel(tex, samp, uv, lod + 1.0)").is_wrong("too coarse");
    sample("textureSampleLevel(tex, samp, uv, 0.0)").is_wrong("level 0");
    sample("textureSampleLevel(tex, samp, uv, round(lod))").is_wrong("bilinear-mip");
    let clamped =
        || |scene: &mut Scene| scene.maps_mut().for_each(|map| map.wrap = [Wrap::Clamp; 2]);
    sample("trilinear(tex, uv, lod, 0.5)").with(clamped()).is_wrong("`repeat`");
    let inside = "uv = [0.25, 0.75]\nlod = [0, 3]";
    sample("trilinear(tex, uv, lod, 0.5)").with(clamped()).within(inside).passes();
}

#[test]
fn a_domain_of_one_point_is_judged_and_one_past_the_chain_is_no_pass() {
    sample(HARDWARE).within("uv = [0.5, 0.5]").expect(|it| it.passed() && it.plot.is_none());
    sample(HARDWARE).within("lod = [12, 14]").expect(|it| !it.passed() && says(it, "no input"));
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
