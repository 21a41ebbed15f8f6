//! Hazards as a compiler would show them, and which of them fail a case.

use itertools::Itertools;
use lantern_interp as interp;
use lantern_report::{Assumption, Hazard, Observed, Place, Remark};
use lantern_source::{Severity, Shader};
use naga::Span;
use serde_json::{Map, Value};

use crate::search::{Finding, Grade};
use crate::{Allowance, Input, Launch, ShaderCase, Stage, Table};

/// Of a hazard that no search has graded.
pub(crate) fn report(case: &ShaderCase, found: &interp::Hazard) -> Hazard {
    warning_or_error(case, &Finding::at_a_glance(&case.launch, found), None)
}

pub(super) fn warning_or_error(
    case: &ShaderCase,
    found: &Finding,
    observed: Option<Observed>,
) -> Hazard {
    let ShaderCase { launch, policy, .. } = case;
    let (hazard, allowance) = (&found.hazard, allowance(case, &found.hazard));
    let fails = found.grade == Grade::Error || policy.strict && hazard.can_fail();
    let context = Hazard {
        fails: fails && allowance.is_none(),
        allowed: allowance.map(|it| it.reason.clone()),
        when: found.when.clone(),
        needs: json(&found.needs),
        observed,
        ..Hazard::default()
    };
    shown(source(case, hazard), launch, hazard, context)
}

/// Takes the assumptions out of some findings, in the order of their lines. One that the calm inputs meet and the case
/// allows stays a hazard, since it excuses the values that it spoils.
pub(super) fn take_assumptions(case: &ShaderCase, found: &mut Vec<Finding>) -> Vec<Assumption> {
    let is_allowed = |it: &Finding| allowance(case, &it.hazard).is_some();
    let assumed = found
        .extract_if(.., |it| it.grade == Grade::Assumption && !(it.is_calm && is_allowed(it)))
        .collect_vec();
    let is_told = |it: &&Finding| {
        !is_allowed(it) && found.iter().all(|other| !other.hazard.is_like(&it.hazard))
    };
    let line_and_words =
        |it: &Assumption| (it.place.file.clone(), it.place.line, it.message.clone());
    let all = assumed.iter().filter(is_told).map(|it| assumption(source(case, &it.hazard), it));
    all.sorted_by_key(line_and_words)
        .dedup_by(|a, b| line_and_words(a) == line_and_words(b))
        .collect()
}

fn assumption(shader: &Shader, Finding { hazard, when, needs, .. }: &Finding) -> Assumption {
    let what =
        if when.is_empty() { "the values that are made up".into() } else { format!("that {when}") };
    Assumption {
        place: place_of(shader, hazard),
        kind: hazard.kind.name().to_owned(),
        message: format!("the host rules out {what}: {}", hazard.message),
        needs: json(needs),
    }
}

/// A whole number stays one.
fn json(table: &Table) -> Map<String, Value> {
    fn value(input: &Input) -> Value {
        match input {
            Input::Bool(truth) => (*truth).into(),
            &Input::Number(number) if number as i64 as f64 == number => (number as i64).into(),
            Input::Number(number) => (*number).into(),
            Input::Text(text) => text.as_str().into(),
            Input::List(items) => items.iter().map(value).collect(),
            Input::Table(table) => json(table).into(),
        }
    }
    table.iter().map(|(key, input)| (key.clone(), value(input))).collect()
}

/// A reference's hazard fails nothing by itself, but what it spoils cannot be compared.
pub(crate) fn of_reference(shader: &Shader, launch: &Launch, found: &interp::Hazard) -> Hazard {
    let message = format!("{}, in the reference", found.message);
    shown(shader, launch, &interp::Hazard { message, ..found.clone() }, Hazard::default())
}

