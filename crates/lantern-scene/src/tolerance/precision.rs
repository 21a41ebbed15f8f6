//! How far a correct GPU may stray, and the variations that follow from it.

use lantern_core::{
    Arithmetic, ColorSpace, Drift, Geometry, LodError, Map, Material, Pass, Q30, Scene, Slot,
    Subpixel, TexelError, Variation,
};
use lantern_sampling::{LodRule, SamplerModel};
use lantern_verdict::Profile;

use crate::slack::Slack;

/// What an adapter is held to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Precision {
    /// The profile that it follows from.
    pub profile: Profile,
    /// Fraction bits of a vertex's position, in pixels.
    pub subpixel_bits: u32,
    /// Of texture reads, floats and the target.
    pub sampler: SamplerModel,
    /// Whether GGX may take 1 − (n·h)² by subtraction, which cancels at the highlight.
    pub cancels: bool,
}

impl Precision {
    /// What real adapters do.
    pub const TYPICAL: Self = Self {
        profile: Profile::Typical,
        // D3D11_SUBPIXEL_FRACTIONAL_BIT_COUNT is 8, and Mesa reports 8.
        subpixel_bits: 8,
        sampler: SamplerModel::TYPICAL,
        cancels: false,
    };

    /// All that the specifications allow.
    pub const CONFORMANT: Self = Self {
        profile: Profile::Conformant,
        // Vulkan's least subPixelPrecisionBits.
        subpixel_bits: 4,
        sampler: SamplerModel::CONFORMANT,
        // WGSL leaves a shader free to use the textbook form.
        cancels: true,
    };

    /// That of a profile.
    pub fn of(profile: Profile) -> Self {
        match profile {
            Profile::Typical => Self::TYPICAL,
            Profile::Conformant => Self::CONFORMANT,
        }
    }

    /// For a picture whose vertices were not snapped as the scene's are.
    #[must_use]
    pub fn with_own_vertices(self) -> Self {
        Self { subpixel_bits: Self::CONFORMANT.subpixel_bits, ..self }
    }

    /// For reads at coordinates that are given, and not interpolated.
    #[must_use]
    pub fn with_exact_positions(self) -> Self {
        Self { subpixel_bits: Q30::FRAC_NBITS, ..self }
    }

    /// Of a float after a few operations, relative to its size.
    pub(super) fn float_error(&self) -> Q30 {
        error(self.sampler.float_bits)
    }

    /// How far the point that a pixel shades may lie from its centre, in pixels.
    pub(super) fn reach(&self, scene: &Scene) -> Q30 {
        let size = scene.size;
        let outside = |at: Subpixel, side: u32| at < 0 || at > side;
        match &scene.geometry {
            Geometry::Screen(_) | Geometry::Sphere => {
                self.float_error() * i64::from(size.width.max(size.height))
            }
            // An adapter that clips a triangle snaps the new vertices, SwiftShader to 4 bits.
            Geometry::Mesh(mesh, _)
                if mesh.vertices.iter().any(|vertex| {
                    outside(vertex.position[0], size.width)
                        || outside(vertex.position[1], size.height)
                }) =>
            {
                error(Self::CONFORMANT.subpixel_bits)
            }
            Geometry::Mesh(..) | Geometry::Model(_) => error(self.subpixel_bits),
        }
    }

