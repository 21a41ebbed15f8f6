//! A draw: a vertex shader and a fragment shader together, on some geometry.
//!
//! It is a launch of the fragment shader, whose work is a raster. That comes from a [`VertexStage`], which has a launch
//! of its own: one call for each vertex of each instance. All else that is asked of a launch holds for a draw.

mod attributes;
mod defects;
mod geometry;
mod guess;
pub(crate) mod hazards;
mod job;
mod link;
mod resources;
mod vertex;

use std::sync::Arc;

use lantern_core::Triangles;
use lantern_interp::{Canvas, Work};
use lantern_sampling::{FixedFunction, Format};
use lantern_source::Shader;

pub(crate) use self::attributes::{Part, calls, parts};
pub(crate) use self::geometry::Geometry;
pub use self::geometry::Topology;
use self::link::Link;
pub(crate) use self::vertex::VertexStage;
use crate::harness::point_coord;
use crate::launch::idle_inputs;
use crate::make_up::TARGET_SIZE;
use crate::reflect::{Interface, reflect};
use crate::{Description, Error, Input, Launch, Open, Stage, Table, limits};

/// What a case says of a draw, beside its fragment shader and its inputs.
#[derive(Clone, Debug)]
pub struct Draw {
    /// The source of the vertex shader.
    pub vertex: Arc<Shader>,
    /// Its entry point, if that has several.
    pub entry: Option<String>,
    /// What gives the attributes that it has a name for.
    pub mesh: Option<Arc<Triangles>>,
    /// A list or a file.
    pub indices: Option<Input>,
    /// How many vertices or indices are drawn, if not all.
    pub count: Option<u32>,
    /// The first of those, and what is added to each index.
    pub start: (u32, i32),
    /// How often.
    pub instances: u32,
    /// The index of the first of those.
    pub first_instance: u32,
    /// The attributes that have a value for each instance.
    pub per_instance: Vec<String>,
    /// How vertices make primitives.
    pub topology: Topology,
    /// Its `primitive` is the topology's.
    pub state: FixedFunction,
    /// What it is drawn over.
    pub canvas: Canvas,
    /// If no case says any of this: the keys of one that would name the vertex shader. The geometry is then guessed.
    pub made_up: Option<Table>,
}

impl Draw {
    /// One instance of a list of triangles, with no tests, into cleared targets.
    pub fn new(vertex: Arc<Shader>, entry: Option<String>) -> Self {
        Self {
            vertex,
            entry,
            mesh: None,
            indices: None,
            count: None,
            start: (0, 0),
            instances: 1,
            first_instance: 0,
            per_instance: Vec::new(),
            topology: Topology::TriangleList,
            state: FixedFunction::default(),
            canvas: Canvas { clear_depth: 1.0, ..Canvas::default() },
            made_up: None,
        }
    }

    /// OpenGL and Vulkan put the first row at y = −1, and WebGPU at y = 1.
    fn is_flipped(&self) -> bool {
        self.vertex.language != lantern_source::Language::Wgsl
    }

    /// Its depths then go from −1 to 1, and a flat varying is the last corner's.
    fn is_opengl(&self) -> bool {
        self.vertex.portability.is_for_opengl
    }

    /// In WebGPU's terms. OpenGL tells a triangle's front before the flip, and Vulkan after it.
    pub(crate) fn fixed_function(&self) -> FixedFunction {
        let is_front_clockwise = self.state.is_front_clockwise != self.is_opengl();
        FixedFunction { primitive: self.topology.primitive(), is_front_clockwise, ..self.state }
    }
}

impl Launch {
    pub(crate) fn of_draw(
        shader: &Shader,
        description: &Description,
        draw: &Arc<Draw>,
        open: Open,
    ) -> Result<Self, Error> {
        match draw.made_up {
            Some(_) => guess::launch(shader, description, draw, open),
            None => Self::drawn(shader, description, draw, open),
        }
    }

