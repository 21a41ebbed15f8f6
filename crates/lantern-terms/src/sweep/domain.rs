//! The inputs over which a function must be right.

use itertools::Itertools;
use lantern_core::{MIN_ROUGHNESS, Q30};
use lantern_gpu::Term;
use serde::Deserialize;

/// A case's `[shader.domain]` table. Each key sets the range of one input, as `roughness = [0.089, 1]` does.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Domain {
    pub(super) roughness: Range<0, 1>,
    pub(super) n_dot_v: Range<-1, 1>,
    pub(super) n_dot_l: Range<-1, 1>,
    pub(super) n_dot_h: Range<0, 1>,
    pub(super) v_dot_h: Range<0, 1>,
    pub(super) f0: Range<0, 1>,
    pub(super) base_color: Range<0, 1>,
    pub(super) metallic: Range<0, 1>,
    pub(super) scale: Range<-2, 2>,
    pub(super) uv: Range<-2, 2>,
    pub(super) lod: Range<0, 14>,
    /// Whether a `normal` function takes z from x and y, and not from blue. Unset, either will do.
    pub rebuilds_z: Option<bool>,
}

/// Roughness is clamped, and the light and the view are above the surface, unless a case says not.
impl Default for Domain {
    fn default() -> Self {
        let above = Range { low: 0.0, high: 1.0 };
        Self {
            roughness: Range { low: MIN_ROUGHNESS.to_num(), high: 1.0 },
            n_dot_v: above,
            n_dot_l: above,
            n_dot_h: Range::ALL,
            v_dot_h: Range::ALL,
            f0: Range::ALL,
            base_color: Range::ALL,
            metallic: Range::ALL,
            scale: Range::ALL,
            uv: Range::ALL,
            lod: Range::ALL,
            rebuilds_z: None,
        }
    }
}

impl Domain {
    /// The table's keys.
    pub const KEYS: &[&str] = &[
        "roughness",
        "n_dot_v",
        "n_dot_l",
        "n_dot_h",
        "v_dot_h",
        "f0",
        "base_color",
        "metallic",
        "scale",
        "uv",
        "lod",
        "rebuilds_z",
    ];

    /// Whether `key` narrows an input that `term` has.
    pub fn applies(key: &str, term: Term) -> bool {
        match key {
            "f0" => matches!(term, Term::Fresnel | Term::Specular),
            "base_color" | "metallic" => term == Term::Brdf,
            "scale" | "rebuilds_z" => term == Term::Normal,
            "uv" | "lod" => term == Term::Sample,
            _ => !matches!(term, Term::Normal | Term::Sample),
        }
    }

    /// What the engine clamps roughness to, so that a picture can do the same.
    pub fn least_roughness(&self) -> Q30 {
        Q30::from_num(self.roughness.low).max(MIN_ROUGHNESS)
    }
}

/// A part of `MIN..=MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Vec<f64>")]
pub(super) struct Range<const MIN: i8, const MAX: i8> {
    pub(super) low: f64,
    pub(super) high: f64,
}

impl<const MIN: i8, const MAX: i8> Range<MIN, MAX> {
    const ALL: Self = Self { low: MIN as f64, high: MAX as f64 };

    /// Compares as the adapter's `f32`, to which the ends are rounded like any input.
    pub(super) fn contains(self, value: f64) -> bool {
        (self.low as f32..=self.high as f32).contains(&(value as f32))
    }

    /// Its ends, and those of `usual` that lie between them, in order.
    pub(super) fn points(self, usual: &[f64]) -> Vec<f64> {
        let inside = usual.iter().copied().filter(|&value| self.contains(value));
        inside.chain([self.low, self.high]).sorted_by(f64::total_cmp).dedup().collect()
    }

    pub(super) fn nearest(self, value: f64) -> f64 {
        value.clamp(self.low, self.high)
    }

    /// The value `share` of the way through it.
    pub(super) fn at(self, share: f64) -> f64 {
        self.low + (self.high - self.low) * share
    }
}

impl<const MIN: i8, const MAX: i8> TryFrom<Vec<f64>> for Range<MIN, MAX> {
    type Error = String;

    fn try_from(ends: Vec<f64>) -> Result<Self, String> {
        let [low, high] = ends[..] else {
            return Err(format!("a range is two numbers, such as [{MIN}, {MAX}]"));
        };
        if !ends.iter().all(|&end| Self::ALL.contains(end)) {
            Err(format!("[{low}, {high}] does not lie within [{MIN}, {MAX}]"))
        } else if low > high {
            Err(format!("[{low}, {high}] is backwards; the lower end comes first"))
        } else {
            Ok(Self { low, high })
        }
    }
}
