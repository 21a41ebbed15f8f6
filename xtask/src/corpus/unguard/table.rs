//! Counts the edits that were reported.

use std::collections::BTreeMap;

use super::findings::Grade;
use super::record::{Outcome, Record};
use crate::corpus::percent;

/// One table by kind of guard, and one by package.
pub(super) fn tables(records: &[Record]) -> String {
    let (mut kinds, mut packages) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for record in records {
        kinds.entry(record.kind).or_default().push(record);
        packages.entry(&record.package).or_default().push(record);
    }
    let kinds = kinds.iter().map(|(kind, its)| row(&format!("{kind:?}").to_lowercase(), its));
    let packages = packages.iter().map(|(name, its)| row(&format!("`{name}`"), its));
    let all = row("all", &Vec::from_iter(records));
    let table = |title, rows: String| {
        let columns = "edits | reported | at its line | as a hazard | as an assumption";
        format!("| {title} | {columns} |\n| --- |{}\n{rows}{all}", " ---: |".repeat(5))
    };
    [table("guard", kinds.collect()), table("package", packages.collect())].join("\n")
}

fn row(name: &str, records: &[&Record]) -> String {
    let count = |is_so: fn(&Record) -> bool| records.iter().filter(|it| is_so(it)).count() as u64;
    let edits = records.len() as u64;
    let [reported, at_line] =
        [count(Record::is_reported), count(|it| it.outcome == Outcome::AtItsLine)]
            .map(|part| format!("{part} ({})", percent(part, edits)));
    let hazards = count(|it| it.grade == Some(Grade::Hazard));
    let assumptions = count(|it| it.grade == Some(Grade::Assumption));
    format!("| {name} | {edits} | {reported} | {at_line} | {hazards} | {assumptions} |\n")
}
