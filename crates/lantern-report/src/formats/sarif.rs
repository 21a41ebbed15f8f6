//! `hazards.sarif`: a run's hazards in SARIF 2.1.0, for code scanning and for editors.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::repository::repository_path;
use super::{to_json, words};
use crate::{CaseResult, Hazard, Place, Report};

pub(crate) fn sarif(report: &Report) -> String {
    let mut hazards = words::distinct_hazards(report);
    // GitHub does not read SARIF's `suppressions`, and would open an alert for each of these.
    hazards.retain(|(hazard, _)| hazard.allowed.is_none());
    let kinds: BTreeSet<_> = hazards.iter().map(|(hazard, _)| &hazard.kind).collect();
    let rules: Vec<_> = kinds.into_iter().map(|kind| rule(kind)).collect();
    let results: Vec<_> = hazards.iter().map(|(hazard, result)| finding(hazard, result)).collect();
    let driver = json!({ "name": "Lantern", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    let run = json!({ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results });
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    to_json(&json!({ "$schema": schema, "version": "2.1.0", "runs": [run] })) + "\n"
}

fn rule(kind: &str) -> Value {
    let about = format!(
        "Correct GPUs may give different results here. Lantern's manual explains the {kind} \
         hazard and its cures in docs/hazards.md."
    );
    json!({
        "id": kind,
        "shortDescription": { "text": format!("{kind} hazard in a shader") },
        "fullDescription": { "text": about },
        "help": { "text": about },
    })
}

fn finding(hazard: &Hazard, result: &CaseResult) -> Value {
    let lines =
        [vec![hazard.message.clone()], hazard.notes(), vec![format!("case: {}", result.case)]];
    let related = hazard.related.iter().enumerate().map(|(index, remark)| {
        let mut location = location(&remark.place);
        (location["id"], location["message"]) = (json!(index + 1), message(&remark.message));
        location
    });
    json!({
        "ruleId": hazard.kind,
        "level": hazard.severity(),
        "message": message(&lines.concat().join("\n")),
        "locations": [location(&hazard.place)],
        "relatedLocations": related.collect::<Vec<_>>(),
    })
}

/// In SARIF's plain text, `[a](b)` is a link unless its brackets are escaped.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "\\](") })
}

fn location(place: &Place) -> Value {
    let artifact = json!({ "uri": uri(&repository_path(&place.file)) });
    // GitHub refuses a result that has no line.
    let mut region = json!({ "startLine": place.line.unwrap_or(1) });
    if let Some(column) = place.column {
        region["startColumn"] = json!(column);
    }
    let mut location =
        json!({ "physicalLocation": { "artifactLocation": artifact, "region": region } });
    if let Some(function) = &place.function {
        location["logicalLocations"] = json!([{ "name": function, "kind": "function" }]);
    }
    location
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    path.bytes().map(encode).fold(scheme.to_owned(), |uri, part| uri + &part)
}
