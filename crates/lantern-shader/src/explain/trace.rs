//! The steps of one invocation, printed under the lines of the source that took them.

use std::collections::HashMap;
use std::fmt::Write;

use lantern_interp::{Bound, Class, Explanation, Fragment, Passage, Scalar, Step};
use lantern_source::Shader;
use naga::Span;

use crate::judge::hazards::place;
use crate::spelling::culprit;
use crate::view::number;

/// A longer value, such as an array, is cut short.
const MAX_SCALARS: usize = 16;
const MAX_BLAMED: usize = 5;
const MAX_FRAGMENTS: usize = 3;

/// In a draw, each fragment has a heading. Unless `is_whole`, only the last few that came furthest have their steps.
pub(super) fn story(shader: &Shader, story: &Explanation, is_whole: bool) -> String {
    let Some(best) = story.fragments.iter().map(|it| it.passage).max() else {
        return steps(shader, &story.steps, is_whole);
    };
    let mut left = story.fragments.iter().filter(|it| it.passage == best).count();
    let told = story
        .fragments
        .iter()
        .filter(|it| is_whole || it.passage > Passage::Beside || best == Passage::Beside);
    let fragment = |Fragment { primitive, passage, steps: own }: &Fragment| {
        let words = match passage {
            Passage::Beside => "passes the pixel by",
            Passage::Hidden => "fails the depth test",
            Passage::Discarded => "is discarded",
            Passage::Drawn => "is drawn",
        };
        left -= usize::from(*passage == best);
        let is_shown = is_whole || *passage == best && left < MAX_FRAGMENTS;
        let own = if is_shown { &story.steps[own.clone()] } else { &[] };
        format!("Primitive {primitive} {words}.\n{}", steps(shader, own, is_whole))
    };
    told.map(fragment).collect()
}

/// Unless `is_whole`, a step that was taken many times is shown only for the first and the last.
fn steps(shader: &Shader, steps: &[Step], is_whole: bool) -> String {
    let mut turns = HashMap::<_, (usize, usize)>::new();
    for (at, step) in steps.iter().enumerate() {
        turns.entry((step.span.to_range(), &step.name)).or_insert((at, at)).1 = at;
    }
    let (mut text, mut heading, mut hidden) = (String::new(), String::new(), 0);
    for (at, step) in steps.iter().enumerate() {
        let (first, last) = turns[&(step.span.to_range(), &step.name)];
        if !is_whole && at != first && at != last {
            hidden += 1;
            continue;
        }
        if hidden > 0 {
            let _ = writeln!(text, "… {hidden} more steps, which --verbose shows");
            (heading, hidden) = (String::new(), 0);
        }
        let line = quoted_line(shader, step.span);
        if line != heading {
            let _ = writeln!(text, "{line}");
            heading = line;
        }
        let values = tuple(step, |&(scalar, bound)| scalar_text(scalar, bound.expected));
        let _ = writeln!(text, "    {} = {values}  {}", step.name, spread(step));
    }
    text
}

/// The operations whose legal error makes up most of a value's range.
pub(super) fn blame(shader: &Shader, explanation: &Explanation) -> String {
    let rows = explanation.blame.iter().take(MAX_BLAMED).filter(|it| it.share >= 0.005).map(|it| {
        let (share, culprit) = (100.0 * it.share, culprit(shader, it));
        // What a draw does around its shaders has no line.
        match it.span.is_defined() {
            true => format!("  {share:3.0}%  `{culprit}` at {}\n", place(shader, it.span)),
            false => format!("  {share:3.0}%  {culprit}\n"),
        }
    });
    rows.collect()
}

fn quoted_line(shader: &Shader, span: Span) -> String {
    let place = lantern_report::Place { column: None, ..place(shader, span) };
    shader.line(span).map_or(place.to_string(), |line| format!("{place}: {line}"))
}

fn tuple(step: &Step, show: impl Fn(&(Scalar, Bound)) -> String) -> String {
    let parts: Vec<_> = step.values.iter().take(MAX_SCALARS).map(show).collect();
    match step.values.len() {
        1 => parts.concat(),
        ..=MAX_SCALARS => format!("({})", parts.join(", ")),
        _ => format!("({}, …)", parts.join(", ")),
    }
}

fn scalar_text(scalar: Scalar, value: f64) -> String {
    if scalar == Scalar::Bool { (value != 0.0).to_string() } else { number(value) }
}

fn spread(step: &Step) -> String {
    if step.values.iter().all(|(_, bound)| bound.low == bound.high) {
        return "exact".to_owned();
    }
    let range = |&(scalar, Bound { low, high, class, .. }): &(Scalar, Bound)| match class {
        Class::Undefined => "undefined".to_owned(),
        _ if low == high => scalar_text(scalar, low),
        _ if scalar == Scalar::Bool => "either".to_owned(),
        _ => format!("{} to {}", number(low), number(high)),
    };
    format!("range {}", tuple(step, range))
}