    fn drawn(
        shader: &Shader,
        given: &Description,
        draw: &Arc<Draw>,
        open: Open,
    ) -> Result<Self, Error> {
        let mut description = Description { draw: Some(draw.clone()), ..given.clone() };
        let (code, mut interface) = reflect(shader, &description)?;
        let size = given.resized.or(given.size).unwrap_or(TARGET_SIZE);
        limits::check_extent(&size, "pixels").map_err(|it| Error::new(it).at_key(&["size"]))?;
        check_targets(draw, &interface, size)?;
        if point_coord::is_taken(shader) && draw.topology != Topology::PointList {
            let cause = "`gl_PointCoord` has a value only in points, so the draw needs `topology = \"point-list\"`";
            return Err(Error::new(cause).at_key(&["shader", "topology"]));
        }
        if let Some(port) =
            interface.ports.iter().find(|it| it.global().is_some_and(|it| code.program.writes(it)))
        {
            let cause = "a fragment shader that writes to storage can be judged only alone, with no `vertex`";
            return Err(Error::new(cause).at_span(port.span));
        }
        let vertex = VertexStage::launch(draw, &description, open)?;
        let link = Link::new((shader, &code, &interface), draw, &vertex);

        let own = &vertex.setup.interface;
        let is_attribute = |name: &str| parts(own).any(|it| it.key[0] == name || it.name() == name);
        let is_bound =
            |name: &str| interface.ports.iter().any(|it| it.global().is_some() && it.name == name);
        description.inputs.retain(|name, _| is_bound(name) || !is_attribute(name));
        if let Some((port, _)) =
            interface.parameters().find(|(it, _)| description.inputs.contains_key(&it.name))
        {
            let (name, cause) = (&port.name, "it comes from the vertex shader");
            description
                .shared
                .contains(name)
                .then_some(())
                .ok_or_else(|| crate::error::Key::of(name).error(cause))?;
        }
        interface.parameters().for_each(|(it, _)| _ = description.inputs.remove(&it.name));
        let mut warnings =
            [shader, &draw.vertex].map(|it| it.portability.warnings.clone()).concat();
        warnings.extend(idle_inputs(&[(shader, &interface), (&draw.vertex, own)], &description)?);

        description.settled.extend(vertex.settled());
        description.inherited.entry(String::new()).or_default().extend(vertex.made_up());
        description
            .inherited
            .entry(String::new())
            .or_default()
            .extend(draw.made_up.as_ref().map(|_| "the mesh".into()));
        let (arguments, stage) = (
            link.arguments.clone(),
            VertexStage { launch: vertex, draw: draw.clone(), link, given: given.clone() },
        );
        let raster = stage.raster(
            size,
            code.program.has_late_tests(),
            &lantern_interp::Options::default(),
        )?;
        let targets = interface.targets.iter().map(|it| it.unwrap_or(Format::Rgba8Unorm)).collect();
        interface.drawn =
            Some(Work::Draw { size, arguments, targets, raster: Some(Arc::new(raster)) });
        let launch = Self::assemble(shader, (code, interface), description, open)?;
        Ok(Self { vertex: Some(Arc::new(stage)), ..launch }.with_warnings(warnings))
    }

    /// The same draw with another launch of its vertex shader.
    pub(crate) fn redrawn(&self, launch: Self, options: &lantern_interp::Options) -> Option<Self> {
        let stage = VertexStage { launch, ..VertexStage::clone(self.vertex.as_ref()?) };
        let mut work = self.inputs.work.clone();
        if let Work::Draw { size, raster, .. } = &mut work {
            *raster =
                Some(Arc::new(stage.raster(*size, self.program().has_late_tests(), options).ok()?));
        }
        Some(Self { vertex: Some(Arc::new(stage)), ..self.with_work(work) })
    }

    /// The source that holds the spans of a hazard or a mutant, where `own` is that of the entry.
    pub(crate) fn source<'a>(&'a self, own: &'a Shader, is_in_vertex: bool) -> &'a Shader {
        self.vertex_source().filter(|_| is_in_vertex).unwrap_or(own)
    }

    /// Of a draw.
    pub fn vertex_source(&self) -> Option<&Shader> {
        self.vertex.as_ref().map(|stage| &*stage.draw.vertex)
    }
}

/// Refuses what no pipeline can be made of.
fn check_targets(draw: &Draw, interface: &Interface, size: [u32; 2]) -> Result<(), Error> {
    let refuse = |key, cause: String| Err(Error::new(cause).at_key(&["shader", key]));
    if interface.stage != Stage::Fragment {
        return refuse(
            "entry",
            format!(
                "`{}` is {}, and a draw needs a fragment shader",
                interface.name,
                interface.stage.words()
            ),
        );
    }
    let has_integers =
        interface.targets.iter().flatten().any(|it| it.kind() != lantern_sampling::Kind::Float);
    if draw.state.samples > 1 && has_integers {
        return refuse(
            "samples",
            "a target of integers has no mean, so it takes one sample".into(),
        );
    }
    let Canvas { colors, depth, .. } = &draw.canvas;
    for earlier in colors.iter().chain([depth]).flatten() {
        let [width, height, _] = earlier.size;
        if draw.state.samples > 1 {
            return refuse(
                "samples",
                "a draw of several samples cannot go on from the targets of another".into(),
            );
        } else if [width, height] != size {
            return refuse(
                "onto",
                format!(
                    "its targets are {width}×{height}, and this draw's {}×{}",
                    size[0], size[1]
                ),
            );
        }
    }
    match colors
        .iter()
        .zip(&interface.targets)
        .filter_map(|(one, other)| Some((one.as_ref()?.format, (*other)?)))
        .find(|it| it.0 != it.1)
    {
        Some((theirs, own)) => refuse(
            "onto",
            format!("its target is {}, and this draw's {}", theirs.name(), own.name()),
        ),
        None => Ok(()),
    }
}
