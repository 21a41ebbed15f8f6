//! The terms of glTF's metallic-roughness BRDF.

use crate::lanes::{Fx, Machine, Vec3};
use crate::{Conventions, Q30, Visibility};

/// Below this, α² would vanish in 16-bit floats (Lagarde and de Rousiers 2014).
pub const MIN_ROUGHNESS: Q30 = Q30::lit("0.045");

/// Keeps the visibility term finite at a silhouette.
pub const MIN_N_DOT_V: Q30 = Q30::lit("0.0001");

/// What does not change from light to light.
#[derive(Clone, Copy)]
pub(crate) struct Surface<M: Machine> {
    pub(crate) base_color: Vec3<M>,
    pub(crate) metallic: Fx<M>,
    pub(crate) roughness: Fx<M>,
    pub(crate) alpha: Fx<M>,
    pub(crate) n_dot_v: Fx<M>,
    /// [`smith_root`] of n·v.
    view_root: Fx<M>,
}

impl<M: Machine> Surface<M> {
    #[inline(always)]
    pub(crate) fn new(
        conventions: &Conventions,
        base_color: Vec3<M>,
        metallic: Fx<M>,
        roughness: Fx<M>,
        n_dot_v: Fx<M>,
    ) -> Self {
        let (roughness, n_dot_v) =
            (roughness.clamp(conventions.least_roughness, 1), n_dot_v.max(MIN_N_DOT_V));
        let alpha = if conventions.square_roughness { roughness.squared() } else { roughness };
        let view_root = smith_root(alpha.squared(), n_dot_v);
        Self { base_color, metallic, roughness, alpha, n_dot_v, view_root }
    }

    #[inline(always)]
    pub(super) fn blank(zero: Fx<M>) -> Self {
        let base_color = Vec3::grey(zero);
        Self {
            base_color,
            metallic: zero,
            roughness: zero,
            alpha: zero,
            n_dot_v: zero,
            view_root: zero,
        }
    }
}

/// What depends on the light and the view alone.
#[derive(Clone, Copy)]
pub(crate) struct Incidence<M: Machine> {
    pub(crate) light: Vec3<M>,
    pub(crate) halfway: Vec3<M>,
    pub(crate) v_dot_h: Fx<M>,
    /// [`schlick_weight`] of v·h.
    grazing: Fx<M>,
}

impl<M: Machine> Incidence<M> {
    #[inline(always)]
    pub(crate) fn new(conventions: &Conventions, light: Vec3<M>, view: Vec3<M>) -> Self {
        let halfway = (light + view).normalised();
        let v_dot_h = view.dot(halfway);
        Self {
            light,
            halfway,
            v_dot_h,
            grazing: schlick_weight(v_dot_h) * conventions.fresnel_weight,
        }
    }
}

/// Every term of the BRDF for one light.
pub(crate) struct Reflection<M: Machine> {
    pub(crate) n_dot_l: Fx<M>,
    pub(crate) n_dot_h: Fx<M>,
    pub(crate) distribution: Fx<M>,
    pub(crate) visibility: Ratio<M>,
    /// F(f0) of a dielectric.
    pub(crate) dielectric_fresnel: Fx<M>,
    /// F(base colour).
    pub(crate) metal_fresnel: Vec3<M>,
    /// S(base colour).
    pub(crate) metal_specular: Vec3<M>,
    /// Without the factor n·l.
    pub(crate) brdf: Vec3<M>,
}

/// V as G over 4·(n·l)·(n·v), since classic divides last. Precise needs no divisor.
#[derive(Clone, Copy)]
pub(crate) struct Ratio<M: Machine> {
    pub(crate) numerator: Fx<M>,
    pub(crate) divisor: Fx<M>,
}

/// The whole BRDF. A variation may add `doubt` to the sine between n and h, and to its square.
#[inline(always)]
pub(crate) fn reflect<M: Machine>(
    conventions: &Conventions,
    surface: &Surface<M>,
    normal: Vec3<M>,
    incidence: &Incidence<M>,
    doubt: Option<(Fx<M>, Q30)>,
) -> Reflection<M> {
    let Surface { base_color, metallic, roughness, mut alpha, .. } = *surface;
    if conventions.distribution_disagrees {
        alpha = if conventions.square_roughness { roughness } else { roughness.squared() };
    }
    let (mut facing, n_dot_h) = (normal.dot(incidence.light), normal.dot(incidence.halfway));
    if let Some((tilt, _)) = doubt {
        // Errors that each leave a pixel in the dark may together take it across the terminator.
        facing = (facing - tilt).only(facing.below(tilt.abs()), facing);
    }
    let n_dot_l = facing.max(0);
    let distribution = if M::CLASSIC {
        textbook_distribution(conventions, alpha.squared(), n_dot_h)
    } else {
        let sine = normal.cross(incidence.halfway);
        let mut sine_squared = match doubt {
            Some((tilt, cancellation)) => (sine.length() + tilt).max(0).squared() + cancellation,
            None => sine.dot(sine),
        };
        if conventions.sine_from_cosine {
            sine_squared = sine_squared + normal.dot(normal).complement();
        }
        stable_distribution(conventions, alpha, n_dot_h, sine_squared)
    };
    let visibility = visibility(conventions.visibility, surface, n_dot_l);

    let grazing = incidence.grazing;
    let dielectric_fresnel = fresnel(Fx::new(alpha.machine(), conventions.dielectric_f0), grazing);
    let metal_fresnel = Vec3::new(
        fresnel(base_color.x, grazing),
        fresnel(base_color.y, grazing),
        fresnel(base_color.z, grazing),
    );
    let metal_specular = Vec3::new(
        specular(distribution, visibility, metal_fresnel.x),
        specular(distribution, visibility, metal_fresnel.y),
        specular(distribution, visibility, metal_fresnel.z),
    );
    let diffuse = base_color * dielectric_fresnel.complement() / conventions.diffuse_divisor;
    let dielectric = diffuse + specular(distribution, visibility, dielectric_fresnel);
    let brdf = dielectric * metallic.complement() + metal_specular * metallic;
    Reflection {
        n_dot_l,
        n_dot_h,
        distribution,
        visibility,
        dielectric_fresnel,
        metal_fresnel,
        metal_specular,
        brdf,
    }
}

