//! How a part of the BRDF is off, and where: facts about the wrong values, with no guess in them.

use lantern_gpu::Term;
use lantern_verdict::sample;

use super::allowed::Parts;
use super::cause::{Failure, HALF_PRECISION};
use super::input::Input;
use crate::sweep::describe::{extent, figure, ratio};
use crate::sweep::function::Float;
use crate::sweep::swept::pick;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Distribution,
    Visibility,
    Fresnel,
    Diffuse,
    Lobe,
    Specular,
    Whole,
}

impl Part {
    fn name(self) -> &'static str {
        match self {
            Self::Distribution => "The distribution D",
            Self::Visibility => "The visibility term V",
            Self::Fresnel => "The Fresnel term F",
            Self::Diffuse => "The diffuse part",
            Self::Lobe => "The product of D and V",
            Self::Specular => "The specular part",
            Self::Whole => "The value",
        }
    }

    fn of(self, parts: &Parts, channel: usize) -> f64 {
        match self {
            Self::Diffuse => parts.diffuse[channel],
            _ => parts.lobe.value * parts.fresnel[channel],
        }
    }
}

/// Where wrong values may gather: a variable, the test of its extent among them, and the words.
type Region = (fn(&Input) -> f64, fn(f64, f64) -> bool, fn(f64, f64) -> String);

const DIELECTRICS: &str = "for dielectrics";

const REGIONS: [Region; 9] = [
    (
        |it| it.surface.roughness,
        |low, high| low <= 0.1 && high < 0.55,
        |_, high| format!("at low roughness (up to {})", figure(high)),
    ),
    (
        |it| it.surface.roughness,
        |low, high| low > 0.1 && high < 0.99,
        |low, high| format!("at roughness from {} to {}", figure(low), figure(high)),
    ),
    (
        |it| it.surface.roughness,
        |low, high| low > 0.25 && high >= 0.99,
        |low, _| format!("at high roughness (from {})", figure(low)),
    ),
    (
        lesser_cosine,
        |_, high| high < 0.0,
        |_, _| "where the light or the view is from behind".into(),
    ),
    (
        lesser_cosine,
        |low, high| low <= 0.05 && (0.0..0.4).contains(&high),
        |_, high| format!("at grazing angles (n·l or n·v up to {})", figure(high)),
    ),
    (
        lesser_cosine,
        |low, high| low > 0.05 && high < 0.4,
        |low, high| {
            format!("at grazing angles (n·l or n·v from {} to {})", figure(low), figure(high))
        },
    ),
    (
        |it| it.surface.metallic,
        |low, _| low > 0.0,
        |_, high| {
            if high < 1.0 { "where metal and dielectric are blended" } else { "for metals" }.into()
        },
    ),
    (|it| it.surface.metallic, |low, high| low == 0.0 && high < 1.0, |_, _| DIELECTRICS.into()),
    (
        |it| it.surface.color.max_element(),
        |_, high| high < 0.1,
        |_, high| format!("for dark colours (up to {})", figure(high)),
    ),
];

fn lesser_cosine(input: &Input) -> f64 {
    input.n_dot_l().min(input.n_dot_v())
}

impl Failure<'_> {
    /// `assumed` gives the function's own parts at some inputs, where they are known.
    pub(super) fn describe(&self, part: Part, assumed: impl Fn(&[usize]) -> Vec<Parts>) -> String {
        let wrong = sample(&self.swept.wrong, 2048);
        let at: Vec<_> = wrong.iter().map(|site| site / 3).collect();
        let pairs = assumed(&at).into_iter().zip(self.parts_at(&at)).zip(&wrong);
        let ratios =
            pairs.map(|((own, right), site)| (part.of(&own, site % 3), part.of(&right, site % 3)));
        let ratios = ratios
            .filter(|&(_, right)| part != Part::Diffuse || right > 1e-3)
            .map(|(own, right)| own / right);
        self.sentence(part, ratios.collect())
    }

    /// For a term that is one factor, or where no one factor accounts for the failure.
    pub(super) fn describe_whole(&self) -> String {
        let part = match self.brdf.term {
            Term::Distribution => Part::Distribution,
            Term::Visibility => Part::Visibility,
            Term::Fresnel => Part::Fresnel,
            _ => Part::Whole,
        };
        self.sentence(part, self.swept.ratios())
    }

    fn sentence(&self, part: Part, mut ratios: Vec<f64>) -> String {
        ratios.retain(|ratio| ratio.is_finite());
        let (least, most) = extent(ratios.iter().copied());
        let (how, wrong) = (ratio(ratios), pick(self.inputs, &self.swept.wrong_inputs()));
        let mut regions: Vec<_> =
            REGIONS.iter().filter_map(|region| self.gathered(region, &wrong)).collect();
        // A metal has no diffuse part to get wrong.
        regions.retain(|region| part != Part::Diffuse || region != DIELECTRICS);
        let only = if regions.is_empty() { "" } else { ", only " };
        let is_right_when_rough = wrong.iter().all(|input| input.surface.roughness < 0.9);
        let hint = match self.brdf.float {
            _ if part != Part::Distribution || !wrong.iter().any(Input::is_in_highlight) => "",
            Float::Half if !regions.is_empty() => HALF_PRECISION,
            _ if most < 1.0 && least < 0.9 && is_right_when_rough => {
                "An epsilon or a clamp flattens a highlight in this way. D's divisor is rightly as small as 5e-11."
            }
            _ => "",
        };
        format!("{} {how}{only}{}. {hint}", part.name(), regions.join(" and "))
            .trim_end()
            .to_owned()
    }

    fn gathered(&self, (variable, gathers, words): &Region, wrong: &[Input]) -> Option<String> {
        let (low, high) = extent(wrong.iter().map(variable));
        let (least, most) = extent(self.inputs.iter().map(variable));
        let is_telling = !gathers(least, most) || high - low < 0.5 * (most - least);
        (gathers(low, high) && is_telling).then(|| words(low, high))
    }
}
