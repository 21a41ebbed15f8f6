//! One output of a shader, as users name it and see it.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;
use lantern_image::Metrics;
use lantern_interp::{Component, Layout, Output, Values};
use lantern_report::Grid;
use lantern_sampling::{Format, Kind};
use lantern_verdict::{Error, Field, Numbers, Reading};

use crate::shape::Shape;
use crate::{Launch, unknown_name};

pub(crate) struct View<'a> {
    pub(crate) name: String,
    pub(crate) output: &'a Output,
    pub(crate) launch: &'a Launch,
}

impl<'a> View<'a> {
    pub(crate) fn all(launch: &'a Launch, values: &'a Values) -> Vec<Self> {
        let view = |output| Self { name: launch.output_name(output), output, launch };
        values.outputs.iter().map(view).collect()
    }

    /// The place among `views` of the output that has a variable or a block of this name, and the way
    /// to that within it. The members of a GLSL block that has no name are variables of their own.
    pub(crate) fn find<'n>(views: &[Self], name: &'n str) -> Result<(usize, &'n str), Error> {
        let member =
            views.iter().position(|view| view.block().is_some_and(|block| block.has_member(name)));
        let whole = || views.iter().position(|view| view.is_called(name));
        member.map(|at| (at, name)).or_else(|| Some((whole()?, ""))).ok_or_else(|| {
            let names = views.iter().flat_map(|view| match view.block() {
                Some(block) => block.members().iter().map(|member| member.name.as_str()).collect(),
                None => vec![view.name.as_str()],
            });
            Error::bad_input(unknown_name("output", name, &names.collect::<Vec<_>>()))
        })
    }

    /// The GLSL block that it is, if that has no name but its type's.
    pub(crate) fn block(&self) -> Option<&'a Shape> {
        self.launch.port_of(self.output).filter(|port| port.name.is_empty())?.shape()
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name == name || self.block().is_some_and(|block| block.name == name)
    }

    /// The texels of a target or a storage texture, whose slices are stacked from top to bottom.
    pub(crate) fn texels(&self) -> Option<Grid> {
        let (format, mut layout, mut width) = (self.output.format?, &self.output.layout, 1);
        while let Layout::Array { element, length, .. } = layout {
            (layout, width) = (element, *length);
        }
        let channels = format.channels();
        let height = (self.output.values.len() / channels / width.max(1)) as u32;
        let is_unorm8 = matches!(
            format,
            Format::R8Unorm | Format::Rg8Unorm | Format::Rgba8Unorm | Format::Bgra8Unorm
        );
        Some(Grid { width: width as u32, height, channels, is_unorm8 })
    }

    /// Those texels, unless they are integers.
    pub(crate) fn picture(&self) -> Option<Grid> {
        self.texels().filter(|_| self.output.format.is_some_and(|it| it.kind() == Kind::Float))
    }

    /// Whether an 8-bit picture holds its values exactly.
    pub(crate) fn is_8_bit(&self) -> bool {
        self.picture().is_some_and(|grid| grid.is_unorm8) || self.is_srgb()
    }

    /// A picture's `values`, a texel at a time. A lone channel is grey.
    pub(crate) fn rgba<'v>(&self, values: &'v Numbers) -> impl Iterator<Item = [f64; 4]> + use<'v> {
        let channels = self.output.format.map_or(1, Format::channels);
        (0..values.len()).step_by(channels).map(move |first| {
            std::array::from_fn(|at| match channels {
                1 if at < 3 => values.at(first),
                _ if at < channels => values.at(first + at),
                _ => f64::from(at == 3),
            })
        })
    }

    /// The same, clamped and rounded to bytes. Only an sRGB format's are encoded as sRGB.
    pub(crate) fn rgba8<'v>(&self, values: &'v Numbers) -> Cow<'v, [[u8; 4]]> {
        let format = if self.is_srgb() { Format::Rgba8UnormSrgb } else { Format::Rgba8Unorm };
        let encode = |texel| {
            let mut bytes = [0; 4];
            format.encode(texel, &mut bytes);
            bytes
        };
        match values {
            Numbers::Levels(levels) if self.output.format == Some(Format::Rgba8Unorm) => {
                levels.as_chunks().0.into()
            }
            _ => self.rgba(values).map(encode).collect(),
        }
    }

    /// Such as `color.r at 20,40` or `particles[3].position.x`.
    pub(crate) fn label(&self, index: usize) -> String {
        let Some(Grid { width, channels, .. }) = self.texels() else {
            return self.launch.value_name(self.output, index);
        };
        let (texel, channel) = ((index / channels) as u32, ["r", "g", "b", "a"][index % channels]);
        format!("{}.{channel} at {},{}", self.name, texel % width, texel / width)
    }

    /// Such as `color.r`, `particles.position.x`, or bits 0 to 15 of `packed`.
    pub(crate) fn component_name(&self, &Component { first, scale }: &Component) -> String {
        let label = self.label(first);
        let steps = label.split(" at ").next().unwrap_or_default().split(['[', ']']);
        let name: String = steps.step_by(2).collect();
        match scale.reading {
            Reading::Field(Field { start, end, .. }) if end - start < 32 => {
                format!("the field in bits {start} to {} of `{name}`", end - 1)
            }
            _ => format!("`{name}`"),
        }
    }

    /// The call that gives the value at `index`, if this is what a function returns.
    pub(crate) fn call(&self, index: usize) -> Option<usize> {
        match &self.output.layout {
            Layout::Array { element, .. }
                if self.output.target == lantern_interp::Target::Result =>
            {
                Some(index / element.count().max(1))
            }
            _ => None,
        }
    }

    /// Where a value is, after "is": by its call's arguments, or else by its label.
    pub(crate) fn place(&self, index: usize) -> String {
        self.arguments(index)
            .map_or_else(|| self.label(index), |arguments| format!("for {arguments}"))
    }

    /// The arguments of that call.
    pub(crate) fn arguments(&self, index: usize) -> Option<String> {
        let arguments = self.launch.arguments_at(self.call(index)?);
        let text = arguments.iter().map(|(name, value)| format!("{name} = {value}")).join(", ");
        (!text.is_empty()).then_some(text)
    }

    /// The values that a path such as `[3].position` leads to.
    pub(crate) fn locate(&self, path: &str) -> Result<Range<usize>, String> {
        let (mut layout, mut start) = (&self.output.layout, 0);
        let steps = path.split(['[', ']', '.']).map(str::trim).filter(|step| !step.is_empty());
        let mut steps = steps.peekable();
        while let Some(step) = steps.next() {
            match layout {
                Layout::Array { element, length, .. } => {
                    let index = step.parse::<usize>().ok().filter(|index| index < length);
                    let last = length.saturating_sub(1);
                    let index = index.ok_or(format!("`{step}` is no index from 0 to {last}"))?;
                    (layout, start) = (element, start + index * element.count());
                }
                Layout::Struct(members) => {
                    let names: Vec<_> = members.iter().map(|member| &*member.name).collect();
                    let at = names.iter().position(|&name| name == step);
                    let at = at.ok_or_else(|| unknown_name("member", step, &names))?;
                    start +=
                        members[..at].iter().map(|member| member.layout.count()).sum::<usize>();
                    layout = &members[at].layout;
                }
                Layout::Vector(_, size) if step.len() == 1 && steps.peek().is_none() => {
                    let at = ["xyzw", "rgba", "0123"].iter().find_map(|it| it[..*size].find(step));
                    let at = start + at.ok_or(format!("the vector has no component `{step}`"))?;
                    return Ok(at..at + 1);
                }
                _ => return Err(format!("it has no part `{step}`")),
            }
        }
        Ok(start..start + layout.count())
    }

    /// In levels. A list of values counts as a grey picture, on which its largest is white.
    pub(crate) fn metrics(&self, reference: &Numbers, actual: &Numbers) -> Metrics {
        if self.is_8_bit() {
            return Metrics::of_rgba8(&self.rgba8(reference), &self.rgba8(actual));
        }
        if self.picture().is_some() {
            let floats = |all| self.rgba(all).map(|it| it.map(|it| it as f32)).collect::<Vec<_>>();
            return Metrics::of_floats(&floats(reference), &floats(actual));
        }
        let sizes = reference.iter().map(f64::abs).filter(|size| size.is_finite());
        let scale = 255.0 / sizes.fold(f64::MIN_POSITIVE * 256.0, f64::max);
        let grey = |(a, b): (f64, f64)| [((a - b).abs() * scale).round() as u8; 4];
        let differences: Vec<_> = reference.iter().zip(actual.iter()).map(grey).collect();
        Metrics::of_rgba8(&vec![[0; 4]; differences.len()], &differences)
    }

    /// A value of an 8-bit picture is shown as its level.
    pub(crate) fn value_text(&self, value: f64) -> String {
        match self.picture().is_some_and(|grid| grid.is_unorm8) {
            true => format!("{}/255", number((value * 25_500.0).round() / 100.0)),
            false => number(value),
        }
    }

    fn is_srgb(&self) -> bool {
        self.output.format.is_some_and(Format::is_srgb)
    }
}

/// A value as its type would print it: every value of a shader is an `f32` or a whole number.
pub(crate) fn number(value: f64) -> String {
    let (short, size) = (value as f32, value.abs());
    match value {
        _ if value.fract() == 0.0 && size <= f64::from(u32::MAX) => format!("{}", value + 0.0),
        _ if (1e-4..1e7).contains(&size) || !value.is_finite() => format!("{short}"),
        _ => format!("{short:e}"),
    }
}
