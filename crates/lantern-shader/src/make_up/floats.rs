//! Made-up floats, by what the shader does with them, and by the few names that all engines share.

use super::matrices::{self, EYE, FAR, NEAR};
use super::{Leaf, Setting, shortest};
use crate::Input;

const SIZE: &str = "resolution viewport screen+size texture+size";
const TEXEL: &str = "texel+size pixel+size inv+resolution";
const UV: &str = "uv texcoord tex+coord texture+coord";
const COLOR: &str = "color colour rgb albedo";
const DIRECTION: &str = "normal tangent direction dir";
const POSITION: &str = "position pos";
const CLOCK: &str = "time seconds elapsed";
const SHARE: &str = "roughness alpha dot cos";

/// What programs seldom change.
const CONSTANTS: [(&str, f64); 5] =
    [("eps epsilon", 1e-5), ("delta+time dt", 0.016), ("near", NEAR), ("far", FAR), ("gamma", 2.2)];

/// What a float stands for, as far as that says which other values it may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Plain,
    /// An integer that says how many there are, and not which is the last.
    Count,
    /// It lies from 0 to 1.
    Share,
    /// A vector of about length 1, which may point any way.
    Direction,
    Position,
    /// It grows for as long as the program runs.
    Clock,
    /// One over the size of a texture.
    Texel,
    /// It follows from the target or from the camera, or is a constant or a table.
    Fixed,
}

impl Meaning {
    pub(super) fn of(leaf: &Leaf) -> Self {
        let Leaf { name, numbers, uses, .. } = leaf;
        let (is_single, is_vector) = (leaf.setting == Setting::Single, numbers.rows > 1);
        match () {
            () if !numbers.scalar.is_float() && name.has(super::integers::COUNT) => Self::Count,
            () if !numbers.scalar.is_float() => Self::Plain,
            () if is_single && name.has(TEXEL) => Self::Texel,
            () if numbers.columns > 1 || leaf.holds_a_size() || constant(leaf).is_some() => {
                Self::Fixed
            }
            () if is_single
                && (name.has(SIZE)
                    || name.has("aspect mouse")
                    || uses.spans_target && is_vector) =>
            {
                Self::Fixed
            }
            () if is_vector && name.has(POSITION) => Self::Position,
            () if is_vector && (name.has(DIRECTION) || uses.direction && numbers.rows == 3) => {
                Self::Direction
            }
            () if is_single && name.has(CLOCK) => Self::Clock,
            () if name.has(COLOR) || name.has(if is_vector { UV } else { SHARE }) => Self::Share,
            () => Self::Plain,
        }
    }
}

/// An array of them is a network's weights, whatever it is called.
fn constant(leaf: &Leaf) -> Option<f64> {
    let known = CONSTANTS.iter().find(|(words, _)| leaf.name.has(words));
    known.map(|&(_, value)| value).filter(|_| leaf.length.is_none() && leaf.numbers.rows == 1)
}

/// Values for a column of a matrix, which stays so near the identity that it has an inverse.
pub(super) fn near_axis(column: usize, leaf: &Leaf) -> Input {
    let end = |by: f64| {
        Input::numbers((0..leaf.numbers.rows).map(|row| f64::from(u8::from(row == column)) + by))
    };
    Input::table([("range", Input::List(vec![end(-0.125), end(0.125)]))])
}

