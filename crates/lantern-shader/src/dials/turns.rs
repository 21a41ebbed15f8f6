//! The values that are worth a try for a dial, and which of them a real program meets.

use lantern_interp::{HazardKind, Scalar};

use super::{Class, Dial, Ends};
use crate::make_up::Meaning;

const HOUR: f64 = 3600.0;
/// What a network's activations reach.
const HUNDREDS: f64 = 300.0;
/// A count past the end of most tables, and an index past the end of any made-up array.
const LARGE_COUNT: f64 = 1027.0;
/// A loop of so many turns is still quick, and passes the end of a small table.
const MANY_TURNS: f64 = 67.0;
const LARGE_INDEX: f64 = 1_000_003.0;
/// A made-up uniform may be this small, and still mean what it did.
const LEAST_USUAL: f64 = 0.01;

/// A change that can be made to many dials at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    /// To all that it may hold, if nothing is known of it.
    Wide,
    Zero,
    One,
    Small,
    Mirrored,
    Large,
    Negative,
    /// To a small number that divides by no power of two.
    Odd,
}

impl Turn {
    pub(crate) const ALL: [Self; 8] = [
        Self::Wide,
        Self::Zero,
        Self::One,
        Self::Small,
        Self::Mirrored,
        Self::Large,
        Self::Negative,
        Self::Odd,
    ];
}

/// How a dial bears on a hazard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bearing {
    /// The operands of one of this kind are computed from it.
    Data(HazardKind),
    /// It only leads there. The shader has that branch, so something is meant to take it.
    Control,
}

impl Dial {
    /// Its turns, and the values that the shader tests it for.
    pub(crate) fn values(&self) -> Vec<Ends> {
        let flags = self.flags().take(16);
        let tested = self.uses.matches.iter().chain(&self.uses.cases).copied().chain(flags);
        let ends = self.given.iter().flat_map(|given| {
            let at = |point: fn([f64; 2]) -> f64| given.iter().map(|&it| [point(it); 2]).collect();
            [at(|it| it[0]), at(|it| it[1]), at(|it| it[0].midpoint(it[1]))]
        });
        let mut all = Vec::new();
        let turned = Turn::ALL.into_iter().filter_map(|turn| self.turned(turn));
        for ends in
            tested.map(|it| self.all_at(it)).chain(ends).chain(turned).map(|it| self.held(it))
        {
            if ends != self.calm && !all.contains(&ends) {
                all.push(ends);
            }
        }
        all
    }

    /// A mask of many bits takes a field out, and is no value of its own.
    fn flags(&self) -> impl Iterator<Item = f64> {
        self.uses.masks.iter().filter(|it| it.count_ones() < 4).map(|&it| it.into())
    }

    pub(crate) fn all_at(&self, value: f64) -> Ends {
        vec![[value; 2]; self.calm.len()]
    }

    pub(crate) fn turned(&self, turn: Turn) -> Option<Ends> {
        let scaled = |factor: f64| self.calm.iter().map(|it| it.map(|end| end * factor)).collect();
        let is_many = !matches!(self.class, Class::Uniform | Class::Texels);
        let ends = match (turn, self.class) {
            (Turn::Large, Class::Dispatch) => self
                .calm
                .iter()
                .map(|&it| if it[0] > 1.0 { it.map(|it| it * 16.0) } else { it })
                .collect(),
            (Turn::One, Class::Length | Class::Sides) if !self.grows => self.all_at(1.0),
            _ if self.is_size() => return None,
            (Turn::Zero, _) => self.all_at(0.0),
            (Turn::One, _) if self.numbers.columns == 1 => self.all_at(1.0),
            (Turn::Odd, Class::Uniform | Class::Parameter)
                if !self.is_float() || self.uses.whole =>
            {
                self.all_at(7.0)
            }
            (Turn::Wide, Class::Uniform | Class::Record) if !self.is_float() || self.uses.whole => {
                self.all_at(MANY_TURNS)
            }
            (Turn::Large, _) if !self.is_float() => {
                self.all_at(if is_many { LARGE_INDEX } else { LARGE_COUNT })
            }
            // Rows that lie far from 0, on either side.
            (Turn::Negative, _) if self.is_activation() => {
                vec![[-HUNDREDS, -HUNDREDS / 2.0]; self.calm.len()]
            }
            (Turn::Odd, _) if self.is_activation() => {
                vec![[HUNDREDS, HUNDREDS + 0.01]; self.calm.len()]
            }
            (Turn::Negative, _)
                if self.numbers.columns == 1 && self.numbers.scalar != Scalar::U32 =>
            {
                self.all_at(-1.0)
            }
            _ if !self.is_float() => return None,
            (Turn::Wide, _) if is_many && self.given.is_none() => {
                let [low, high] = self.nameless();
                self.calm
                    .iter()
                    .map(
                        |&[a, b]| {
                            if a == b { [a, b] } else { [low.min(a).min(b), high.max(a).max(b)] }
                        },
                    )
                    .collect()
            }
            (Turn::Wide, Class::Texels) if self.given.is_none() => vec![[0.0, 1.0]; 4],
            (Turn::Small, Class::Uniform) if self.numbers.columns == 1 => self.all_at(0.05),
            (Turn::Mirrored, _)
                if self.class != Class::Texels
                    && self.calm.iter().take(3).any(|it| it[0] != -it[1]) =>
            {
                self.mirrored()
            }
            (Turn::Large, Class::Uniform) if self.meaning == Meaning::Clock => self.all_at(HOUR),
            (Turn::Large, Class::Texels) => self.all_at(HUNDREDS),
            (Turn::Large, _) => scaled(HUNDREDS),
            _ => return None,
        };
        Some(self.held(ends))
    }

