//! Describes a difference that no known fault explains.
//!
//! It asks of the wrong pixels where they lie (in the background, at edges, in the highlights or the
//! shadows, in one small area), in which channel they differ, and which way. Each answer is a
//! measurement, and some come with the causes that commonly give it.

use lantern_core::{Picture, Pixel, Size};
use lantern_sampling::srgb;

use crate::Scope;
use crate::channel::Channel;

/// The most pixels of a kind that are looked at.
const SAMPLE: usize = 1 << 14;

/// Of this many wrong pixels one may break a pattern, which then holds "almost" everywhere.
const PER_STRAY: usize = 25;

/// The levels between neighbours that make an edge.
const EDGE_CONTRAST: f64 = 16.0;

/// Edges, highlights and shadows single out a part of the picture only if they are this small.
const PART: f64 = 1.0 / 3.0;

const CHANNELS: [&str; 3] = ["red", "green", "blue"];

/// What to say of a picture that fails, and would pass without its alpha.
pub const ONLY_ALPHA: &str = "only alpha differs: `--ignore-alpha` judges the colours alone";

/// One sentence on how `actual` differs from `reference` at the `wrong` pixels, in row order.
pub fn describe(
    reference: &Picture,
    actual: &Picture,
    scope: &Scope,
    wrong: impl ExactSizeIterator<Item = usize>,
) -> Option<String> {
    let (size, count) = (reference.size(), wrong.len());
    describe_pixels(size, [reference.pixels(), actual.pixels()], scope, count, wrong)
}

/// [`describe`] at any precision. `wrong` gives `count` indices.
pub(crate) fn describe_pixels<C: Channel>(
    size: Size,
    [reference, actual]: [&[[C; 4]]; 2],
    scope: &Scope,
    count: usize,
    wrong: impl Iterator<Item = usize>,
) -> Option<String> {
    let stride = |count: usize| (count / SAMPLE) | 1;
    let is_finite = |&index: &usize| {
        [reference[index], actual[index]]
            .as_flattened()
            .iter()
            .all(|value| value.unit().is_finite())
    };
    let drawn = (0..size.area()).step_by(stride(size.area()));
    let drawn = drawn.filter(|&index| scope.judges(index) && reference[index][3].unit() > 0.0);
    let drawn: Vec<_> = drawn.filter(is_finite).collect();
    let mut corners = [Pixel { x: u32::MAX, y: u32::MAX }, Pixel::default()];
    let wrong = wrong.inspect(|&index| {
        let ([low, high], Pixel { x, y }) = (corners, size.pixel_at(index));
        corners = [
            Pixel { x: low.x.min(x), y: low.y.min(y) },
            Pixel { x: high.x.max(x), y: high.y.max(y) },
        ];
    });
    let wrong: Vec<_> = wrong.step_by(stride(count)).filter(is_finite).collect();
    if wrong.is_empty() {
        return None;
    }
    let share = count as f64 / (drawn.len() * stride(size.area())).max(count) as f64;
    let difference = Difference { size, reference, actual, wrong, drawn, share };

    let place =
        difference.background().or_else(|| difference.edges()).or_else(|| difference.tones());
    let place = place.or_else(|| difference.area(corners));
    let traits = [difference.channel(), place, difference.direction()];
    let traits: Vec<_> = traits.into_iter().flatten().collect();
    (!traits.is_empty()).then(|| format!("the picture {}", traits.join("; it ")))
}

struct Difference<'a, C> {
    size: Size,
    reference: &'a [[C; 4]],
    actual: &'a [[C; 4]],
    /// A fair sample of the wrong pixels.
    wrong: Vec<usize>,
    /// A fair sample of the judged pixels that the reference draws.
    drawn: Vec<usize>,
    /// How many are wrong, as a part of those.
    share: f64,
}

