//! What is said about a shader: its hazards, and how much of it was judged.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use itertools::Itertools;

use super::Lines;
use crate::formats::text::{counted, grouped, joined, percent};
use crate::{
    CaseResult, Class, Coverage, Entry, Hazard, Number, Observed, Place, Remark, Report,
    ValueCounts,
};

/// The label of a line whose text is a whole compiler's message.
pub(in crate::formats) const HAZARD: &str = "hazard";

/// The page and `report.json` have them all.
const MAX_SURVIVORS: usize = 5;
const MAX_MADE_UP: usize = 24;
const MAX_ASSUMPTIONS: usize = 12;

impl Hazard {
    /// Its kind and its message.
    pub fn title(&self) -> String {
        format!("{} hazard: {}", self.kind, self.message)
    }

    /// What is said under the source line: the trigger, the example, the damage and the cure.
    pub fn notes(&self) -> Vec<String> {
        let note = |label, text: &str| (!text.is_empty()).then(|| format!("{label}: {text}"));
        let notes = [
            (!self.when.is_empty()).then(|| format!("when {}", self.when)),
            note("example", &self.example),
            note("seen", &self.observed.as_ref().map(seen).unwrap_or_default()),
            (self.count > 0).then(|| format!("it spoils {}", counted(self.count, &self.unit))),
            note("help", &self.cure),
            note("allowed", self.allowed.as_deref().unwrap_or_default()),
        ];
        notes.into_iter().flatten().collect()
    }

    /// In the words of compilers and of SARIF. One that is new since the baseline fails the run.
    pub(crate) fn severity(&self) -> &'static str {
        match (self.fails, &self.allowed) {
            (true, _) => "error",
            (false, None) if self.new => "error",
            (false, None) => "warning",
            (false, Some(_)) => "note",
        }
    }

    /// The lowest deserves the first look.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        (!self.fails, self.allowed.is_some(), !self.new)
    }

    /// The other places that take part, and the notes.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let related = self.related.iter().map(|it| format!("{}: {}", it.place, it.message));
        related.chain(self.notes()).collect()
    }
}

/// As a compiler would print it. Without its `text` there is no source line to show.
impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.text.is_empty() {
            return f.write_str(self.text.trim_end());
        }
        write!(f, "{}: {}\n  ┌─ {}", self.severity(), self.title(), self.place)?;
        self.remarks().iter().try_for_each(|remark| write!(f, "\n  = {remark}"))
    }
}

/// Such as `color[3,4].r is NaN on lavapipe, and 0 on swiftshader`.
fn seen(Observed { value, adapters }: &Observed) -> String {
    let each: Vec<_> = adapters.iter().map(|(id, given)| format!("{given} on {id}")).collect();
    match &each[..] {
        [] => String::new(),
        [only] => format!("{value} is {only}"),
        [others @ .., last] => format!("{value} is {}, and {last}", others.join(", ")),
    }
}

/// Those that fail come first. Given the report's folder `out`, each says how to repeat it.
pub(in crate::formats) fn hazards(result: &CaseResult, out: Option<&Path>) -> Lines {
    let told = |hazard: &Hazard| {
        let text = hazard.to_string();
        let Some((case, out)) = hazard.case.as_ref().zip(out) else { return text };
        // It lines up with the other notes, which are indented by the width of a line number.
        let is_note = |row: &&str| row.starts_with(' ') && row.trim_start().starts_with("= ");
        let indent = text.lines().find(is_note).and_then(|row| row.find('=')).unwrap_or(2);
        format!("{text}\n{:indent$}= repeat: {}", "", repetition(&case.within(out)))
    };
    let mut lines = Lines::default();
    lines.add_each(HAZARD, result.hazards.iter().sorted_by_key(|it| !it.fails).map(told));
    lines
}

/// The command that runs a stored case. It writes to another folder, or it would tidy the case away.
fn repetition(case: &Path) -> String {
    let path = case.to_string_lossy();
    let path = if path.starts_with('-') { format!("./{path}").into() } else { path };
    let path = shlex::try_quote(&path).unwrap_or_default();
    format!("lantern run {path} --strict --out lantern-out/again")
}

/// What a shader needs of its host, in a line each.
pub(in crate::formats) fn assumptions(result: &CaseResult) -> Lines {
    let each = result.assumptions.iter().flatten().map(|it| {
        format!("{}: {}", Place { column: None, function: None, ..it.place.clone() }, it.message)
    });
    let mut lines = Lines::default();
    lines.add_each("assumes", first_of(&each.collect::<Vec<_>>(), MAX_ASSUMPTIONS));
    lines
}

/// Each hazard of a run once, the gravest first, with the first result in which it is that grave.
pub(in crate::formats) fn distinct_hazards(report: &Report) -> Vec<(&Hazard, &CaseResult)> {
    let of_results = report.results.iter().map(|it| it.hazards.iter().zip(std::iter::repeat(it)));
    let mut all: Vec<_> = of_results.flatten().collect();
    all.sort_by_key(|(hazard, _)| {
        (&hazard.place, &hazard.kind, hazard.rank(), hazard.observed.is_none())
    });
    all.dedup_by_key(|(hazard, _)| (&hazard.place, &hazard.kind));
    all.sort_by_key(|(hazard, _)| hazard.rank());
    all
}

/// A few words for a row of a table, such as `98.9% narrow, 2 hazards`.
pub(in crate::formats) fn tally(result: &CaseResult) -> Option<String> {
    let share = result.values.map(|values| format!("{} narrow", percent(values.narrow_share())));
    let hazards =
        (!result.hazards.is_empty()).then(|| counted(result.hazards.len() as u64, "hazard"));
    let reached = share_reached(result).map(|share| format!("{share} of lines reached"));
    super::facts::listed([share, reached, hazards])
}