    /// Whether it is a kernel's data, which nothing shows to be positive or of some size.
    fn is_activation(&self) -> bool {
        let is_steered = self.meaning == Meaning::Plain && self.calm[0][0] > 0.0;
        self.class == Class::Data
            && self.is_float()
            && !self.uses.positive
            && !is_steered
            && self.meaning != Meaning::Fixed
    }

    /// With x, y and z on the other side of 0.
    fn mirrored(&self) -> Ends {
        let mirror = |(at, ends): (usize, &[f64; 2])| {
            if at % self.numbers.rows < 3 { ends.map(|it| -it) } else { *ends }
        };
        self.calm.iter().enumerate().map(mirror).collect()
    }

    /// The range that it would get under any other name.
    fn nameless(&self) -> [f64; 2] {
        // No two varyings may become equal.
        let inset = (1 + self.place.start % 64) as f64 / 8192.0;
        match self.class {
            Class::Parameter => [-2.0, 2.0],
            Class::Data if self.is_activation() && self.meaning != Meaning::Share => [-1.0, 1.0],
            _ => [inset, 1.0 - inset / 2.0],
        }
    }

    /// Whether a real program meets these values, as far as can be told. Any others are for the host to rule out.
    pub(crate) fn is_usual(&self, ends: &Ends, bearing: Bearing) -> bool {
        match self.class {
            _ if self.given.is_some() => true,
            Class::Target => true,
            Class::Length => {
                ends[0][0] >= self.calm[0][0]
                    || !self.grows && (ends[0][0] > 1.0 || bearing == Bearing::Control)
            }
            Class::Sides => ends.iter().all(|it| it[0] > 1.0),
            Class::Dispatch => ends.iter().zip(&self.calm).all(|(it, calm)| it[0] <= calm[0]),
            _ => ends
                .iter()
                .zip(&self.calm)
                .all(|(&it, &calm)| it == calm || self.is_usual_part(it, calm, bearing)),
        }
    }

    fn is_usual_part(
        &self,
        ends @ [first, second]: [f64; 2],
        calm: [f64; 2],
        bearing: Bearing,
    ) -> bool {
        let (point, uses) = ((first == second).then_some(first), &self.uses);
        let is_within = |[low, high]: [f64; 2]| {
            let (low, high) = (low.min(calm[0]).min(calm[1]), high.max(calm[0]).max(calm[1]));
            ends.iter().all(|end| (low..=high).contains(end))
        };
        let is_tested = |values: &[f64]| {
            self.numbers.columns == 1 && point.is_some_and(|it| values.contains(&it))
        };
        let only_leads = bearing == Bearing::Control;
        if is_tested(&uses.matches) || only_leads && self.is_float() && is_tested(&uses.cases) {
            return true;
        }
        if !self.is_float() {
            let is_mode = uses.is_only_tested() || self.numbers.scalar == Scalar::Bool;
            return match self.class {
                _ if is_mode => {
                    is_within([0.0, 1.0])
                        || is_tested(&uses.cases)
                        || self.flags().any(|it| point == Some(it))
                }
                Class::Uniform => {
                    let is_flag = self.flags().any(|it| it == first)
                        || !uses.masks.is_empty() && first == 0.0;
                    first > 0.0 && bearing == Bearing::Data(HazardKind::Unstable)
                        || only_leads && is_flag
                }
                Class::Parameter => is_within([0.0, 16.0]),
                Class::Data | Class::Texels => !uses.addresses && is_within(calm),
                _ => only_leads && is_within(calm),
            };
        }
        let may_be_large = matches!(bearing, Bearing::Data(HazardKind::Overflow));
        let is_of_values = may_be_large || bearing == Bearing::Data(HazardKind::Domain);
        let is_mirrored = ends == calm.map(|it| -it) && (self.is_uniform() || calm[0] != calm[1]);
        match (self.class, self.meaning) {
            (Class::Parameter, _) => may_be_large || is_within(self.nameless()),
            (Class::Texels, Meaning::Fixed) => only_leads,
            (Class::Texels, _) => {
                is_within([0.0, 1.0]) && (only_leads || point.is_none_or(|it| it.fract() == 0.0))
            }
            _ if self.is_activation() && point == Some(0.0) => true,
            _ if self.is_activation()
                && point.is_none()
                && is_of_values
                && (self.meaning != Meaning::Share || first >= 0.0) =>
            {
                true
            }
            (_, Meaning::Direction | Meaning::Position) if is_mirrored => true,
            (_, Meaning::Direction | Meaning::Fixed | Meaning::Texel) => false,
            (Class::Uniform, Meaning::Clock) => is_within([LEAST_USUAL, HOUR]),
            // Its data overflows sooner than a small divisor is to blame.
            (Class::Uniform, _) if may_be_large => false,
            (Class::Uniform, _) => is_within([LEAST_USUAL, if only_leads { 16.0 } else { 1.0 }]),

            // A value that is the same all over is a coincidence.
            _ => is_within(self.nameless()) && (only_leads || point.is_none()),
        }
    }
}
