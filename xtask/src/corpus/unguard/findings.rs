//! What the CPU found in one shader, and what of that an edit brought about.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::corpus::launch::Ending;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum State {
    #[default]
    NotLoaded,
    Ended,
    /// It reached the work limit, or the time limit.
    Endless,
    Crashed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Grade {
    Hazard,
    Assumption,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Place {
    /// Left out for the file that is edited, whose copies have other names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub line: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub function: String,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Finding {
    pub grade: Grade,
    kind: String,
    #[serde(flatten)]
    pub place: Place,
    message: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    when: String,
    /// The paths of the inputs, without their values.
    needs: BTreeSet<String>,
    pub related: Vec<Place>,
}

#[derive(Default)]
pub(super) struct Findings {
    pub state: State,
    pub message: String,
    pub unreached: Vec<Place>,
    all: Vec<Finding>,
}

impl Findings {
    /// `file` is the case's last.
    pub(super) fn new(ending: &Ending, file: &Path) -> Self {
        let state = match ending {
            Ending::Report(report) => return Self::of_result(&report["results"][0], file),
            Ending::Refused => State::NotLoaded,
            Ending::Crashed => State::Crashed,
            Ending::Hung => State::Endless,
        };
        Self { state, ..Self::default() }
    }

    fn of_result(result: &Value, file: &Path) -> Self {
        let place = |value: &Value| Place {
            file: Some(text(&value["file"])).filter(|it| !file.ends_with(it)),
            line: value["line"].as_u64().unwrap_or(0) as usize,
            function: text(&value["function"]),
        };
        let finding = |grade, value: &Value| Finding {
            grade,
            kind: text(&value["kind"]),
            place: place(value),
            message: text(&value["message"]),
            when: text(&value["when"]),
            needs: paths(&value["needs"]).into_iter().collect(),
            related: list(&value["related"]).map(place).collect(),
        };
        let hazards = list(&result["hazards"]).map(|it| finding(Grade::Hazard, it));
        let assumptions = list(&result["assumptions"]).map(|it| finding(Grade::Assumption, it));
        let (all, message): (Vec<_>, _) =
            (hazards.chain(assumptions).collect(), text(&result["message"]));
        let state = if message.contains("past the work limit") {
            State::Endless
        } else if result["values"].is_object() || !all.is_empty() {
            State::Ended
        } else if result["cause"] == "could-not-run" {
            State::Crashed
        } else {
            State::NotLoaded
        };
        Self { state, message, unreached: list(&result["unreached"]).map(place).collect(), all }
    }

    /// Those that `unedited` lacks.
    pub(super) fn beyond(&self, unedited: &Self) -> Vec<Finding> {
        let key = |it: &Finding| {
            // An assumption's message begins with values, and ends with what goes wrong.
            let problem = it.message.rsplit(": ").next().filter(|_| it.grade == Grade::Assumption);
            (
                it.grade,
                it.kind.clone(),
                it.place.file.clone(),
                it.place.line,
                it.needs.clone(),
                problem.map(str::to_owned),
            )
        };
        let known: Vec<_> = unedited.all.iter().map(key).collect();
        self.all.iter().filter(|it| !known.contains(&key(it))).cloned().collect()
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The dotted path of each value in nested objects.
fn paths(value: &Value) -> Vec<String> {
    let below = |(key, value): (&String, &Value)| match value {
        Value::Object(_) => paths(value).iter().map(|path| format!("{key}.{path}")).collect(),
        _ => vec![key.clone()],
    };
    value.as_object().into_iter().flatten().flat_map(below).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn found(file: &str, list: &str, needs: Value) -> Findings {
        let finding = json!({"file": file, "line": 3, "kind": "domain", "needs": needs});
        Findings::of_result(&json!({list: [finding]}), Path::new(file))
    }

    #[test]
    fn a_finding_is_new_by_its_grade_or_its_inputs_and_not_by_their_values() {
        let unedited = found("/a.wgsl", "hazards", json!({"u": {"n": 0}}));
        let new = |list, needs| found("/edit1_a.wgsl", list, needs).beyond(&unedited).len();
        assert_eq!(new("hazards", json!({"u": {"n": 7}})), 0);
        assert_eq!(new("hazards", json!({"u": {"m": 0}})), 1);
        assert_eq!(new("assumptions", json!({"u": {"n": 0}})), 1);
    }
}
