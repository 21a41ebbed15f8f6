//! What each term's `call` sees, and what it gives.

use lantern_gpu::Term;
use lantern_shaders::TERMS;

/// The type of an argument or a result.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub(crate) wgsl: &'static str,
    /// A `sampler2D` is both the texture and the sampler.
    pub(crate) glsl: Option<&'static str>,
    /// How many floats it holds.
    pub(crate) width: usize,
}

const SCALAR: Kind = Kind { wgsl: "f32", glsl: Some("float"), width: 1 };
const VEC2: Kind = Kind { wgsl: "vec2<f32>", glsl: Some("vec2"), width: 2 };
const VEC3: Kind = Kind { wgsl: "vec3<f32>", glsl: Some("vec3"), width: 3 };
const VEC4: Kind = Kind { wgsl: "vec4<f32>", glsl: Some("vec4"), width: 4 };
const TEXTURE: Kind = Kind { wgsl: "texture_2d<f32>", glsl: Some("sampler2D"), width: 0 };
const SAMPLER: Kind = Kind { wgsl: "sampler", glsl: None, width: 0 };

pub(crate) struct Signature {
    /// The names in scope, in the order in which `adaptor` passes them.
    pub(crate) scope: Vec<(&'static str, Kind)>,
    pub(crate) result: Kind,
    /// The term's function, which calls `own_call`.
    pub(crate) adaptor: &'static str,
}

impl Signature {
    pub(crate) fn of(term: Term) -> Self {
        let directions = ["n", "v", "l", "h"].map(|name| (name, VEC3));
        let cosines = ["n_dot_v", "n_dot_l", "n_dot_h", "v_dot_h", "l_dot_h"];
        let cosines = cosines.map(|name| (name, SCALAR));
        let surface = ["roughness", "alpha", "alpha2"].map(|name| (name, SCALAR));
        let shading = |more: &[_]| [&directions[..], &cosines, &surface, more].concat();
        let (scope, result) = match term {
            Term::Distribution | Term::Visibility => (shading(&[]), SCALAR),
            Term::Fresnel | Term::Specular => (shading(&[("f0", VEC3)]), VEC3),
            Term::Brdf => (shading(&[("base_color", VEC3), ("metallic", SCALAR)]), VEC3),
            Term::Normal => {
                let vectors = ["texel", "tangent", "bitangent", "normal"].map(|name| (name, VEC3));
                ([&vectors[..], &[("scale", SCALAR)]].concat(), VEC3)
            }
            Term::Sample => {
                (vec![("tex", TEXTURE), ("samp", SAMPLER), ("uv", VEC2), ("lod", SCALAR)], VEC4)
            }
        };
        Self { scope, result, adaptor: TERMS[term as usize].own }
    }
}
