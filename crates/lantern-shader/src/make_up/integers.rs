//! Made-up integers and booleans: a first guess, and others for the trial runs to try.

use itertools::Itertools;
use lantern_interp::Scalar;
use naga::BuiltIn;

use super::extent::Extent;
use super::{Leaf, Role, Setting};
use crate::Input;
use crate::shape::{Numbers, check_limits, checked};
use crate::usage::{Root, Usage, Uses};

/// A length of which nothing is known. All such are equal, so the sides of matrices agree.
pub(crate) const DIMENSION: u32 = 16;

const OFFSET: &str = "offset base start first index idx id layer level pad";
pub(super) const COUNT: &str = "count num n len length size";
/// The bound of a loop that walks no array.
const TURNS: u32 = 4;

pub(super) struct Guess {
    pub(super) value: Input,
    pub(super) others: Vec<Input>,
    pub(super) role: Role,
}

pub(super) fn guess_of(
    value: impl Into<Input>,
    others: impl IntoIterator<Item = impl Into<Input>>,
) -> Guess {
    let others = others.into_iter().map(Into::into).collect();
    Guess { value: value.into(), others, role: Role::Other }
}

pub(super) fn only(value: impl Into<Input>) -> Guess {
    Guess { value: value.into(), others: Vec::new(), role: Role::Other }
}

/// The values on either side of its tests that its type can hold.
fn cases(leaf: &Leaf) -> Vec<f64> {
    let Numbers { scalar, limits, .. } = leaf.numbers;
    let fits = |&case: &f64| check_limits(limits, case).and(checked(scalar, case)).is_ok();
    leaf.uses.cases.iter().copied().filter(fits).collect()
}

fn all_masks(uses: &Uses) -> u32 {
    uses.masks.iter().fold(0, |all, mask| all | mask) & i32::MAX.cast_unsigned()
}

/// An integer of 8 or 16 bits is mostly a code or a few packed fields, so all its values occur.
pub(super) fn narrow(leaf: &Leaf, [low, high]: [f64; 2]) -> Guess {
    match leaf.setting {
        Setting::Single => guess_of(4_u32, cases(leaf).into_iter().chain([1.0, 0.0])),
        _ => guess_of(Input::range(low, high), [127, 15, 3].map(|high| Input::range(0, high))),
    }
}

/// One value, for a uniform.
pub(super) fn single(leaf: &Leaf, usage: &Usage, extent: &Extent) -> Guess {
    let Leaf { name, uses, numbers, .. } = leaf;
    if numbers.scalar == Scalar::Bool {
        return guess_of(true, [false]);
    }
    let cases = cases(leaf);
    let or_tested = |value: u32, others: &[u32]| {
        guess_of(value, cases.iter().copied().chain(others.iter().map(|&other| other.into())))
    };
    let [width, height] = extent.size;
    let is_offset = name.has(OFFSET) && !name.has(COUNT);
    let is_only_tested = uses.is_only_tested();
    let bounds_a_loop = uses.limits.iter().any(|(root, _)| matches!(root, Root::Local(..)));

    if uses.float {
        only(0.75_f32.to_bits())
    } else if numbers.rows > 1 {
        let sides = if extent.has_pictures { [width, height, 1] } else { extent.items };
        let sides = match numbers.rows {
            _ if is_offset || name.has("origin") => vec![0; numbers.rows],
            4 if name.has("viewport") => vec![0, 0, width, height],
            4 => vec![DIMENSION; 4],
            rows => sides[..rows].to_vec(),
        };
        guess_of(Input::numbers(sides), [4_u32, 1, 0])
    } else if let Some(fitting) = fitting_count(uses, usage, extent).filter(|_| !is_offset) {
        Guess { role: Role::Count, ..or_tested(fitting, &[DIMENSION, 4]) }
    } else if !uses.masks.is_empty() && is_only_tested {
        let each = uses.masks.iter().map(|mask| mask & all_masks(uses)).take(8);
        guess_of(all_masks(uses), std::iter::once(0).chain(each))
    } else if let Some(&case) = cases.iter().find(|&&case| case > 0.0).filter(|_| is_only_tested) {
        guess_of(case, cases.clone())
    } else if is_offset || uses.fixed_length.is_some() {
        or_tested(0, &[1, 4, DIMENSION])
    } else if extent.has_pictures && name.has("width height") {
        or_tested(if name.has("width") { width } else { height }, &[DIMENSION])
    } else if bounds_a_loop && extent.has_pictures {
        or_tested(TURNS, &[1, DIMENSION])
    } else if uses.shifts {
        or_tested(2, &[0])
    } else {
        let across = extent.workgroups[0] * extent.workgroup_size[0];
        Guess { role: Role::Dimension, ..or_tested(DIMENSION, &[1, 4, 64, 256, across.max(2)]) }
    }
}

