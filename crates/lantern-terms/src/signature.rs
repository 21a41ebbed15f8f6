//! What each term's `call` sees, and what it gives.

use lantern_gpu::Term;
use lantern_shaders::TERMS;

/// The type of an argument or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Scalar,
    Vec2,
    Vec3,
    Vec4,
    Texture,
    Sampler,
}

impl Kind {
    pub(crate) fn wgsl(self) -> &'static str {
        match self {
            Self::Scalar => "f32",
            Self::Vec2 => "vec2<f32>",
            Self::Vec3 => "vec3<f32>",
            Self::Vec4 => "vec4<f32>",
            Self::Texture => "texture_2d<f32>",
            Self::Sampler => "sampler",
        }
    }

    /// A `sampler2D` is both the texture and the sampler.
    pub(crate) fn glsl(self) -> Option<&'static str> {
        match self {
            Self::Scalar => Some("float"),
            Self::Vec2 => Some("vec2"),
            Self::Vec3 => Some("vec3"),
            Self::Vec4 => Some("vec4"),
            Self::Texture => Some("sampler2D"),
            Self::Sampler => None,
        }
    }

    /// How many floats it holds.
    pub(crate) fn width(self) -> usize {
        match self {
            Self::Texture | Self::Sampler => 0,
            Self::Scalar => 1,
            Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Vec4 => 4,
        }
    }
}

pub(crate) struct Signature {
    /// The names in scope, in the order in which `adaptor` passes them.
    pub(crate) scope: Vec<(&'static str, Kind)>,
    pub(crate) result: Kind,
    /// The term's function, which calls `own_call`.
    pub(crate) adaptor: &'static str,
}

impl Signature {
    pub(crate) fn of(term: Term) -> Self {
        use Kind::{Sampler, Scalar, Texture, Vec2, Vec3, Vec4};
        let directions = ["n", "v", "l", "h"].map(|name| (name, Vec3));
        let cosines = ["n_dot_v", "n_dot_l", "n_dot_h", "v_dot_h", "l_dot_h"];
        let cosines = cosines.map(|name| (name, Scalar));
        let surface = ["roughness", "alpha", "alpha2"].map(|name| (name, Scalar));
        let shading = |more: &[_]| [&directions[..], &cosines, &surface, more].concat();
        let (scope, result) = match term {
            Term::Distribution | Term::Visibility => (shading(&[]), Scalar),
            Term::Fresnel | Term::Specular => (shading(&[("f0", Vec3)]), Vec3),
            Term::Brdf => (shading(&[("base_color", Vec3), ("metallic", Scalar)]), Vec3),
            Term::Normal => {
                let vectors = ["texel", "tangent", "bitangent", "normal"].map(|name| (name, Vec3));
                ([&vectors[..], &[("scale", Scalar)]].concat(), Vec3)
            }
            Term::Sample => {
                let scope = [("tex", Texture), ("samp", Sampler), ("uv", Vec2), ("lod", Scalar)];
                (scope.into(), Vec4)
            }
        };
        Self { scope, result, adaptor: TERMS[term as usize].own }
    }
}