    /// Each independent source of error in `scene`, likeliest first.
    pub(super) fn sources(&self, scene: &Scene, reach: Q30) -> Vec<Source> {
        let mut sources = self.texel_sources(scene, self.sampler.filter_rounding);
        if scene.maps().next().is_some() {
            let mut sampling = self.sampling_source(scene, reach);
            // Samples spread over larger errors could miss what those of the smaller ones find.
            if self.subpixel_bits < Self::TYPICAL.subpixel_bits
                || self.sampler != Self::TYPICAL.sampler
            {
                let typical = Self::TYPICAL.sampling_source(scene, Self::TYPICAL.reach(scene));
                sampling.between.extend([typical.extremes, typical.between].concat());
            }
            sources.push(sampling);
        }
        let shifted =
            |[x, y]: [Q30; 2]| Variation { shift: [x * reach, y * reach], ..Variation::NONE };
        sources.push(Source::new(Cause::Position, CORNERS.map(shifted)));
        if scene.pass.is_lit() {
            let cancellation = if self.cancels { Self::TYPICAL.float_error() } else { Q30::ZERO };
            let tilted = |sign: Q30| Variation {
                tilt: sign,
                cancellation: sign * cancellation,
                ..Variation::NONE
            };
            sources.push(Source::new(Cause::Highlight, SIGNS.map(tilted)));
        }
        sources
    }

    /// The errors in texels that can stay in a picture's mean. A filter's roundings mostly cancel
    /// there, so they are carried out instead of bounded.
    pub(super) fn texel_biases(&self, scene: &Scene) -> Vec<Source> {
        let most = Q30::from_num(self.sampler.filter_rounding);
        let rounding = |rounds_up_from: Q30| Variation {
            texel: TexelError { rounds_up_from, ..Variation::NONE.texel },
            ..Variation::NONE
        };
        let thresholds = [(Q30::ONE - most).max(Q30::DELTA), (most + Q30::DELTA).min(Q30::ONE)];
        let mut sources = self.texel_sources(scene, 0.0);
        if !sources.is_empty() {
            sources.push(Source::new(Cause::Texel, thresholds.map(rounding)));
        }
        sources
    }

    /// A part of every drawn pixel's range that is known without shading it again. A render pass that
    /// shows codes as they are filtered passes the filter's error on to all its pixels alike.
    pub(crate) fn slack(&self, scene: &Scene) -> Slack {
        if scene.pass != Pass::Filter || scene.arithmetic != Arithmetic::Precise {
            return Slack::ROUNDING;
        }
        let error = self.texel_error(self.sampler.filter_rounding);
        let levels = |material: &Material| match material.map(Slot::BaseColor) {
            Some(map) if map.color_space == ColorSpace::Linear => error.of_filter(map).0.to_num(),
            _ => 0,
        };
        Slack::ROUNDING.widened(scene.materials.iter().map(levels).min().unwrap_or(0))
    }

    /// `rounding` is in codes, for each interpolation.
    fn texel_error(&self, rounding: f64) -> TexelError {
        TexelError {
            interpolation: Q30::from_num(rounding),
            arithmetic: error(self.sampler.filter_bits) * 255,
            decoding: Q30::from_num(self.sampler.srgb_decoding),
            ..Variation::NONE.texel
        }
    }

    fn texel_sources(&self, scene: &Scene, rounding: f64) -> Vec<Source> {
        let has_map = |slot| scene.materials.iter().any(|material| material.map(slot).is_some());
        // Channels that never meet in one output channel can err together.
        let groups = |slot| -> &[&[usize]] {
            match slot {
                Slot::Normal => &[&[0], &[1], &[2]],
                Slot::MetallicRoughness => &[&[1], &[2]],
                Slot::BaseColor | Slot::Occlusion | Slot::Emissive => &[&[0, 1, 2, 3]],
            }
        };
        let source = |slot: Slot, channels: &[usize]| {
            let erring = |sign: Q30| {
                let mut texel = self.texel_error(rounding);
                for &channel in channels {
                    texel.direction[slot as usize][channel] = sign;
                }
                Variation { texel, ..Variation::NONE }
            };
            Source::new(Cause::Texel, SIGNS.map(erring))
        };
        let slots = Slot::ALL.into_iter().filter(|&slot| has_map(slot));
        slots
            .flat_map(|slot| groups(slot).iter().map(move |channels| source(slot, channels)))
            .collect()
    }

