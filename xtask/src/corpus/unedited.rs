//! Judges every entry point as it was published, on made-up inputs, and prints a table.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::outcome::Outcome;
use super::{Arguments, Package, percent};

/// Gives an exit code.
pub(super) fn run(
    lantern: &Path,
    cache: &Path,
    packages: &[Package],
    arguments: &Arguments,
) -> Result<i32> {
    let (mut rows, mut all) = (Vec::new(), Vec::new());
    for package in packages {
        let (folder, first) = (cache.join("cases").join(&package.name), all.len());
        fs::create_dir_all(&folder)?;
        for (name, text) in package.cases(cache)? {
            let case = folder.join(format!("{name}.toml"));
            fs::write(&case, text)?;
            let outcome = match Outcome::stored(&case).filter(|_| arguments.resumes) {
                Some(outcome) => outcome,
                None => Outcome::of_run(lantern, &case, &arguments.options)?,
            };
            eprintln!("{}/{name}: {:.1} s {}", package.name, outcome.seconds, outcome.remark);
            all.push(outcome);
        }
        rows.push(row(&format!("`{}`", package.name), &all[first..]));
    }
    eprintln!("The cases and their reports are in {}\n", cache.join("cases").display());
    println!(
        "| package | entry points | loaded | judged | narrow | fully reached | lines reached \
         | with hazards | with assumptions | failures | time |"
    );
    println!("| --- |{}\n{}\n{}", " ---: |".repeat(10), rows.join("\n"), row("all", &all));
    Ok(all.iter().any(|outcome| outcome.has_failed).into())
}

fn row(name: &str, outcomes: &[Outcome]) -> String {
    let count = |is_so: fn(&Outcome) -> bool| outcomes.iter().filter(|it| is_so(it)).count();
    let sum = |of: fn(&Outcome) -> u64| outcomes.iter().filter(|it| it.is_loaded).map(of).sum();
    let (loaded, judged) = (count(|it| it.is_loaded), count(|it| it.is_judged));
    let reached = count(|it| it.is_judged && it.is_fully_reached);
    let lines = percent(sum(|it| it.reached_lines), sum(|it| it.lines));
    let (hazards, failures) = (count(|it| it.has_hazard), count(|it| it.has_failed));
    let assumptions = count(|it| it.has_assumption);
    let shares = outcomes.iter().filter(|it| it.is_judged).map(|it| it.narrow_share);
    let narrow = 100.0 * shares.sum::<f64>() / judged.max(1) as f64;
    let (total, seconds) = (outcomes.len(), outcomes.iter().map(|it| it.seconds).sum::<f64>());
    format!(
        "| {name} | {total} | {loaded} | {judged} | {narrow:.0}% | {reached} | {lines} \
         | {hazards} | {assumptions} | {failures} | {seconds:.0} s |"
    )
}
