//! A debugger for one value of a shader: each variable on the way, and the range that it may take.

use std::fmt::Write;
use std::ops::Range;

use lantern_core::Pixel;
use lantern_verdict::{Bound, Bounded, Class};

use super::expected::Expected;
use super::findings::Loaded;
use super::order::Client;
use super::reference::{Reference, endless, options};
use super::view::View;
use super::{hazards, trace};
use crate::device::Observer;
use crate::explain::{Question, Site};
use crate::runner::Runner;
use crate::{CaseFile, Error, Settings};

/// Of a larger part of an output, only the start is listed.
const MAX_ROWS: usize = 32;

/// An output, and an index in it.
type Place = (usize, usize);

pub(crate) fn explain(
    file: &CaseFile,
    settings: &Settings,
    question: &Question,
    runner: Option<&mut dyn Runner>,
    observer: &Observer,
) -> Result<String, Error> {
    let loaded = &Loaded::new(file, settings, observer)?;
    let (case, mut client) = (&loaded.case, runner.map(|runner| Client { loaded, runner }));
    let size = client.as_mut().map(Client::subgroup_size).transpose()?.flatten();
    let launch = size.map_or(case.launch.clone(), |size| case.launch.with_subgroup_size(size));
    let reference = loaded.reference(launch)?;
    if !reference.is_finished() {
        return Err(endless());
    }
    let views = reference.views();
    let places = locate(&views, &question.site, case.launch.size())?;
    let bound = |&(output, index): &Place| reference.gate(output).bounds.bound(index);
    let vagueness = |place: &Place| match bound(place) {
        Bound { class: Class::Untouched, .. } => -1.0,
        Bound { low, high, .. } => high - low,
    };
    let vaguest = places.iter().rev().max_by(|a, b| vagueness(a).total_cmp(&vagueness(b)));
    let &(output, index) = vaguest.ok_or_else(|| Error::bad_input("that part holds no value"))?;
    let label = views[output].label(index);

    let mut text = String::new();
    let made_up = case.launch.inputs().iter().filter(|input| input.made_up);
    for input in made_up {
        let _ = writeln!(text, "made up: {} is {}", input.key.join("."), input.words);
    }
    let mut blame = String::new();
    if bound(&(output, index)).class == Class::Untouched {
        let _ = writeln!(text, "No invocation writes {label}.");
    } else {
        let story = reference.launch.explain(&options(case), output, index);
        let story = story.map_err(|error| Error::in_shader(&case.shader, error))?;
        let steps = trace::steps(&case.shader, &story.steps, question.is_whole);
        let _ = write!(text, "`{}`, {}\n\n{steps}", case.launch.name(), story.invocation);
        blame = trace::blame(&case.shader, &story);
    }
    let _ = write!(text, "\n{}", table(loaded, &reference, &places, client)?);
    if !blame.is_empty() {
        let _ = write!(text, "\nThe range of {label} comes from:\n{blame}");
    }
    if places.iter().any(|place| matches!(bound(place).class, Class::Wide | Class::Undefined)) {
        for hazard in &reference.bounds.hazards {
            let _ = write!(text, "\n{}\n", hazards::of_case(loaded, hazard));
        }
    }
    Ok(text)
}

/// A pixel is in every picture that is large enough. A function is called once for each pixel.
fn locate(views: &[View], site: &Site, size: [u32; 2]) -> Result<Vec<Place>, Error> {
    let places = |output, indices: Range<usize>| indices.map(move |index| (output, index));
    let &Pixel { x, y } = match site {
        Site::Pixel(pixel) => pixel,
        Site::Named(name) => {
            let is_start = |view: &&View| {
                name.strip_prefix(&view.name)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '.']))
            };
            let first_word = name.split(['[', '.']).next().unwrap_or_default();
            let output =
                View::find(views, views.iter().find(is_start).map_or(first_word, |it| &it.name))?;
            let indices = views[output].locate(&name[views[output].name.len()..]);
            let indices = indices.map_err(|why| Error::bad_input(format!("`{name}`: {why}")))?;
            return Ok(places(output, indices).take(MAX_ROWS).collect());
        }
    };
    let (mut found, mut sizes) = (Vec::new(), Vec::new());
    for (output, view) in views.iter().enumerate() {
        let ([width, height], count) = match view.texels() {
            Some(grid) => ([grid.width, grid.height], grid.channels),
            None if view.call(0).is_some() => (size, view.locate("[0]").map_or(0, |it| it.len())),
            None => continue,
        };
        let first = (y as usize * width as usize + x as usize) * count;
        if x < width && y < height && first < view.output.values.len() {
            found.extend(places(output, first..first + count));
        }
        sizes.push(format!("{width}×{height}"));
    }
    match (found.is_empty(), sizes.first(), views.first()) {
        (false, ..) => Ok(found),
        (true, Some(size), _) => {
            Err(Error::bad_input(format!("pixel {x},{y} is outside the picture of {size}")))
        }
        (true, None, Some(view)) => Err(Error::bad_input(format!(
            "this shader draws no picture. Name a value, such as `{}`",
            view.label(0)
        ))),
        (true, None, None) => Err(Error::bad_input("the shader has no output")),
    }
}

/// A row for each place, with a column for each of the user's references and one for the adapter.
fn table(
    loaded: &Loaded,
    reference: &Reference,
    places: &[Place],
    client: Option<Client>,
) -> Result<String, Error> {
    let views = reference.views();
    let column = |heading: &str, cell: &dyn Fn(usize, usize) -> String| -> Vec<String> {
        let cells = places.iter().map(|&(output, index)| cell(output, index));
        [heading.to_owned()].into_iter().chain(cells).collect()
    };
    let bound = |output, index| {
        let gate = reference.gate(output);
        gate.bounds.bound(index).widened(gate.margin)
    };
    let shown = |output: usize, value| views[output].value_text(value);
    let mut columns = vec![
        column("output", &|output, index| views[output].label(index)),
        column("value", &|output, index| shown(output, bound(output, index).expected)),
        column("allowed", &|output, index| match bound(output, index) {
            Bound { class: Class::Undefined, .. } => "anything".to_owned(),
            Bound { low, high, .. } if low == high => shown(output, low),
            Bound { low, high, .. } => format!("{} to {}", shown(output, low), shown(output, high)),
        }),
        column("", &|output, index| format!("{:?}", bound(output, index).class).to_lowercase()),
    ];
    for expected in Expected::all(loaded) {
        let outputs = expected.bounds(loaded, reference)?;
        columns.push(column(&expected.name(loaded), &|output, index| {
            let bounds = outputs.iter().find(|(at, _)| *at == output);
            bounds.map_or(String::new(), |(_, bounds)| shown(output, bounds[index].expected))
        }));
    }
    if let Some(mut client) = client {
        let actual = reference.arranged(client.run_once(&reference.bounds.values)?);
        columns.push(column(&client.runner.adapter().id, &|output, index| {
            let value = actual[output][index];
            let mark = if reference.gate(output).allows(index, value) { "" } else { "  OUTSIDE" };
            format!("{}{mark}", shown(output, value))
        }));
    }

    let width = |cells: &[String]| cells.iter().map(|it| it.chars().count()).fold(0, usize::max);
    let row = |at: usize| {
        let cells = columns.iter().map(|cells| format!("{:1$}  ", cells[at], width(cells)));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    Ok((0..=places.len()).map(row).collect())
}
