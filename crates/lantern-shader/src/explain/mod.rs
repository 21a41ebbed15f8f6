//! A debugger for one value of a shader: each variable on the way, and the range that it may take.

mod trace;

use std::fmt::Write;
use std::ops::Range;

use lantern_core::Pixel;
use lantern_interp::{At, Demand};
use lantern_verdict::{Bound, Bounded, Class, Error};

use crate::case::endless;
use crate::judge::hazards;
use crate::view::View;
use crate::{Launcher, Prediction, ShaderCase};

/// Of a larger part of an output, only the start is listed.
const MAX_ROWS: usize = 32;

/// What is to be explained.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spot {
    /// A pixel of the picture.
    Pixel(Pixel),
    /// A part of one of a shader's outputs, such as `particles[3].position`.
    Named(String),
}

/// Every value on the way to `spot`. Unless `is_whole`, the middle turns of loops are left out.
pub fn explain(
    case: &ShaderCase,
    spot: &Spot,
    is_whole: bool,
    mut launcher: Option<&mut dyn Launcher>,
) -> Result<String, Error> {
    let launch =
        case.launch.with_subgroup_size(case.launch.subgroup_size_on(launcher.as_deref_mut())?);
    let mut prediction = case.predict(launch)?;
    if !prediction.is_finished() {
        return Err(endless());
    }
    let places = locate(&prediction.views(), spot, case.launch.size())?;
    let wanted = places.iter().copied().collect();
    prediction.derive(if prediction.is_provisional() {
        Demand::All
    } else {
        Demand::Each(&wanted)
    });
    let views = prediction.views();
    let bound = |&(output, index): &At| prediction.gate(output).bounds.bound(index);
    let vagueness = |place: &At| match bound(place) {
        Bound { class: Class::Untouched, .. } => -1.0,
        Bound { low, high, .. } => high - low,
    };
    let vaguest = places.iter().rev().max_by(|a, b| vagueness(a).total_cmp(&vagueness(b)));
    let &(output, index) = vaguest.ok_or_else(|| Error::bad_input("that part holds no value"))?;
    let label = views[output].label(index);

    let mut text = String::new();
    let made_up = case.launch.inputs_of_all_stages().into_iter().filter(|input| input.made_up);
    for input in made_up {
        let _ = writeln!(text, "made up: {} is {}", input.key.join("."), input.words);
    }
    let mut blame = String::new();
    if bound(&(output, index)).class == Class::Untouched {
        let _ = match case.launch.vertex {
            Some(_) => writeln!(text, "No fragment is drawn at {label}."),
            None => writeln!(text, "No invocation writes {label}."),
        };
    } else {
        let story = prediction.launch.explain(&case.policy.options(), output, index);
        let story = story.map_err(|error| error.in_shader(&case.shader))?;
        let steps = trace::story(&case.shader, &story, is_whole);
        let _ = write!(text, "`{}`, {}\n\n{steps}", case.launch.name(), story.invocation);
        blame = trace::blame(&case.shader, &story);
    }
    let _ = write!(text, "\n{}", table(case, &prediction, &places, launcher)?);
    if !blame.is_empty() {
        let _ = write!(text, "\nThe range of {label} comes from:\n{blame}");
    }
    if places.iter().any(|place| matches!(bound(place).class, Class::Wide | Class::Undefined)) {
        for hazard in &prediction.bounds.hazards {
            let _ = write!(text, "\n{}\n", hazards::report(case, hazard));
        }
    }
    Ok(text)
}

/// A pixel is in every picture that is large enough. A function is called once for each pixel.
fn locate(views: &[View], spot: &Spot, size: [u32; 2]) -> Result<Vec<At>, Error> {
    let places = |output, indices: Range<usize>| indices.map(move |index| (output, index));
    let &Pixel { x, y } = match spot {
        Spot::Pixel(pixel) => pixel,
        Spot::Named(name) => {
            // SPIR-V may give an output a name with a dot in it.
            let is_start = |name_end: &usize| View::find(views, &name[..*name_end]).is_ok();
            let ends = || name.match_indices(['[', '.']).map(|(at, _)| at).chain([name.len()]);
            let end = ends().find(is_start).or(ends().next()).unwrap_or(0);
            let (output, member) = View::find(views, &name[..end])?;
            let indices = views[output].locate(&format!("{member}{}", &name[end..]));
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
    case: &ShaderCase,
    prediction: &Prediction,
    places: &[At],
    launcher: Option<&mut dyn Launcher>,
) -> Result<String, Error> {
    let views = prediction.views();
    let column = |heading: &str, cell: &dyn Fn(usize, usize) -> String| -> Vec<String> {
        let cells = places.iter().map(|&(output, index)| cell(output, index));
        [heading.to_owned()].into_iter().chain(cells).collect()
    };
    let bound = |output, index| prediction.gate(output).bound(index);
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
    for oracle in &case.oracles {
        let claims = oracle.testify(prediction, &case.policy)?.claims;
        columns.push(column(&oracle.name(), &|output, index| {
            let claim = claims.iter().find(|claim| claim.output == output);
            claim.map_or(String::new(), |claim| shown(output, claim.bounds[index].expected))
        }));
    }
    if let Some(launcher) = launcher {
        let actual =
            prediction.arranged(prediction.launch.run_once(&prediction.bounds.values, launcher)?);
        columns.push(column(launcher.id(), &|output, index| {
            let value = actual.0[output].at(index);
            let mark = if prediction.gate(output).allows(index, value) { "" } else { "  OUTSIDE" };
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
