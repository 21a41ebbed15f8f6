//! Words for how far the wrong values are off, and where they lie.

use super::swept::Swept;

/// Wrong values that span less than this share of a variable's range are said to gather there.
const GATHERED: f64 = 0.8;

/// "is 2 times the right one", or the range of `ratios` if they differ.
pub(super) fn ratio(mut ratios: Vec<f64>) -> String {
    ratios.retain(|ratio| ratio.is_finite());
    ratios.sort_by(f64::total_cmp);
    // The last hundredth at each end is mostly the rounding of values near zero.
    let at = |share: f64| ratios.get((share * ratios.len() as f64) as usize).copied();
    match [0.01, 0.5, 0.99].map(at) {
        [Some(low), Some(middle), Some(high)]
            if high - low <= 0.05 * (middle - 1.0).abs().min(middle.abs()) =>
        {
            format!("is {} times the right one", figure(middle))
        }
        [Some(low), _, Some(high)] => {
            format!("is from {} to {} times the right one", figure(low), figure(high))
        }
        _ => "is off".into(),
    }
}

/// Where the wrong inputs lie. Each of `variables` is a name, and its place among the arguments.
pub(super) fn whereabouts(swept: &Swept, variables: &[(&str, usize)]) -> String {
    let wrong = swept.wrong_inputs();
    let gathered = |&(name, at): &(&str, usize)| {
        let (low, high) = extent(wrong.iter().map(|&input| swept.arguments[input][at].into()));
        let (least, most) = extent(swept.arguments.iter().map(|input| input[at].into()));
        (high - low < GATHERED * (most - least)).then(|| match [low, high].map(figure) {
            [low, high] if low == high => format!("{name} is {low}"),
            [low, high] => format!("{name} is from {low} to {high}"),
        })
    };
    match variables.iter().filter_map(gathered).collect::<Vec<_>>().join(" and ") {
        places if places.is_empty() => "across the domain".into(),
        places => format!("only where {places}"),
    }
}

/// The least and the greatest of those that are numbers.
pub(super) fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)))
}

/// Four significant digits, without the zeros at the end.
pub(super) fn figure(number: f64) -> String {
    let rounded: f64 = format!("{number:.3e}").parse().unwrap_or(number);
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
