//! The lod rule, the mip blend and the weights, from textures whose texels spell them out.

use lantern_gpu::Device;
use lantern_sampling::{Dimension, Filter, Format, Interval, Sampler, Texture, Wrap};
use lantern_verdict::{Error, Profile};

use super::{Measurement, Readings, function, shares};

/// The four numbers of an input are the two sides of a footprint.
const BY_GRADIENTS: &str = "textureSampleGrad(tex, samp, vec2f(0.5), input.xy, input.zw).r";
/// They are u, v and the lod.
const BY_LEVEL: &str = "textureSampleLevel(tex, samp, input.xy, input.z).r";

const SAMPLER: Sampler = Sampler::new(Filter::Linear, Wrap::Clamp);
const SIDE: u32 = 16;

pub(super) fn measure(device: &mut Device) -> Result<Vec<Measurement>, Error> {
    // Each texel holds the number of its mip level.
    let levels = texture(Format::Rgba16Float, [SIDE, SIDE, 1], 4, |_, level| level);
    let ramp = texture(Format::Rgba8Unorm, [2, 1, 1], 1, |[x, ..], _| x);
    // Footprints from one texel to two, at many angles, with this angle between their sides.
    let footprints = |between: f32| {
        shares().map(move |share| {
            let side =
                |turn: f32| [turn.cos(), turn.sin()].map(|part| part * share.exp2() / SIDE as f32);
            let ([xu, xv], [yu, yv]) = (side(200.0 * share), side(200.0 * share + between));
            [xu, xv, yu, yv]
        })
    };
    let square = read(device, &levels, BY_GRADIENTS, footprints(std::f32::consts::FRAC_PI_2))?;
    let sheared = read(device, &levels, BY_GRADIENTS, footprints(0.1))?;
    let blend = read(device, &levels, BY_LEVEL, shares().map(|share| [0.5, 0.5, share, 0.0]))?;
    let weights =
        read(device, &ramp, BY_LEVEL, shares().map(|share| [0.25 + share / 2.0, 0.5, 0.0, 0.0]))?;
    let span = |Interval { low, high }| format!("{low:+.3} to {high:+.3}");
    Ok(vec![
        square.errors("lod error, square footprint", |_| 1.0, span),
        sheared.errors("lod error, sheared footprint", |_| 1.0, span),
        blend.errors("mip blend error, given lod", |_| 1.0, span),
        weights.shown(
            "weight bits",
            bits(&weights.actual),
            Profile::NAMED.map(|(_, it)| format!("{} or more", it.sampler().weight_bits)),
        ),
    ])
}

/// How many bits tell the steps of a ramp apart.
fn bits(ramp: &[f64]) -> String {
    let steps = ramp.array_windows().filter(|[before, after]| before != after).count();
    let more = if steps + 1 == ramp.len() { " or more" } else { "" };
    format!("{:.0}{more}", (steps as f64).log2())
}

fn texture(
    format: Format,
    size: [u32; 3],
    levels: u32,
    texel: fn([u32; 3], u32) -> u32,
) -> Texture {
    let texel = |at, level| [texel(at, level).into(); 4];
    Texture::from_fn(Dimension::D2, format, size, levels, texel)
}

fn read(
    device: &mut Device,
    texture: &Texture,
    call: &str,
    inputs: impl Iterator<Item = [f32; 4]> + Clone,
) -> Result<Readings, Error> {
    let launch = function("tex: texture_2d<f32>, samp: sampler, input: vec4f", call, inputs)?;
    Readings::of(&launch.with_map(&texture.clone().into(), SAMPLER), device)
}