/// The share of a shader's lines that were reached, rounded down, unless all were.
pub(in crate::formats) fn share_reached(result: &CaseResult) -> Option<String> {
    let Coverage { lines, reached, .. } = result.coverage.filter(|it| it.reached < it.lines)?;
    Some(format!("{}%", reached.saturating_mul(100) / lines))
}

/// How much of a shader was judged, and on what.
pub(in crate::formats) fn coverage(result: &CaseResult) -> Lines {
    let mut lines = Lines::default();
    lines.add_each("values", result.values.map(classes));
    lines.add_each(
        "sampled",
        result.values.and_then(|it| it.sampled()).map(|ranged| {
            format!(
                "{} values got a range. The narrow, the wide and the mutants are counted on a sample",
                grouped(ranged)
            )
        }),
    );
    let widener = |Remark { place, message }: &Remark| match place.line {
        Some(_) => format!("`{message}`, at {place}"),
        None => format!("`{message}`"),
    };
    lines.add_each("widened by", result.widened_by.as_ref().map(widener));
    lines.add_each("agrees with", &result.agrees_with);
    if !result.made_up.is_empty() {
        lines.add("made up", joined(first_of(&result.made_up, MAX_MADE_UP), ", "));
    }
    if let Some(mutation) = result.mutation.as_ref().filter(|it| it.tried > 0) {
        let [caught, tried] = [mutation.caught, mutation.tried].map(grouped);
        lines.add("mutants", format!("{caught} of {tried} caught"));
        let survivors = mutation.survivors.iter().map(|it| format!("{}: {}", it.place, it.message));
        lines.add_each("not caught", first_of(&survivors.collect::<Vec<_>>(), MAX_SURVIVORS));
    }
    lines.add_each("lines", result.coverage.and_then(reach));
    lines.add_each("search", result.coverage.and_then(search));
    lines.add_each("never reached", stretches(&result.unreached));
    lines
}

fn reach(Coverage { lines, judged, reached, .. }: Coverage) -> Option<String> {
    let of_adapter =
        (judged < reached).then(|| format!("; the adapter ran {} of them", grouped(judged)));
    let of_adapter = of_adapter.unwrap_or_default();
    (lines > 0).then(|| format!("{} of {} reached{of_adapter}", grouped(reached), grouped(lines)))
}

fn search(Coverage { risks, tried, trials, is_cut_short, .. }: Coverage) -> Option<String> {
    let (all, runs) = (counted(risks, "risky operation"), counted(trials, "run"));
    let done = match (risks, trials) {
        (0, 0) => return None,
        (0, _) => format!("no risky operations, in {runs}"),
        (_, 0) => format!("none was made; the inputs ran {} of {all}", grouped(tried)),
        _ => format!("{} of {all} tried, in {runs}", grouped(tried)),
    };
    let advice = "; the budget ran out, and a larger one, such as --search 4, goes further";
    Some(if is_cut_short { done + advice } else { done })
}

fn classes(values: ValueCounts) -> String {
    let counts = [
        (values.narrow, "narrow"),
        (values.wide, "wide"),
        (values.undefined, "undefined"),
        (values.outside, "outside their ranges"),
    ];
    let present = counts.into_iter().enumerate().filter(|(at, (count, _))| *at == 0 || *count > 0);
    let parts = present.map(|(_, (count, class))| format!("{} {class}", grouped(count)));
    format!("{} in all: {}", grouped(values.total), joined(parts, ", "))
}

fn first_of(texts: &[String], most: usize) -> Vec<String> {
    let rest = (texts.len() > most).then(|| format!("and {} more", texts.len() - most));
    texts.iter().take(most).cloned().chain(rest).collect()
}

/// The lines of each file, as in `rim.wgsl:21–23, 40`.
fn stretches(places: &[Place]) -> Vec<String> {
    let (lined, unlined): (Vec<_>, Vec<_>) = places.iter().partition(|it| it.line.is_some());
    let mut files = BTreeMap::<_, Vec<u32>>::new();
    lined.into_iter().for_each(|it| files.entry(&it.file).or_default().extend(it.line));
    let stretch = |lines: &[u32]| match (lines[0], lines[lines.len() - 1]) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}–{last}"),
    };
    let files = files.into_iter().map(|(file, mut lines)| {
        lines.sort_unstable();
        format!("{file}:{}", joined(lines.chunk_by(|a, b| b - a <= 1).map(stretch), ", "))
    });
    files.chain(unlined.into_iter().map(Place::to_string)).dedup().collect()
}

/// A value that was refused.
pub(super) fn entry(entry: &Entry) -> String {
    let name = &entry.name;
    let actual = entry.actual.unwrap_or(entry.reference);
    let is_between = (entry.low.0..=entry.high.0).contains(&actual.0);
    let write = |value: Number<f64>| match entry.unorm8 {
        true => format!("{}/255", Number((value.0 * 25_500.0).round() / 100.0)),
        false => value.to_string(),
    };
    let [actual, reference, low, high] =
        [actual, entry.reference, entry.low, entry.high].map(write);
    let expected = match entry.class {
        Class::Untouched => {
            format!("the shader does not write it, so it should still be {reference}")
        }
        _ if low == high => format!("expected {low}"),
        _ if is_between => {
            format!("expected a value near {low} or near {high}, but none between")
        }
        _ => format!("reference {reference}; allowed {low} to {high}"),
    };
    let inputs = entry.inputs.as_ref().map(|inputs| format!("\n{inputs}")).unwrap_or_default();
    format!("{name} is {actual}; {expected}{inputs}")
}
