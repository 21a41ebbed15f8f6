//! A draw of two stages that no case describes.
//!
//! A few usual geometries are tried, and the first that shows is kept. If none does, the fragment shader is judged alone,
//! and only the link is the vertex shader's.

use std::sync::Arc;

use lantern_core::Triangles;
use lantern_interp::{Argument, Profile, Varying};
use lantern_sampling::{Face, FixedFunction};
use lantern_source::Shader;

use super::attributes::{Attribute, Origin};
use super::{Draw, Topology, parts};
use crate::harness::point_coord;
use crate::{Description, Error, Input, Launch, Open};

/// The share of the target that a draw must cover to say enough.
const ENOUGH: f64 = 0.03;

pub(super) fn launch(
    shader: &Shader,
    description: &Description,
    draw: &Draw,
    open: Open,
) -> Result<Launch, Error> {
    let drawn = |draw: Draw| Launch::drawn(shader, description, &Arc::new(draw), open);
    let alone = |warning: Option<String>| {
        let launch = Launch::new(shader, &Description { draw: None, ..description.clone() }, open)?;
        Ok(launch.with_warnings(Vec::from_iter(warning)))
    };
    let is_of_points = point_coord::is_taken(shader);
    let topology = if is_of_points { Topology::PointList } else { draw.topology };
    let first = match drawn(Draw { topology, ..on_mesh(draw, "quad") }) {
        Ok(first) => first,
        Err(error) => {
            return alone(Some(format!(
                "its varyings are made up, since it cannot be drawn with its vertex shader: {error}"
            )));
        }
    };
    let stage = first.vertex.clone().expect("it is a draw");
    // The vertex shader of a depth pass may lie beside a fragment shader that is drawn with some other.
    if stage.link.is_one_sided() {
        let warning = "it does not link with its vertex shader, which gives no varying at all. The two are taken to be no pair, and its varyings are made up";
        return alone(Some(warning.into()));
    }
    if stage.link.is_broken() {
        return Ok(first);
    }
    let is_handed = |(at, it): (usize, &Argument)| {
        matches!(it, Argument::Varying(Varying::Smooth { .. } | Varying::Flat { .. }))
            && first.program().reads_argument(at)
    };
    if !stage.link.arguments.iter().enumerate().any(is_handed) {
        return alone(None);
    }
    let attributes = || parts(&stage.launch.setup.interface).zip(&stage.geometry().origins);
    let position = attributes()
        .find(|it| *it.1 == Origin::Mesh(Attribute::Position))
        .map(|it| it.0.shape.scalars());
    let has_camera =
        stage.launch.inputs().iter().any(|it| it.is_read && it.type_name.starts_with("mat"));
    let has_normals = attributes().any(|it| *it.1 == Origin::Mesh(Attribute::Normal));
    let candidates = match position {
        _ if is_of_points => Vec::new(),
        Some(3..) if has_camera || has_normals => {
            vec![on_mesh(draw, "sphere"), on_mesh(draw, "quad")]
        }
        Some(_) => vec![on_mesh(draw, "quad")],
        None => {
            [(3, Topology::TriangleList), (4, Topology::TriangleStrip), (6, Topology::TriangleList)]
                .map(|it| of_indices(draw, it))
                .into()
        }
    };
    let share = |it: &Launch| {
        it.inputs
            .work
            .raster()
            .filter(|it| !it.is_astray(Profile::Typical))
            .map_or(0.0, |it| it.covered_share())
    };
    let mut best = (ENOUGH, None);
    for candidate in candidates {
        // More vertices than the shader has would read past its table.
        let is_sound =
            |it: &Launch| it.vertex.as_ref().is_some_and(|it| it.launch.is_free_of_suspects());
        let Some(launch) = drawn(candidate).ok().filter(is_sound) else { continue };
        // A mesh is kept as soon as it shows. More vertices must show much more.
        if share(&launch) > best.0 {
            best = (if position.is_some() { 1.0 } else { 1.5 * share(&launch) }, Some(launch));
        }
    }
    let warning = "its varyings are made up, since no usual geometry comes through its vertex shader in view and free of hazards. A case with `vertex` can draw the two together";
    best.1.map_or_else(|| alone(Some(warning.into())), Ok)
}

fn with_keys<const N: usize>(draw: &Draw, keys: [(&str, Input); N]) -> Draw {
    let mut draw = draw.clone();
    draw.made_up.get_or_insert_default().extend(keys.map(|(key, value)| (key.to_owned(), value)));
    draw
}

/// Only one side of a sphere is drawn, since there is no depth test.
fn on_mesh(draw: &Draw, name: &str) -> Draw {
    let mesh = Triangles::NAMED.into_iter().find(|it| it.0 == name).map(|it| Arc::new(it.1()));
    match name {
        "sphere" => {
            let state = FixedFunction { cull: Some(Face::Back), ..draw.state };
            Draw {
                mesh,
                state,
                ..with_keys(draw, [("mesh", name.into()), ("cull", "back".into())])
            }
        }
        _ => Draw { mesh, ..with_keys(draw, [("mesh", name.into())]) },
    }
}

fn of_indices(draw: &Draw, (count, topology): (u32, Topology)) -> Draw {
    let name = Topology::NAMED[topology as usize].0;
    Draw {
        count: Some(count),
        topology,
        ..with_keys(draw, [("vertices", count.into()), ("topology", name.into())])
    }
}
