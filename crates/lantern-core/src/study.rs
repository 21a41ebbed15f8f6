//! Single values from the passes' own formulas, in classic arithmetic, for the studies.

use crate::lanes::{Classic, Fx, Machine, Vec3};
use crate::shade::{brdf, normal_map};
use crate::{Conventions, Q16, Triple, VectorLevel};

/// Evaluates `$body` with `$machine` bound to the classic arithmetic.
macro_rules! in_classic {
    ($machine:ident => $body:expr) => {
        fearless_simd::dispatch!(VectorLevel::best().0, simd => {
            let $machine = Classic::new(simd);
            $body
        })
    };
}

/// GGX's D for α² = `alpha2`.
pub fn distribution(alpha2: Q16, n_dot_h: Q16) -> Q16 {
    in_classic!(machine => {
        let (alpha2, n_dot_h) = (Fx::new(machine, alpha2), Fx::new(machine, n_dot_h));
        scalar(brdf::textbook_distribution(&Conventions::default(), alpha2, n_dot_h))
    })
}

/// A dielectric's highlight, term by term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Highlight {
    /// D.
    pub distribution: Q16,
    /// G1(n·l).
    pub masking: Q16,
    /// F(0.04).
    pub fresnel: Q16,
    /// S(0.04), with the separable visibility term.
    pub specular: Q16,
}

impl Highlight {
    /// On a surface that faces +Z. `light` and `view` have unit length.
    pub fn new(alpha2: Q16, light: Triple, view: Triple) -> Self {
        let conventions = Conventions::default();
        in_classic!(machine => {
            let alpha2 = Fx::new(machine, alpha2);
            let (light, view) = (Vec3::splat(machine, light), Vec3::splat(machine, view));
            // The cosines come from the sum itself, which spares them the rounding of a unit h.
            let sum = light + view;
            let (n_dot_h, v_dot_h) = (sum.z / sum.length(), view.dot(sum) / sum.length());

            let distribution = brdf::textbook_distribution(&conventions, alpha2, n_dot_h);
            let masking = |cosine| brdf::masking(cosine, brdf::smith_root(alpha2, cosine));
            let visibility = brdf::over_cosines(masking(view.z) * masking(light.z), light.z, view.z);
            let f0 = Fx::new(machine, conventions.dielectric_f0);
            let fresnel = brdf::fresnel(f0, brdf::schlick_weight(v_dot_h));
            Self {
                distribution: scalar(distribution),
                masking: scalar(masking(light.z)),
                fresnel: scalar(fresnel),
                specular: scalar(brdf::specular(distribution, visibility, fresnel)),
            }
        })
    }
}

/// What becomes of one texel of a normal map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DecodedNormal {
    /// The length of 2 · code / 255 − 1.
    pub length: Q16,
    /// That vector, normalised.
    pub unit: Triple,
    /// The length of `unit`.
    pub unit_length: Q16,
}

impl DecodedNormal {
    /// From red, green and blue.
    pub fn new(codes: [u8; 3]) -> Self {
        in_classic!(machine => {
            let codes = Vec3::splat(machine, codes.map(i32::from));
            let decoded = normal_map::decode(&Conventions::default(), codes);
            let unit = decoded.normalised();
            Self {
                length: scalar(decoded.length()),
                unit: unit.channels().map(scalar),
                unit_length: scalar(unit.length()),
            }
        })
    }
}

fn scalar<M: Machine>(value: Fx<M>) -> Q16 {
    value.lane(0).to_num()
}
