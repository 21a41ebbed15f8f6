//! Long lists of numbers, in as few bytes as hold them exactly.

use std::ops::Range;

/// What a shader sees of each level of an 8-bit channel.
static LEVELS: [f32; 256] = {
    let (mut table, mut level) = ([0.0; 256], 0);
    while level < 256 {
        table[level] = level as f32 / 255.0;
        level += 1;
    }
    table
};

/// A list of `f64`. It moves to a wider form when it is given a number that its own cannot hold.
#[derive(Clone, Debug)]
pub enum Numbers {
    /// Each is the `f32` nearest to so many 255ths.
    Levels(Vec<u8>),
    /// Each is an `f32`.
    Singles(Vec<f32>),
    /// Any others.
    Doubles(Vec<f64>),
}

#[inline]
fn as_level(number: f64) -> Option<u8> {
    let level = (number * 255.0 + 0.5) as u8;
    (f64::from(LEVELS[usize::from(level)]).to_bits() == number.to_bits()).then_some(level)
}

#[inline]
fn as_single(number: f64) -> Option<f32> {
    Some(number as f32).filter(|&single| f64::from(single) == number || number.is_nan())
}

impl Numbers {
    /// So many zeros.
    pub fn zeros(count: usize) -> Self {
        Self::Levels(vec![0; count])
    }

    /// How many there are.
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Levels(all) => all.len(),
            Self::Singles(all) => all.len(),
            Self::Doubles(all) => all.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The one at `index`.
    #[inline]
    pub fn at(&self, index: usize) -> f64 {
        match self {
            Self::Levels(all) => LEVELS[usize::from(all[index])].into(),
            Self::Singles(all) => all[index].into(),
            Self::Doubles(all) => all[index],
        }
    }

    /// Replaces the one at `index`.
    #[inline]
    pub fn set(&mut self, index: usize, number: f64) {
        match self {
            Self::Levels(all) if let Some(level) = as_level(number) => all[index] = level,
            Self::Singles(all) if let Some(single) = as_single(number) => all[index] = single,
            Self::Doubles(all) => all[index] = number,
            _ => self.widen_and_set(index, number),
        }
    }

    fn resize(&mut self, count: usize) {
        match self {
            Self::Levels(all) => all.resize(count, 0),
            Self::Singles(all) => all.resize(count, 0.0),
            Self::Doubles(all) => all.resize(count, 0.0),
        }
    }

    #[cold]
    fn widen_and_set(&mut self, index: usize, number: f64) {
        *self = match as_single(number) {
            Some(_) => Self::Singles(self.iter().map(|it| it as f32).collect()),
            None => Self::Doubles(self.to_vec()),
        };
        self.set(index, number);
    }

    /// Each in turn.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.part(0..self.len())
    }

    /// Those at some indices.
    #[inline]
    pub fn part(&self, indices: Range<usize>) -> impl ExactSizeIterator<Item = f64> + Clone {
        indices.map(|index| self.at(index))
    }

    /// In the widest form.
    pub fn to_vec(&self) -> Vec<f64> {
        self.iter().collect()
    }

    /// The indices at which `other` has another number. NaN is the same as NaN.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        const STRETCH: usize = 64;
        let count = self.len().min(other.len());
        let stretches =
            (0..count).step_by(STRETCH).map(move |start| start..count.min(start + STRETCH));
        let may_differ = move |stretch: &Range<usize>| match (self, other) {
            (Self::Levels(ours), Self::Levels(theirs)) => {
                ours[stretch.clone()] != theirs[stretch.clone()]
            }
            _ => true,
        };
        stretches.filter(may_differ).flatten().filter(|&index| {
            let (ours, theirs) = (self.at(index), other.at(index));
            ours != theirs && !(ours.is_nan() && theirs.is_nan())
        })
    }
}

impl Default for Numbers {
    fn default() -> Self {
        Self::zeros(0)
    }
}

/// NaN is the same as NaN.
impl PartialEq for Numbers {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.differences(other).next().is_none()
    }
}

impl<const COUNT: usize> PartialEq<[f64; COUNT]> for Numbers {
    fn eq(&self, other: &[f64; COUNT]) -> bool {
        self.iter().eq(*other)
    }
}

impl FromIterator<f64> for Numbers {
    fn from_iter<I: IntoIterator<Item = f64>>(numbers: I) -> Self {
        let numbers = numbers.into_iter();
        let (mut all, mut count) = (Self::zeros(numbers.size_hint().0), 0);
        numbers.for_each(|number| {
            if count == all.len() {
                all.resize(count + 1);
            }
            all.set(count, number);
            count += 1;
        });
        all
    }
}

impl From<Vec<f64>> for Numbers {
    fn from(numbers: Vec<f64>) -> Self {
        numbers.into_iter().collect()
    }
}
