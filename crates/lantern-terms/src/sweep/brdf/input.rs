//! One point of the BRDF's domain, as the adapter and the reference each receive it.

use glam::{DQuat, DVec3};
use lantern_core::{BrdfInput, MIN_N_DOT_V, MIN_ROUGHNESS, Material, Q30};
use lantern_gpu::Term;

use crate::Domain;
use crate::sweep::domain::Range;
use crate::sweep::function::Arguments;

/// From a shorter l + v, the reference's h loses its unit length and D·V leaves its range.
const LEAST_SUM: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(super) struct Surface {
    pub(super) roughness: f64,
    /// f0, or the base colour.
    pub(super) color: DVec3,
    pub(super) metallic: f64,
}

impl Surface {
    /// The nearest surface to `material` in the domain.
    pub(super) fn of(material: &Material, term: Term, domain: &Domain) -> Self {
        let colors = domain.colors(term);
        Self {
            roughness: domain.roughness.nearest(material.roughness.to_num()),
            color: material.base_color.map(|channel| colors.nearest(channel.to_num())).into(),
            metallic: domain.metallic.nearest(material.metallic.to_num()),
        }
    }
}

impl Domain {
    pub(super) fn colors(&self, term: Term) -> Range<0, 1> {
        if term == Term::Brdf { self.base_color } else { self.f0 }
    }
}

/// Every component of its directions is an `f32`, so both sides start from the same numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Input {
    pub(super) n: DVec3,
    pub(super) v: DVec3,
    pub(super) l: DVec3,
    pub(super) h: DVec3,
    pub(super) surface: Surface,
}

impl Input {
    pub(super) fn new(n: DVec3, v: DVec3, l: DVec3, surface: Surface) -> Self {
        let rounded = |direction: DVec3| direction.as_vec3().as_dvec3();
        let (n, v, l) = (rounded(n), rounded(v), rounded(l));
        // As l nears −v, h can near any direction at right angles to them.
        let limit = || n.reject_from(v).normalize_or(DVec3::X);
        Self { n, v, l, h: rounded((l + v).try_normalize().unwrap_or_else(limit)), surface }
    }

    pub(super) fn turned(&self, turn: DQuat) -> Self {
        Self::new(turn * self.n, turn * self.v, turn * self.l, self.surface)
    }

    pub(super) fn with(mut self, edit: impl FnOnce(&mut Surface)) -> Self {
        edit(&mut self.surface);
        self
    }

    /// With l turned about n until it leans the way that v does.
    pub(super) fn with_light_beside_view(&self) -> Self {
        let Self { n, v, l, surface, .. } = *self;
        let lean = v
            .reject_from(n)
            .try_normalize()
            .unwrap_or_else(|| n.normalize().any_orthonormal_vector());
        Self::new(n, v, l.project_onto(n) + lean * l.reject_from(n).length(), surface)
    }

    pub(super) fn n_dot_v(&self) -> f64 {
        self.n.dot(self.v).clamp(-1.0, 1.0)
    }

    pub(super) fn n_dot_l(&self) -> f64 {
        self.n.dot(self.l).clamp(-1.0, 1.0)
    }

    pub(super) fn n_dot_h(&self) -> f64 {
        self.n.dot(self.h).clamp(0.0, 1.0)
    }

    /// The one cosine that may pass 1.
    pub(super) fn v_dot_h(&self) -> f64 {
        self.v.dot(self.h).max(0.0)
    }

    /// Whether v or l is so near the horizon that the reference clamps, or the light adds nothing.
    pub(super) fn is_on_horizon(&self) -> bool {
        (self.n_dot_v().min(self.n_dot_l()) as f32) < MIN_N_DOT_V.to_num::<f32>() * 0.999
    }

    pub(super) fn is_opposite(&self) -> bool {
        self.l == -self.v
    }

    /// Whether the reference has a value to rely on. It clamps roughness, and has no h where l is
    /// within about half a degree of −v.
    pub(super) fn is_judged(&self) -> bool {
        !self.is_on_horizon()
            && (self.l + self.v).length() >= LEAST_SUM
            && self.surface.roughness >= (1.0 - 1e-6) * MIN_ROUGHNESS.to_num::<f64>()
    }

    /// The like of it that the reference judges: above the surface, and no smoother than its clamp.
    pub(super) fn stand_in(&self) -> Self {
        let Self { n, v, l, surface, .. } = *self;
        let above = |it: DVec3| if n.dot(it) < 0.0 { it.reflect(n) } else { it };
        let is_behind = n.dot(v).min(n.dot(l)) < 0.0 && (l + v).length() >= LEAST_SUM;
        let input = if is_behind { Self::new(n, above(v), above(l), surface) } else { *self };
        input.with(|it| it.roughness = it.roughness.max(MIN_ROUGHNESS.to_num()))
    }

    /// Whether all four directions are one axis, so that no product of them rounds.
    pub(super) fn is_head_on(&self) -> bool {
        [self.n, self.v, self.l] == [DVec3::Z; 3]
    }

    /// Whether h lies within α of n, where D is at least a quarter of its peak.
    pub(super) fn is_in_highlight(&self) -> bool {
        self.n.cross(self.h).length() <= self.surface.roughness.powi(2)
    }

    pub(super) fn arguments(&self, term: Term) -> Arguments {
        let Surface { roughness, color, metallic } = self.surface;
        let l_dot_h = self.l.dot(self.h).max(0.0);
        let mut arguments = [self.n, self.v, self.l, self.h].map(|it| it.to_array()).concat();
        arguments.extend([self.n_dot_v(), self.n_dot_l(), self.n_dot_h(), self.v_dot_h(), l_dot_h]);
        arguments.extend([1, 2, 4].map(|power| roughness.powi(power)));
        if !matches!(term, Term::Distribution | Term::Visibility) {
            arguments.extend(color.to_array());
        }
        arguments.extend((term == Term::Brdf).then_some(metallic));
        arguments.into_iter().map(|argument| argument as f32).collect()
    }

    pub(super) fn for_reference(&self) -> BrdfInput {
        let fixed = |vector: DVec3| vector.to_array().map(Q30::from_num);
        // The reference is undefined at l = −v, so its value nearby stands in.
        let light = if self.is_opposite() { self.l + self.h * LEAST_SUM } else { self.l };
        BrdfInput {
            normal: fixed(self.n),
            view: fixed(self.v),
            light: fixed(light),
            base_color: fixed(self.surface.color),
            metallic: Q30::from_num(self.surface.metallic),
            roughness: Q30::from_num(self.surface.roughness),
        }
    }
}