impl<C: Channel> Difference<'_, C> {
    fn background(&self) -> Option<String> {
        let only = self.only(|index| self.reference[index][3].unit() <= 0.0)?;
        // A wider outline lies in the background too.
        self.only(|index| self.is_edge(index)).is_none().then(|| {
            format!(
                "differs {only} in the background, where the reference draws nothing \
                 (clear to black, or leave it out with `--mask`)"
            )
        })
    }

    fn edges(&self) -> Option<String> {
        let is_edge = |index| self.is_edge(index);
        let part = self.drawn_share(is_edge);
        let at_edges = self.wrong.iter().filter(|&&index| is_edge(index)).count();
        let is_mostly = at_edges as f64 >= (1.0 - PART) * self.wrong.len() as f64 && part <= PART;
        let only = self.only(is_edge).or(is_mostly.then_some("mostly"))?;
        (part <= 2.0 * PART).then(|| {
            format!(
                "differs {only} at edges (as antialiasing, a jitter of less than a pixel or \
                 another texture filter makes it)"
            )
        })
    }

    /// Whether the wrong pixels are the brightest or the darkest of the reference.
    fn tones(&self) -> Option<String> {
        let tones = [
            (1.0, "highlights (as tone mapping, bloom or another specular term makes it)"),
            (-1.0, "the darkest parts (as ambient light or another black level makes it)"),
        ];
        tones.into_iter().find_map(|(sign, place)| {
            let rank = |index| sign * levels(self.reference[index]).iter().sum::<f64>();
            let ranks = sorted(self.wrong.iter().map(|&index| rank(index)));
            let bar = ranks[ranks.len() / PER_STRAY];
            let part = self.drawn_share(|index| rank(index) >= bar);
            // A blemish that happens to lie in a highlight leaves most of the highlight right.
            (part <= PART && self.share >= part / 3.0).then(|| {
                let is_clear = self.drawn_share(|index| rank(index) >= ranks[0]) <= PART;
                format!("differs {} in {place}", if is_clear { "only" } else { "almost only" })
            })
        })
    }

    fn channel(&self) -> Option<String> {
        CHANNELS.iter().enumerate().find_map(|(channel, name)| {
            let only = self.only(|index| {
                let changes = self.changes(index).map(f64::abs);
                let (main, other) = (changes[channel], |by| changes[(channel + by) % 3]);
                let rest = other(1).max(other(2));
                rest < main && rest <= f64::max(1.0, main / 8.0)
            })?;
            Some(format!("differs {only} in the {name} channel"))
        })
    }

    fn area(&self, [low, high]: [Pixel; 2]) -> Option<String> {
        let area = Size::new(high.x - low.x + 1, high.y - low.y + 1).area();
        (16 * area <= self.size.area()).then(|| match area {
            1 => format!("differs at {low} alone"),
            _ => format!("differs between {low} and {high} alone"),
        })
    }

    fn direction(&self) -> Option<String> {
        let change = |index| self.changes(index).iter().sum::<f64>();
        let darker = self.wrong.iter().filter(|&&index| change(index) < 0.0).count();
        let brighter = self.wrong.iter().filter(|&&index| change(index) > 0.0).count();
        let is_most = |count: usize| 10 * count >= 9 * self.wrong.len();
        let way = match (is_most(darker), is_most(brighter)) {
            (true, _) => Some("darker"),
            (_, true) => Some("brighter"),
            _ => None,
        };
        let factors = (self.share > PART).then(|| self.factors()).flatten();
        let percent = |count: usize| 100 * count / self.wrong.len();
        Some(match (way, factors) {
            (_, Some(factors @ [r, g, b])) if r.max(g).max(b) > 1.1 * r.min(g).min(b) => {
                let [r, g, b] = factors;
                format!(
                    "is tinted: in linear light, about ×{r:.2} red, ×{g:.2} green, ×{b:.2} blue"
                )
            }
            (Some(way), Some([r, g, b])) => {
                format!("is {way} by a factor of about {:.2} in linear light", (r + g + b) / 3.0)
            }
            (Some(way), None) => format!("is {way} where it differs"),
            (None, _) if darker + brighter == 0 => return None,
            (None, _) => format!(
                "is darker in {}% of the pixels that differ, and brighter in {}%",
                percent(darker),
                percent(brighter)
            ),
        })
    }

    /// Each channel's median of actual over reference, where neither is too dark or bright to tell.
    /// A channel that never is takes the factor of another.
    fn factors(&self) -> Option<[f64; 3]> {
        let light = |value: C| if C::IS_LINEAR { value.unit() } else { srgb::decode(value.unit()) };
        let tells = |light: f64| light > 0.005 && (C::IS_LINEAR || light < 1.0);
        let medians = [0, 1, 2].map(|channel| {
            let lights =
                |&index: &usize| [self.reference, self.actual].map(|of| light(of[index][channel]));
            let pairs = self.wrong.iter().map(lights).filter(|&[a, b]| tells(a) && tells(b));
            let ratios = sorted(pairs.map(|[right, actual]| actual / right));
            (4 * ratios.len() > self.wrong.len()).then(|| ratios[ratios.len() / 2])
        });
        let any = medians.into_iter().flatten().next()?;
        Some(medians.map(|median| median.unwrap_or(any)))
    }

    /// "only" or "almost only", if that is how far the wrong pixels have a property.
    fn only(&self, holds: impl Fn(usize) -> bool) -> Option<&'static str> {
        match self.wrong.iter().filter(|&&index| !holds(index)).count() {
            0 => Some("only"),
            strays => (strays <= self.wrong.len() / PER_STRAY).then_some("almost only"),
        }
    }

    fn drawn_share(&self, holds: impl Fn(usize) -> bool) -> f64 {
        let count = self.drawn.iter().filter(|&&index| holds(index)).count();
        count as f64 / self.drawn.len().max(1) as f64
    }

    /// Whether the reference has a step in colour or coverage within a pixel of this one.
    fn is_edge(&self, index: usize) -> bool {
        let Pixel { x, y } = self.size.pixel_at(index);
        let around = |at: u32| at.saturating_sub(1)..=at + 1;
        let neighbours = around(y).flat_map(|y| around(x).map(move |x| Pixel { x, y }));
        neighbours.filter(|&pixel| self.size.contains(pixel)).any(|pixel| {
            let pair = self.reference[index].iter().zip(self.reference[self.size.index_of(pixel)]);
            pair.filter_map(|(a, b)| a.difference(b)).any(|step| step >= EDGE_CONTRAST)
        })
    }

    /// Actual minus reference, in levels.
    fn changes(&self, index: usize) -> [f64; 3] {
        let (right, actual) = (levels(self.reference[index]), levels(self.actual[index]));
        [0, 1, 2].map(|channel| actual[channel] - right[channel])
    }
}

fn levels<C: Channel>([r, g, b, _]: [C; 4]) -> [f64; 3] {
    [r, g, b].map(Channel::levels)
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}
