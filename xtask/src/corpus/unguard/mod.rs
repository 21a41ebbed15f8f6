//! Removes one guard at a time from the corpus's shaders, and counts the edits that Lantern reports.

mod bench;
mod checks;
mod draw;
mod entry;
mod findings;
mod functions;
mod guard;
mod limits;
mod operands;
mod record;
mod table;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;

use self::bench::Bench;
use self::draw::Draw;
use self::entry::Entry;
use self::record::Outcome;
use super::{Arguments, Package};

const RUNS_AT_ONCE: usize = 2;

/// Gives an exit code, which is 1 if Lantern crashed on an edit.
pub(super) fn run(
    lantern: &Path,
    cache: &Path,
    packages: &[Package],
    arguments: &Arguments,
) -> Result<i32> {
    let manifest = arguments.manifest.as_ref().and_then(|path| path.file_stem());
    let name = manifest.map_or("unguard".into(), |stem| format!("unguard-{}", stem.display()));
    let (folder, list) = (cache.join(&name), cache.join(format!("{name}.jsonl")));
    let _ = (fs::remove_dir_all(&folder), fs::remove_file(&list));

    // The edited copies stay in a mirror, where no later run can take them for a package's shaders.
    let (mirror, mut entries) = (folder.join("packages"), Vec::new());
    for package in packages {
        package.mirror(cache, &mirror)?;
        for (name, case) in package.cases(&mirror)? {
            entries.push(Entry::new(&package.name, name, &case)?);
        }
    }
    let bench = Bench::new(lantern, &folder, &entries, &arguments.options)?;
    let mut draw = Draw::new(&entries, arguments.seed)?;
    eprintln!("Drawing from {} distinct guards", draw.left());

    // In rounds, so that the draw does not depend on which run ends first.
    let (mut records, mut voids) = (Vec::new(), BTreeMap::<_, usize>::new());
    loop {
        let edits: Vec<_> = draw.by_ref().take(arguments.edits - records.len()).collect();
        if edits.is_empty() {
            break;
        }
        let results = in_parallel(&edits, |edit| {
            let result = bench.judge(edit)?;
            let words = match &result {
                Ok(record) => {
                    format!("line {}: {}", record.line, serde_json::to_string(&record.outcome)?)
                }
                Err(void) => void.words().into(),
            };
            let Entry { package, name, .. } = &entries[edit.entry];
            eprintln!("{} {package}/{name}: {:?}, {words}", edit.number, edit.guard.kind);
            Ok(result)
        })?;
        for (edit, result) in edits.iter().zip(results) {
            match result {
                Ok(record) => records.push(record),
                Err(void) => {
                    draw.strike(edit);
                    *voids.entry(void).or_default() += 1;
                }
            }
        }
    }

    let lines = records.iter().map(|record| Ok(serde_json::to_string(record)? + "\n"));
    fs::write(&list, lines.collect::<Result<String>>()?)?;
    for (void, count) in voids {
        eprintln!("{count} not counted: {}", void.words());
    }
    let crashes: Vec<_> = records.iter().filter(|it| it.outcome == Outcome::Crashed).collect();
    crashes.iter().for_each(|it| eprintln!("CRASHED: {}", it.case.display()));
    eprintln!("The edits are listed in {}\n", list.display());
    print!("{}", table::tables(&records));
    Ok((!crashes.is_empty()).into())
}

/// The results are in the order of the items.
fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let worker = || -> Result<Vec<_>> {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let own = indices.take_while(|&index| index < items.len());
        own.map(|index| Ok((index, work(&items[index])?))).collect()
    };
    let mut results = BTreeMap::new();
    thread::scope(|scope| {
        for worker in [(); RUNS_AT_ONCE].map(|()| scope.spawn(worker)) {
            results.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(results.into_values().collect())
    })
}