/// GGX (Walter et al. 2007). It divides by t twice because t² underflows in Q16.16.
#[inline(always)]
pub(crate) fn textbook_distribution<M: Machine>(
    conventions: &Conventions,
    alpha2: Fx<M>,
    n_dot_h: Fx<M>,
) -> Fx<M> {
    let t = n_dot_h.squared() * (alpha2 - 1) + 1;
    (alpha2 / t) / (t * conventions.distribution_divisor)
}

/// GGX with 1 − (n·h)² taken from |n × h|², which does not cancel at the peak.
#[inline(always)]
fn stable_distribution<M: Machine>(
    conventions: &Conventions,
    alpha: Fx<M>,
    n_dot_h: Fx<M>,
    sine_squared: Fx<M>,
) -> Fx<M> {
    let ratio = alpha / (sine_squared + (alpha * n_dot_h).squared());
    ratio * (ratio / conventions.distribution_divisor)
}

/// R(c) = √(α² + (1 − α²)·c²), from which both of Smith's terms for GGX are built.
#[inline(always)]
pub(crate) fn smith_root<M: Machine>(alpha2: Fx<M>, cosine: Fx<M>) -> Fx<M> {
    (alpha2 + alpha2.complement() * cosine.squared()).sqrt()
}

/// G1(c) = 2c / (c + R(c)).
#[inline(always)]
pub(crate) fn masking<M: Machine>(cosine: Fx<M>, root: Fx<M>) -> Fx<M> {
    (cosine + cosine) / (cosine + root)
}

/// Classic's G / (4·(n·l)·(n·v)).
#[inline(always)]
pub(crate) fn over_cosines<M: Machine>(g: Fx<M>, n_dot_l: Fx<M>, n_dot_v: Fx<M>) -> Ratio<M> {
    Ratio { numerator: g, divisor: (n_dot_l * n_dot_v).shift(2) }
}

#[inline(always)]
fn visibility<M: Machine>(model: Visibility, surface: &Surface<M>, n_dot_l: Fx<M>) -> Ratio<M> {
    let Surface { alpha, roughness, n_dot_v, view_root, .. } = *surface;
    let one = Fx::new(alpha.machine(), 1);
    // Every model but the height-correlated one is G1(n·l)·G1(n·v), with an R(c) of its own.
    let (light_root, view_root) = match model {
        Visibility::HeightCorrelated | Visibility::Separable => {
            (smith_root(alpha.squared(), n_dot_l), view_root)
        }
        Visibility::Schlick => (n_dot_l.lerp(one, alpha), n_dot_v.lerp(one, alpha)),
        Visibility::SchlickRemapped => {
            let twice_k = (roughness + 1).squared().shift(-2);
            (n_dot_l.lerp(one, twice_k), n_dot_v.lerp(one, twice_k))
        }
        Visibility::Unmasked => (n_dot_l, n_dot_v),
    };
    let fused = match model {
        Visibility::HeightCorrelated => one / (n_dot_v * light_root + n_dot_l * view_root).shift(1),
        _ if M::CLASSIC => {
            return over_cosines(
                masking(n_dot_v, view_root) * masking(n_dot_l, light_root),
                n_dot_l,
                n_dot_v,
            );
        }
        _ => one / ((n_dot_l + light_root) * (n_dot_v + view_root)),
    };
    Ratio { numerator: fused, divisor: one }
}

/// (1 − v·h)⁵ (Schlick 1994).
#[inline(always)]
pub(crate) fn schlick_weight<M: Machine>(v_dot_h: Fx<M>) -> Fx<M> {
    let c = v_dot_h.complement().max(0);
    c.squared().squared() * c
}

#[inline(always)]
pub(crate) fn fresnel<M: Machine>(f0: Fx<M>, schlick_weight: Fx<M>) -> Fx<M> {
    f0 + f0.complement() * schlick_weight
}

/// D·V·F. In classic it is 0 where the divisor is.
#[inline(always)]
pub(crate) fn specular<M: Machine>(
    distribution: Fx<M>,
    visibility: Ratio<M>,
    fresnel: Fx<M>,
) -> Fx<M> {
    let product = distribution * visibility.numerator * fresnel;
    if M::CLASSIC {
        (product / visibility.divisor).only(visibility.divisor.above(0), 0)
    } else {
        product
    }
}
