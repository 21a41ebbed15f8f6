//! Paired measurements, and how they are printed.

use std::time::{Duration, Instant};

use anyhow::Result;

/// The greatest ratio that is acceptable, and the one that is aimed at.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub(crate) must: Option<f64>,
    pub(crate) aim: f64,
}

impl Goal {
    pub(crate) const fn new(must: f64, aim: f64) -> Self {
        Self { must: Some(must), aim }
    }

    pub(crate) const fn at_most(ratio: f64) -> Self {
        Self::new(ratio, ratio)
    }
}

pub(crate) fn header() {
    println!(
        "{:<58}{:>7}  {:<17}{:>6}{:>6}  {:<8}medians",
        "", "ratio", "range", "must", "aim", "reached"
    );
}

/// Takes `rounds` pairs of times, after one that warms the caches, and prints their ratio.
pub(crate) fn row(
    name: &str,
    goal: Goal,
    rounds: usize,
    mut pair: impl FnMut() -> Result<[Duration; 2]>,
) -> Result<()> {
    pair()?;
    let pairs = (0..rounds)
        .map(|_| Ok(pair()?.map(|time| time.as_secs_f64() * 1e3)))
        .collect::<Result<Vec<_>>>()?;
    print(name, goal, "ms", &pairs);
    Ok(())
}

/// Prints the median ratio of some pairs, with the least and the greatest.
pub(crate) fn print(name: &str, Goal { must, aim }: Goal, unit: &str, pairs: &[[f64; 2]]) {
    let sorted = |value: fn(&[f64; 2]) -> f64| {
        let mut values: Vec<_> = pairs.iter().map(value).collect();
        values.sort_by(f64::total_cmp);
        values
    };
    let (ratios, middle) = (sorted(|[ours, theirs]| ours / theirs), pairs.len() / 2);
    let (ratio, digits) = (ratios[middle], if ratios[middle] < 0.05 { 4 } else { 2 });
    let range = format!("{:.digits$} to {:.digits$}", ratios[0], ratios[pairs.len() - 1]);
    let reached = match must {
        _ if ratio <= aim => "aim",
        Some(must) if ratio <= must => "must",
        Some(_) => "NEITHER",
        None => "no",
    };
    let must = must.map_or("-".to_owned(), |must| format!("{must:.2}"));
    let (ours, theirs) = (sorted(|pair| pair[0])[middle], sorted(|pair| pair[1])[middle]);
    println!(
        "{name:<58}{ratio:>7.digits$}  {range:<17}{must:>6}{aim:>6.2}  {reached:<8}{ours:.1} / {theirs:.1} {unit}"
    );
}

pub(crate) fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let _kept = std::hint::black_box(work());
    start.elapsed()
}