    /// A tie between texels and one between levels can fall together, so these vary jointly.
    fn sampling_source(&self, scene: &Scene, reach: Q30) -> Source {
        let (sampler, lod_error) = (&self.sampler, self.sampler.lod.error(2));
        let varied = |direction: [Q30; 2], lod: Q30, stop_at_kinks| Variation {
            drift: Drift {
                direction,
                texels: error(sampler.weight_bits),
                absolute: error(sampler.coordinate_bits),
                relative: self.float_error(),
                pixels: reach,
            },
            lod: LodError {
                direction: lod,
                rounding: error(sampler.weight_bits),
                footprint: Q30::from_num(if lod > 0 { lod_error.high } else { -lod_error.low }),
                major_axis: matches!(sampler.lod, LodRule::SideToMajorAxis { .. }),
                pixels: reach,
                steepening: Q30::from_num(sampler.blend_slope - 1.0),
                levels_passed: 0,
            },
            stop_at_kinks,
            ..Variation::NONE
        };
        let reads_lod = scene
            .maps()
            .any(|map| map.filter.uses_mips() || map.magnify_bilinear != map.filter.is_bilinear());
        let lods: &[Q30] =
            if reads_lod { &[Q30::NEG_ONE, Q30::ONE, Q30::ZERO] } else { &[Q30::ZERO] };
        let mut variations = Vec::new();
        for stop_at_kinks in [false, true] {
            for direction in [[Q30::ZERO; 2]].into_iter().chain(CORNERS) {
                let lods = lods.iter().filter(|&&lod| lod != 0 || direction != [0; 2]);
                variations.extend(lods.map(|&lod| varied(direction, lod, stop_at_kinks)));
            }
        }
        // On a sliver the lod may be several levels off, and any level on the way may be read.
        let last_level = scene.geometry.mesh().and(scene.maps().map(Map::last_level).max());
        for levels_passed in 1..=last_level.unwrap_or(0) as i32 {
            variations.extend(SIGNS.map(|sign| {
                let mut variation = varied([Q30::ZERO; 2], sign, true);
                variation.lod.levels_passed = levels_passed;
                variation
            }));
        }
        let between = (1..=BETWEEN).map(|index| {
            let [u, v, lod] = scattered(index);
            varied([u, v], lod, false)
        });
        Source { between: between.collect(), ..Source::new(Cause::Sampling, variations) }
    }
}

/// One thing that a GPU may do differently.
pub(super) struct Source {
    pub(super) cause: Cause,
    /// The furthest that it may take it.
    pub(super) extremes: Vec<Variation>,
    /// Lesser errors. Where the extremes give very different colours, these can give yet others.
    pub(super) between: Vec<Variation>,
}

impl Source {
    fn new(cause: Cause, extremes: impl Into<Vec<Variation>>) -> Self {
        Self { cause, extremes: extremes.into(), between: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    Texel,
    Sampling,
    Position,
    /// A sharp highlight can lie between the extremes of every other source, so it is sought last.
    Highlight,
}

/// The error that `bits` of precision allow.
pub(super) fn error(bits: u32) -> Q30 {
    Q30::ONE >> bits
}

/// Points that fill the cube from −1 to 1 evenly: steps of 1/g, 1/g² and 1/g³, where g⁴ = g + 1.
fn scattered(index: i64) -> [Q30; 3] {
    const STEPS: [Q30; 3] = [Q30::lit("0.8191725"), Q30::lit("0.6710436"), Q30::lit("0.5497005")];
    STEPS.map(|step| 2 * (step * index).frac() - Q30::ONE)
}

/// How many samples are tried between the extremes.
const BETWEEN: i64 = 96;

const SIGNS: [Q30; 2] = [Q30::NEG_ONE, Q30::ONE];
const CORNERS: [[Q30; 2]; 4] =
    [[Q30::NEG_ONE; 2], [Q30::ONE; 2], [Q30::NEG_ONE, Q30::ONE], [Q30::ONE, Q30::NEG_ONE]];
