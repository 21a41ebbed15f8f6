//! Each texture builtin gets its operands to the sampler.

use lantern_interp::{Bounded, Class, HazardKind, Resource};
use lantern_sampling::{Compare, Dimension, Filter, Format, Sampler, Texture, Wrap};

use crate::support::Case;

/// A texel's red is x + 10 y + 100 z + 1000 level.
fn numbered(dimension: Dimension, format: Format, size: [u32; 3], levels: u32) -> Texture {
    Texture::from_fn(dimension, format, size, levels, |[x, y, z], level| {
        [f64::from(x + 10 * y + 100 * z + 1000 * level), 0.0, 0.0, 1.0]
    })
}

fn read(ty: &str, texture: Texture, expression: &str) -> Case {
    let source = format!(
        "@group(0) @binding(0) var t: {ty};
        @group(0) @binding(1) var s: sampler;
        @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{
            return vec4f({expression}); // <- here
        }}"
    );
    let sampler = Resource::Sampler(Sampler::new(Filter::Linear, Wrap::Clamp));
    Case::new(&source).draw(2, Format::Rgba32Float).texture("t", texture).bind("s", sampler)
}

#[test]
fn every_kind_of_read_finds_its_texel() {
    let flat = || numbered(Dimension::D2, Format::R16Float, [4, 4, 1], 2);
    let layered = |dimension, depth| numbered(dimension, Format::R16Float, [2, 2, depth], 1);
    for (ty, texture, expression, expected) in [
        ("2d", flat(), "textureLoad(t, vec2(1, 1), 1).r", [1011.0; 4]),
        ("2d", flat(), "textureSample(t, s, p.xy / 2.0).r", [1000.0; 4]),
        ("2d", flat(), "textureSampleBias(t, s, p.xy / 2.0, -1.0).r", [5.5; 4]),
        ("2d", flat(), "textureSampleLevel(t, s, p.xy / 4.0, 0.0, vec2(2, 1)).r", [12.0; 4]),
        (
            "2d",
            flat(),
            "textureSampleGrad(t, s, vec2(0.75), vec2(0.5, 0.0), vec2(0.0, 0.5)).r",
            [1011.0; 4],
        ),
        ("2d", flat(), "textureGather(0, t, s, vec2(0.5))", [21.0, 22.0, 12.0, 11.0]),
        (
            "2d",
            flat(),
            "vec4(textureDimensions(t, 1), textureNumLevels(t), 0)",
            [2.0, 2.0, 2.0, 0.0],
        ),
        ("2d_array", layered(Dimension::D2, 3), "textureSample(t, s, vec2(0.25), 2).r", [200.0; 4]),
        ("2d_array", layered(Dimension::D2, 3), "vec4(textureNumLayers(t))", [3.0; 4]),
        (
            "3d",
            layered(Dimension::D3, 2),
            "textureSample(t, s, vec3(0.25, 0.25, 0.5)).r",
            [50.0; 4],
        ),
        (
            "cube",
            layered(Dimension::Cube, 6),
            "textureSample(t, s, vec3(0.0, -1.0, 0.0)).r",
            [305.5; 4],
        ),
    ] {
        let bounds = read(&format!("texture_{ty}<f32>"), texture, expression).bounds();
        assert_eq!(bounds.values.outputs[0].values.to_vec()[..4], expected, "{expression}");
        assert_ne!(bounds.ranges[0].bound(0).class, Class::Undefined, "{expression}");
    }
}

#[test]
fn a_depth_is_compared_with_the_reference() {
    let source = "
        @group(0) @binding(0) var t: texture_depth_2d;
        @group(0) @binding(1) var s: sampler_comparison;
        fn f(depth: f32) -> f32 { return textureSampleCompareLevel(t, s, vec2(0.5), depth); }";
    let texture =
        Texture::from_fn(Dimension::D2, Format::Depth32Float, [2, 2, 1], 1, |_, _| [0.5; 4]);
    let sampler = Resource::Sampler(Sampler { compare: Some(Compare::Less), ..Sampler::default() });
    let case =
        Case::new(source).calls(&[&[0.25], &[0.75]]).texture("t", texture).bind("s", sampler);
    assert_eq!(case.assert_clean().values.outputs[0].values, [1.0, 0.0]);
}

#[test]
fn a_texel_or_a_level_that_does_not_exist_is_a_hazard() {
    for (expression, count) in
        [("textureLoad(t, vec2i(p.xy) - 1, 0)", 3), ("textureLoad(t, vec2(0), i32(p.x))", 2)]
    {
        let texture = numbered(Dimension::D2, Format::R16Float, [4, 4, 1], 1);
        let hazard = read("texture_2d<f32>", texture, expression).hazard();
        assert_eq!((hazard.kind, hazard.count), (HazardKind::OutOfBounds, count));
    }
}

#[test]
fn a_storage_texture_keeps_what_its_format_can() {
    let source = "
        @group(0) @binding(0) var t: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) x: u32) {
            textureStore(t, vec2(x, 1), vec4(0.3 * f32(x), -1.0, 2.0, 1.0));
        }";
    let blank = Texture::from_fn(Dimension::D2, Format::Rgba8Unorm, [3, 2, 1], 1, |_, _| [0.0; 4]);
    let bounds = Case::new(source).texture("t", blank).assert_clean();
    assert_eq!(
        bounds.values.outputs[0].values.to_vec()[20..],
        [f64::from(153f32 / 255.0), 0.0, 1.0, 1.0]
    );
    assert_eq!(bounds.ranges[0].bound(0).class, Class::Untouched);
}