/// `context` says how it is graded, and on which inputs it occurs.
fn shown(shader: &Shader, launch: &Launch, found: &interp::Hazard, context: Hazard) -> Hazard {
    let related = found.related.iter().map(|(span, message)| remark(shader, *span, message));
    let unit = match launch.stage() {
        _ if found.is_in_vertex => "call",
        Stage::Fragment => "pixel",
        Stage::Vertex | Stage::Function => "call",
        Stage::Compute => "value",
    };
    let hazard = Hazard {
        kind: found.kind.name().to_owned(),
        place: place_of(shader, found),
        count: found.count as u64,
        unit: unit.to_owned(),
        message: found.message.clone(),
        example: found.example.clone(),
        cure: cure(shader, found).into(),
        related: related.collect(),
        code: shader.text(found.span).unwrap_or_default().to_owned(),
        ..context
    };
    let severity = match (hazard.fails, &hazard.allowed) {
        (true, _) => Severity::Error,
        (false, None) => Severity::Warning,
        (false, Some(_)) => Severity::Note,
    };
    let labels = [&[(found.span, String::new())], &found.related[..]].concat();
    Hazard { text: shader.show(severity, &hazard.title(), &labels, &hazard.notes()), ..hazard }
}

/// The interpreter knows GLSL only as Vulkan has it.
fn cure<'a>(shader: &Shader, found: &'a interp::Hazard) -> &'a str {
    match found.kind {
        interp::HazardKind::NonUniform if shader.portability.is_for_opengl => {
            "OpenGL has no way to allow that. Use the layers of one `sampler2DArray` or the elements of one \
             buffer, or loop over the array and keep the one that is wanted."
        }
        _ => &found.cure,
    }
}

pub(crate) fn allowance<'a>(case: &'a ShaderCase, found: &interp::Hazard) -> Option<&'a Allowance> {
    allowance_index(case, found).map(|at| &case.policy.allowances[at])
}

pub(crate) fn allowance_index(case: &ShaderCase, found: &interp::Hazard) -> Option<usize> {
    case.policy
        .allowances
        .iter()
        .position(|it| it.covers(found, &place_of(source(case, found), found)))
}

/// A warning for each `[[allow]]` that is out of date, since it would hide the next hazard there.
pub(super) fn idle_allowances(case: &ShaderCase, found: &[Finding]) -> Vec<String> {
    let is_idle = |allowance: &&Allowance| {
        !found
            .iter()
            .any(|it| allowance.covers(&it.hazard, &place_of(source(case, &it.hazard), &it.hazard)))
    };
    let warning = |Allowance { kind, function, line, .. }: &Allowance| {
        let function = function.as_ref().map(|name| format!(" in `{name}`")).unwrap_or_default();
        let line = line.map(|line| format!(" on line {line}")).unwrap_or_default();
        format!("[[allow]] names a hazard that is not there: `{}`{function}{line}", kind.name())
    };
    let own = case.policy.allowances.iter().filter(|it| !it.is_shared);
    own.filter(is_idle).map(warning).collect()
}

impl Allowance {
    fn covers(&self, hazard: &interp::Hazard, place: &Place) -> bool {
        self.kind == hazard.kind
            && self.function.as_ref().is_none_or(|name| Some(name) == place.function.as_ref())
            && self.line.is_none_or(|line| Some(line) == place.line)
    }
}

fn source<'a>(case: &'a ShaderCase, hazard: &interp::Hazard) -> &'a Shader {
    case.launch.source(&case.shader, hazard.is_in_vertex)
}

fn place_of(shader: &Shader, hazard: &interp::Hazard) -> Place {
    let place = place(shader, hazard.span);
    Place { function: place.function.or_else(|| Some(hazard.function.clone())), ..place }
}

pub(crate) fn remark(shader: &Shader, span: Span, message: &str) -> Remark {
    Remark { place: place(shader, span), message: message.to_owned() }
}

/// Where `span` is, or just the shader's file if that is not known.
pub(crate) fn place(shader: &Shader, span: Span) -> Place {
    match shader.locate(span) {
        Some(at) => at,
        None => {
            let mut names = shader.files().iter().map(|file| file.name());
            let file = names.find(|&name| name != lantern_source::PRELUDE).unwrap_or_default();
            Place { file: file.to_owned(), ..Place::default() }
        }
    }
}