pub(super) fn guess(leaf: &Leaf, size: [u32; 2]) -> Input {
    let Leaf { name, numbers, setting, uses, .. } = leaf;
    let (rows, [width, height]) = (numbers.rows, size.map(f64::from));
    let cut = |values: [f64; 4]| vector(&values[..rows]);
    let between = |low, high| Input::table([("range", Input::List(vec![cut(low), cut(high)]))]);
    let is_single = *setting == Setting::Single;
    if let Some(value) = constant(leaf) {
        return value.into();
    }
    match (Meaning::of(leaf), setting) {
        _ if numbers.columns > 1 => matrix(leaf),
        (Meaning::Texel, _) => cut([1.0 / width, 1.0 / height, width, height]),
        (Meaning::Fixed, _) if name.has("aspect") => cut([width / height; 4]),
        (Meaning::Fixed, _) if name.has("mouse") => {
            cut([0.625 * width, 0.375 * height, 0.5 * width, 0.5 * height])
        }
        (Meaning::Fixed, _) if rows == 4 && name.is("viewport") => cut([0.0, 0.0, width, height]),
        (Meaning::Fixed, _) if rows == 4 => cut([width, height, 1.0 / width, 1.0 / height]),
        (Meaning::Fixed, _) if name.has("height") => cut([height; 4]),
        (Meaning::Fixed, _) => cut([width, height, 1.0, 0.0]),
        (Meaning::Position, Setting::Single) if rows == 3 && name.is_within("camera eye view") => {
            vector(&EYE)
        }
        (Meaning::Position, _) if !is_single => between([-1.0, -1.0, -1.0, 1.0], [1.0; 4]),
        (Meaning::Direction, Setting::Single) if rows == 2 => vector(&[0.6, 0.8]),
        (Meaning::Direction, Setting::Single) => cut([0.48, 0.6, 0.64, 1.0]),
        (Meaning::Direction, Setting::Varying(_)) if name.has("tangent") => {
            between([0.9, -0.2, -0.3, 1.0], [1.0, 0.2, 0.3, 1.0])
        }
        (Meaning::Direction, Setting::Varying(_)) => {
            between([-0.6, 0.6, 0.7, 1.0], [0.6, -0.6, 0.9, 1.0])
        }
        (Meaning::Direction, _) => between([-1.0, -1.0, -1.0, 1.0], [1.0; 4]).or("unit", true),
        (Meaning::Clock, _) => usual(leaf, [1.0, 2.0]),
        (_, Setting::Single) if name.has("min") => usual(leaf, [0.1, 0.3]),
        (_, Setting::Single) if name.has("max") => usual(leaf, [1.5, 2.5]),
        (_, Setting::Single) => usual(leaf, [0.3, 0.9]),
        _ if rows > 1 && name.has("frag+coord") => {
            between([0.0, 0.0, 0.5, 1.0], [width, height, 0.5, 1.0])
        }
        (Meaning::Share, Setting::Varying(_)) if rows > 2 && name.has(COLOR) => {
            between([0.05, 0.05, 0.05, 0.5], [1.0; 4])
        }
        (_, Setting::Varying(_)) => Input::range(0, 1),
        (Meaning::Share, Setting::Swept) if !leaf.is_attribute => Input::range(0, 1),
        (_, Setting::Swept) if !leaf.is_attribute => {
            Input::range(if uses.positive { 0 } else { -2 }, 2)
        }
        // A kernel's data is a network's, and has signs.
        (Meaning::Plain, Setting::Element { in_kernel: true })
            if !uses.positive && (uses.scanned || leaf.length.is_none()) =>
        {
            Input::range(-1, 1)
        }
        _ => Input::range(0.05, 1),
    }
}

/// A range, with its ends moved inward by some `steps`.
pub(super) fn narrowed(input: Input, steps: usize) -> Input {
    fn toward(end: &Input, other: &Input, share: f64) -> Input {
        match (end, other) {
            (Input::List(ends), Input::List(others)) => Input::List(
                ends.iter().zip(others).map(|(end, other)| toward(end, other, share)).collect(),
            ),
            (Input::Number(end), Input::Number(other)) => {
                (((end + (other - end) * share) * 1000.0).round() / 1000.0).into()
            }
            _ => end.clone(),
        }
    }
    let (Some(Input::List(ends)), 1..) = (input.get("range"), steps) else { return input };
    let share = 0.5 - 4.0 / (8 + steps) as f64;
    let ends = [toward(&ends[0], &ends[1], share), toward(&ends[1], &ends[0], 0.37 * share)];
    Input::table([("range", Input::List(ends.into()))])
}

/// One value for each component, of two digits, so that no two inputs are equal by chance.
fn usual(leaf: &Leaf, [low, high]: [f64; 2]) -> Input {
    let mut random = fastrand::Rng::with_seed(leaf.seed.into());
    let mut draw = || ((low + (high - low) * random.f64()) * 100.0).round() / 100.0;
    vector(&(0..leaf.numbers.rows).map(|_| draw()).collect::<Vec<_>>())
}

fn vector(values: &[f64]) -> Input {
    match values {
        [only] => shortest(*only).into(),
        _ => Input::numbers(values.iter().map(|&value| shortest(value))),
    }
}

/// A transform. Where there are many, they differ a little, but an affine one stays affine.
fn matrix(leaf: &Leaf) -> Input {
    let columns = matrices::guess(&leaf.name, leaf.numbers.columns, leaf.numbers.rows);
    let moved = |by: f64| {
        let entry = |(row, &value): (usize, &f64)| if row < 3 { value + by } else { value };
        let column =
            |column: &Vec<f64>| vector(&column.iter().enumerate().map(entry).collect::<Vec<_>>());
        Input::List(columns.iter().map(column).collect())
    };
    match leaf.setting {
        Setting::Single | Setting::Varying(_) => moved(0.0),
        _ => Input::table([("range", Input::List(vec![moved(-0.125), moved(0.125)]))]),
    }
}