/// The count of what it is the bound of: invocations, workgroups, or an array that a loop walks.
fn fitting_count(uses: &Uses, usage: &Usage, extent: &Extent) -> Option<u32> {
    let axes = |builtin| limited_axes(uses, builtin);
    let product = |axes: Vec<usize>, sides: [u32; 3]| {
        axes.into_iter().map(|axis| sides[axis]).reduce(u32::saturating_mul)
    };
    let (group, local) = (axes(BuiltIn::WorkGroupId), axes(BuiltIn::LocalInvocationId));
    let is_local = !local.is_empty() || !axes(BuiltIn::LocalInvocationIndex).is_empty();
    product(axes(BuiltIn::GlobalInvocationId), extent.items)
        .or_else(|| product(group, if is_local { extent.items } else { extent.workgroups }))
        .or_else(|| walked_length(uses, usage, extent))
        .or_else(|| is_local.then(|| extent.workgroup_size[0].max(DIMENSION)))
}

/// The shortest array that is walked by a loop whose bound it is.
fn walked_length(uses: &Uses, usage: &Usage, extent: &Extent) -> Option<u32> {
    let walked = uses.limits.iter().filter_map(|(root, path)| {
        let counter = usage.at(*root, path);
        let given = counter.indexes.iter().filter_map(|buffer| extent.lengths.get(buffer));
        let fixed = counter.fixed_length.map(|length| length.min(DIMENSION as usize));
        given.copied().min().or(fixed).filter(|_| matches!(root, Root::Local(..)))
    });
    walked.min().map(|length| length as u32)
}

/// The axes of a builtin id that a value is the bound of.
pub(crate) fn limited_axes(uses: &Uses, builtin: BuiltIn) -> Vec<usize> {
    let ids = uses.limits.iter().filter(|(root, _)| *root == Root::Builtin(builtin));
    ids.map(|(_, path)| path.first().copied().unwrap_or(0)).dedup().collect()
}

/// Many values, for the elements of an array, the texels of a texture or the calls of a function.
pub(super) fn many(leaf: &Leaf, usage: &Usage, extent: &Extent) -> Guess {
    let Leaf { name, uses, numbers, .. } = leaf;
    let up_to = |high: u32| Input::range(0, high);
    let smaller = [up_to(15), up_to(3), Input::range(1, 4), Input::from(0_u32)];
    let cases = cases(leaf);
    let is_word = numbers.scalar == Scalar::U32;
    let last = leaf.length.unwrap_or(256).max(2) as u32 - 1;
    let indexed = uses.indexes.iter().filter_map(|buffer| extent.lengths.get(buffer));
    let indexed = indexed.copied().chain(uses.fixed_length).min().map(|length| length as u32 - 1);
    let in_turn = |last, step: u32| up_to(last).or("step", step);

    match leaf.builtin {
        _ if numbers.scalar == Scalar::Bool => only(up_to(1)),
        _ if numbers.atomic => only(0_u32),
        Some(BuiltIn::VertexIndex) => {
            let last = indexed.unwrap_or(if uses.indexes.is_empty() { 5 } else { last });
            guess_of(in_turn(last, 1), [in_turn(3, 1), in_turn(2, 1)])
        }
        Some(BuiltIn::InstanceIndex) => guess_of(up_to(indexed.unwrap_or(3).min(3)), [0_u32]),
        Some(_) => only(0_u32),
        None if is_word && uses.halves => {
            guess_of(Input::range(-1, 1).or("packed", "f16"), smaller)
        }
        None if is_word && uses.float => guess_of(Input::range(-1, 1).or("packed", "f32"), smaller),
        None if indexed.is_some_and(|indexed| indexed < last) => {
            guess_of(up_to(indexed.unwrap_or(0)), smaller)
        }
        None if leaf.length.is_some() && name.has("offset") => {
            guess_of(up_to(u32::MAX / 2).or("step", 2_u32), smaller)
        }
        // Each index comes once, so that a scatter has no race.
        None if leaf.length.is_some()
            && (!uses.indexes.is_empty() || name.has("indices index")) =>
        {
            let step = [7, 11, 13].into_iter().find(|step| !(last + 1).is_multiple_of(*step));
            guess_of(in_turn(last, step.unwrap_or(1)), smaller)
        }
        // Four of them are mostly the bytes of one word, which the GPU has taken apart.
        None if is_word && uses.bits && leaf.is_attribute && numbers.rows == 4 => {
            guess_of(up_to(255), smaller)
        }
        None if is_word && (uses.bits || name.has("color colour")) && !name.has(OFFSET) => {
            guess_of(up_to(u32::MAX), [up_to(255)].into_iter().chain(smaller))
        }
        None if !uses.computed && (!cases.is_empty() || !uses.masks.is_empty()) => {
            let high = cases.iter().copied().fold(f64::from(all_masks(uses)), f64::max);
            let low = cases.iter().copied().fold(0.0, f64::min);
            guess_of(Input::range(low, high), cases.into_iter().map(Input::from).chain(smaller))
        }
        None if name.has(COUNT) || !uses.limits.is_empty() => {
            let walked = walked_length(uses, usage, extent);
            guess_of(Input::range(1, walked.unwrap_or(8).min(8)), smaller)
        }
        None if uses.shifts || name.has(OFFSET) => guess_of(up_to(15), smaller),
        None if uses.positive => guess_of(Input::range(1, 255), smaller),
        None if is_word || uses.addresses => guess_of(up_to(255), smaller),
        None if leaf.setting == Setting::Swept => guess_of(Input::range(-16, 16), smaller),
        None => guess_of(Input::range(-100, 100), smaller),
    }
}
