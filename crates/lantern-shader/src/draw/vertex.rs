//! The vertex shader of a draw, from its attributes to a raster.

use std::sync::Arc;

use lantern_interp::{Bounded, Class, Drawing, Options, Profile, Raster, Vertices};
use lantern_source::Shader;
use naga::BuiltIn;

use super::attributes::nest;
use super::link::Link;
use super::{Draw, Geometry};
use crate::judge::hazards::place;
use crate::read::Files;
use crate::reflect::reflect;
use crate::{Description, Error, Launch, Open, Stage};

#[derive(Clone)]
pub(crate) struct VertexStage {
    pub(crate) launch: Launch,
    pub(crate) draw: Arc<Draw>,
    pub(crate) link: Link,
    /// What the case says of the whole draw.
    pub(crate) given: Description,
}

impl VertexStage {
    /// `description` is that of the draw.
    pub(super) fn launch(
        draw: &Draw,
        description: &Description,
        open: Open,
    ) -> Result<Launch, Error> {
        let (shader, entry) = (&*draw.vertex, draw.entry.clone());
        // What is made up for the target's size must fit the fragment shader's.
        let size = description.size.or(Some(crate::make_up::TARGET_SIZE));
        let mut description = Description { entry, size, draw: None, ..description.clone() };
        let mut assemble = || {
            let (code, mut interface) = reflect(shader, &description)?;
            if interface.stage != Stage::Vertex {
                let cause = format!(
                    "`{}` is {}, and no vertex shader",
                    interface.name,
                    interface.stage.words()
                );
                return Err(Error::new(cause).at_key(&["shader", "entry"]));
            }
            nest(&interface, &mut description.inputs);
            interface.geometry = Some(Arc::new(Geometry::new(
                draw,
                &interface,
                &description.inputs,
                &Files::new(open),
            )?));
            Launch::assemble(shader, (code, interface), description.clone(), open)
        };
        assemble().map_err(|error| in_vertex(shader, error))
    }

    pub(super) fn geometry(&self) -> &Geometry {
        self.launch
            .setup
            .interface
            .geometry
            .as_ref()
            .expect("a draw's vertex shader is launched with one")
    }

    pub(super) fn raster(
        &self,
        size: [u32; 2],
        has_late_tests: bool,
        options: &Options,
    ) -> Result<Raster, Error> {
        let Geometry { used, corners, instances, .. } = self.geometry();
        let instances = instances.len() as u32;
        let firsts = (0..instances)
            .take_while(|_| !self.given.is_idle)
            .map(|instance| instance * used.len() as u32);
        let state = self.draw.fixed_function();
        Ok(Raster::new(Drawing {
            size,
            state,
            vertices: Arc::new(
                self.vertices(options).map_err(|error| in_vertex(&self.draw.vertex, error))?,
            ),
            corners: Arc::new(
                firsts.flat_map(|first| corners.iter().map(move |it| first + it)).collect(),
            ),
            instances,
            canvas: self.draw.canvas.clone(),
            has_late_tests,
            is_per_sample: self.link.is_per_sample && state.samples > 1,
        })?)
    }

    fn vertices(&self, options: &Options) -> Result<Vertices, Error> {
        let plain = self.launch.values(options)?;
        let Some(output) = plain.outputs.first().filter(|_| plain.finished) else {
            return Err(Error::new(
                "a loop of the vertex shader does not end. Judge that shader alone to see which",
            ));
        };
        let find =
            |builtin: fn(BuiltIn) -> bool| self.link.builtin(builtin).map(|it| it.scalars.clone());
        let position = find(|it| matches!(it, BuiltIn::Position { .. })).unwrap_or_default().start;
        let (mut values, stride) =
            (output.values.to_vec(), self.link.outputs.last().map_or(1, |it| it.scalars.end));
        let (is_flipped, is_opengl) = (self.draw.is_flipped(), self.draw.is_opengl());
        for own in values.chunks_exact_mut(stride).map(|it| &mut it[position..]) {
            own[1] = if is_flipped { -own[1] } else { own[1] };
            own[2] =
                if is_opengl { (own[2] as f32).midpoint(own[3] as f32).into() } else { own[2] };
        }
        let (launch, count) = (self.launch.clone(), values.len());
        let errors = move |profile| {
            let mut errors = errors(&launch, profile, is_opengl.then_some((position + 2, stride)))
                .unwrap_or_default();
            errors.resize(count, f64::INFINITY);
            errors
        };
        Ok(Vertices {
            values,
            stride,
            position,
            point_size: find(|it| it == BuiltIn::PointSize).map(|it| it.start),
            clip_distances: find(|it| it == BuiltIn::ClipDistances).unwrap_or_default(),
            errors: Box::new(errors),
        })
    }
}

/// How far each value may be from the plain one. `depths` are the first and the stride of those that are moved from
/// OpenGL's range.
fn errors(launch: &Launch, profile: Profile, depths: Option<(usize, usize)>) -> Option<Vec<f64>> {
    let bounds = launch.bounds(&Options { profile, is_rough: true, ..Options::default() }).ok()?;
    let ranges = bounds.ranges.first()?;
    let error = |index| match ranges.bound(index) {
        bound if bound.class == Class::Undefined || !bound.expected.is_finite() => f64::INFINITY,
        bound => (bound.high - bound.expected).max(bound.expected - bound.low),
    };
    let mut errors: Vec<_> = (0..ranges.count()).map(error).collect();
    for at in depths.into_iter().flat_map(|(first, stride)| (first..ranges.count()).step_by(stride))
    {
        let sum = ranges.bound(at).expected + ranges.bound(at + 1).expected;
        let rounding =
            if f64::from(sum as f32) == sum { 0.0 } else { sum.abs() * f64::from(f32::EPSILON) };
        errors[at] = (errors[at] + errors[at + 1] + rounding) / 2.0;
    }
    Some(errors)
}

/// A span means nothing outside its own source, so it becomes words.
fn in_vertex(shader: &Shader, error: Error) -> Error {
    match error.key.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["shader", "entry"] => error.at_key(&["shader", "vertex"]),
        [] if error.span.is_defined() => {
            Error::new(format!("{}: {}", place(shader, error.span), error.message))
        }
        _ => error.at_span(naga::Span::UNDEFINED),
    }
}
