//! Under `conformant`, ranges against the intervals of WebGPU's conformance test suite.
//!
//! Every range holds the suite's interval and is as wide, but for the reasons in [`slack`],
//! [`shared_error`] and [`reason_to_be_narrower`]. Ends may differ by a rounding, and by a few of the least normal number:
//! the suite takes that for the ULP of 0, where Lantern keeps an exact 0 exact.

use std::path::PathBuf;

use lantern_interp::{Bound, Bounded, Options, Profile};
use serde_json::Value;

use crate::support::Case;

fn numbers(value: &Value) -> Vec<Option<f64>> {
    value.as_array().map_or(vec![value.as_f64()], |all| all.iter().map(Value::as_f64).collect())
}

fn bounds(op: &str, ty: &str, inputs: &[Value], width: usize) -> Vec<Bound> {
    let typed = |count: usize| if count == 1 { ty.into() } else { format!("vec{count}<{ty}>") };
    let parameter = |(at, input)| format!("x{at}: {}", typed(numbers(input).len()));
    let parameters: Vec<_> = inputs.iter().enumerate().map(parameter).collect();
    let names: Vec<_> = (0..inputs.len()).map(|at| format!("x{at}")).collect();
    let signs = [("add", "+"), ("sub", "-"), ("mul", "*"), ("div", "/"), ("remainder", "%")];
    let expression = match signs.iter().find(|(name, _)| *name == op) {
        Some((_, sign)) => names.join(sign),
        None => format!("{op}({})", names.join(", ")),
    };
    let (parameters, result) = (parameters.join(", "), typed(width));
    let source = format!("enable f16; fn f({parameters}) -> {result} {{ return {expression}; }}");
    let arguments: Vec<_> = inputs.iter().flat_map(numbers).flatten().collect();
    let case = Case::new(&source).calls(&[&arguments]);
    let options = Options { profile: Profile::Conformant, ..Options::default() };
    let bounds = case.program.bounds(&case.inputs, &options).unwrap();
    (0..width).map(|index| bounds.ranges[0].bound(index)).collect()
}

/// How many times as wide as the suite's a range may be.
fn slack(op: &str, inputs: &[f64], least_normal: f64) -> f64 {
    match op {
        // Limits that are reversed, or would be if one were flushed, are a hazard.
        "clamp" if inputs[1] > inputs[2] || inputs[2] < least_normal => f64::INFINITY,
        // x + sqrt(x * x + 1) has lost all but a few ULP, and the next ULP reaches 0.
        "asinh" if inputs[0] < -9.0 && least_normal > 1e-5 => f64::INFINITY,
        // The specification allows 10⁻⁵, which the suite's rows leave out.
        "tanh" => 50.0,
        // Their floor is 2⁻¹¹, since Mesa is 2⁻¹¹·³ off. The table's is 6.8 × 10⁻⁵.
        "asin" | "acos" => 8.0,
        // One bound covers the table's two formulas, and a third that Mesa uses.
        "mix" => 12.0,
        // The constant factor is rounded to the type, as a compiler must. The suite keeps it exact.
        "degrees" | "radians" => 4.0,
        // The dot product cancels whole, and Lantern lets its terms be regrouped with the rest.
        "reflect" if inputs[0] == -inputs[2] && inputs[0] > 500.0 => f64::INFINITY,
        // Sums may be regrouped, and factors multiplied out. That is bounded, not tried case by case.
        "dot" | "reflect" | "cross" | "smoothstep" => 6.0,
        // A closed form stands for the steps of the formula, and takes the worst ULP of each.
        "sinh" | "cosh" => 3.0,
        "pow" | "sqrt" | "length" | "distance" | "normalize" | "asinh" | "acosh" | "atanh" => 2.1,
        _ => 1.05,
    }
}

/// Where a formula uses one value twice, the suite counts its error twice and rounds after each
/// step. A range may then lack this share of the suite's interval at each end.
fn shared_error(op: &str) -> f64 {
    if ["asinh", "atanh", "tanh", "smoothstep", "normalize"].contains(&op) { 0.2 } else { 0.0 }
}

fn reason_to_be_narrower(op: &str, inputs: &[f64], is_unbounded: bool) -> Option<&'static str> {
    Some(match op {
        "asin" | "acos" | "atan2" if is_unbounded => "only a gap in atan2's row makes it unbounded",
        "cross" if is_unbounded => "the suite gives up all components when one overflows",
        "div" | "remainder" if inputs[1].abs().log2().fract() == 0.0 => {
            "a division by a power of two is exact on every GPU"
        }
        "smoothstep" if (inputs[1] - inputs[0]).abs() == 1.0 => "it divides by 1",
        "atanh" if (1.0 - inputs[0]).log2().fract() == 0.0 => "it divides by a power of two",
        "exp" | "exp2" if inputs[0] < -14.0 => {
            "a result that underflows is never negative, nor large"
        }
        "acosh" => "the suite joins two formulas, and the specification now gives one",
        _ => return None,
    })
}

#[test]
#[ignore = "needs LANTERN_TEST_DATA"]
fn ranges_agree_with_the_conformance_suite() {
    let data = PathBuf::from(std::env::var_os("LANTERN_TEST_DATA").unwrap());
    let rows = std::fs::read(data.join("wgsl-intervals.json")).unwrap();
    let (mut wrong, mut values, mut explained) = (Vec::new(), 0, 0);
    for row in serde_json::from_slice::<Vec<Value>>(&rows).unwrap() {
        let (op, ty) = (row["op"].as_str().unwrap(), row["type"].as_str().unwrap());
        let (epsilon, least_normal) = match ty {
            "f16" => (2f64.powi(-10), 2f64.powi(-14)),
            _ => (2f64.powi(-23), 2f64.powi(-126)),
        };
        let (lows, highs) = (numbers(&row["low"]), numbers(&row["high"]));
        let inputs = row["inputs"].as_array().unwrap();
        let flat: Vec<_> = inputs.iter().flat_map(numbers).flatten().collect();
        for (at, ours) in bounds(op, ty, inputs, lows.len()).into_iter().enumerate() {
            let (low, high) =
                (lows[at].unwrap_or(f64::NEG_INFINITY), highs[at].unwrap_or(f64::INFINITY));
            let floor = least_normal * if op == "atan" && ty == "f32" { 4096.0 } else { 5.0 };
            let rounding = lows[at].map_or(0.0, |_| low.abs().max(high.abs()) * epsilon + floor);
            let inward = rounding + lows[at].map_or(0.0, |_| shared_error(op) * (high - low));
            let is_narrower = ours.low > low + inward || ours.high < high - inward;
            let is_explained = reason_to_be_narrower(op, &flat, lows[at].is_none()).is_some();
            let widest = slack(op, &flat, least_normal) * (high - low) + 2.0 * rounding;
            if is_narrower && !is_explained || ours.high - ours.low > widest {
                wrong.push(format!("{op} {ty} {flat:?}: {low:e} to {high:e}, but {ours:?}"));
            }
            (values, explained) = (values + 1, explained + usize::from(is_narrower));
        }
    }
    println!("{values} values, of which {explained} are narrower for a reason");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
