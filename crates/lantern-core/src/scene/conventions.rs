//! The choices that renderers make without saying so. A fault is an edit of these.

use crate::{MIN_ROUGHNESS, Q30};

/// How texels become normals, roughness becomes α, and so on. The default follows glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conventions {
    /// How a triangle's attributes are blended.
    pub interpolation: Interpolation,
    /// What a bilinear filter subtracts from u·n: ½.
    pub texel_centre: Q30,
    /// Added to the lod before it is clamped to the chain.
    pub lod_bias: Q30,
    /// Whether a negative texel index rounds toward zero instead of down.
    pub truncate_indices: bool,
    /// Whether the weights then go negative too. No sampler can, so only the reference heeds it.
    pub truncate_weights: bool,
    /// When sRGB texels are decoded.
    pub srgb_decode: SrgbDecode,
    /// A normal map's texel t stands for t · gain + bias: 2 and −1.
    pub normal_gain: Q30,
    /// See `normal_gain`.
    pub normal_bias: Q30,
    /// The signs of a normal map's red and green. Green is −1 for maps whose green points down.
    pub normal_signs: [Q30; 2],
    /// Whether a normal map's z comes from its x and y, as in a two-channel format, and not from blue.
    pub rebuild_z: bool,
    /// Whether a mapped normal is brought back to unit length.
    pub renormalise: bool,
    /// Whether GGX takes its sine from 1 − (n·h)², which is not |n × h|² unless n has unit length.
    /// Only the reference heeds it.
    pub sine_from_cosine: bool,
    /// Whether the tangent frame's rows are taken for its columns.
    pub transpose_frame: bool,
    /// Whether a model's bitangent is multiplied by its tangent's w.
    pub use_tangent_sign: bool,
    /// The channel of a metallic-roughness map that holds roughness: 1, green.
    pub roughness_channel: usize,
    /// The channel that holds metallic: 2, blue.
    pub metallic_channel: usize,
    /// What roughness is clamped to: 0.045, unless an engine declares more.
    pub least_roughness: Q30,
    /// Whether α is roughness squared, or roughness itself.
    pub square_roughness: bool,
    /// Whether the distribution takes the other of those two. Only the reference heeds it.
    pub distribution_disagrees: bool,
    /// What the diffuse term is divided by: π.
    pub diffuse_divisor: Q30,
    /// What the distribution is divided by: π.
    pub distribution_divisor: Q30,
    /// The masking and shadowing term.
    pub visibility: Visibility,
    /// How much of Schlick's (1 − v·h)⁵ the Fresnel term takes: all of it.
    pub fresnel_weight: Q30,
    /// A dielectric's reflectance seen head-on: 0.04.
    pub dielectric_f0: Q30,
}

impl Default for Conventions {
    fn default() -> Self {
        Self {
            interpolation: Interpolation::Perspective,
            texel_centre: Q30::lit("0.5"),
            lod_bias: Q30::ZERO,
            truncate_indices: false,
            truncate_weights: false,
            srgb_decode: SrgbDecode::BeforeFiltering,
            normal_gain: Q30::lit("2"),
            normal_bias: Q30::NEG_ONE,
            normal_signs: [Q30::ONE; 2],
            rebuild_z: false,
            renormalise: true,
            sine_from_cosine: false,
            transpose_frame: false,
            use_tangent_sign: true,
            roughness_channel: 1,
            metallic_channel: 2,
            least_roughness: MIN_ROUGHNESS,
            square_roughness: true,
            distribution_disagrees: false,
            diffuse_divisor: Q30::PI,
            distribution_divisor: Q30::PI,
            visibility: Visibility::HeightCorrelated,
            fresnel_weight: Q30::ONE,
            dielectric_f0: Q30::lit("0.04"),
        }
    }
}

/// How a triangle's attributes are blended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// Blends a/w and 1/w, then divides.
    Perspective,
    /// Blends in screen space.
    Affine,
}

/// When sRGB texels become linear light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SrgbDecode {
    /// Each texel, as an sRGB texture format does.
    BeforeFiltering,
    /// The filtered code, as a shader does with a plain format.
    AfterFiltering,
}

/// The masking and shadowing term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    /// Smith's, with the heights of both directions correlated (Heitz 2014).
    HeightCorrelated,
    /// Smith's, one factor for each direction (Walter et al. 2007).
    Separable,
    /// Schlick's approximation with k = α/2 (Karis 2013).
    Schlick,
    /// Schlick's approximation with k = (roughness + 1)²/8 (Karis 2013, for punctual lights).
    SchlickRemapped,
    /// G = 1.
    Unmasked,
}
