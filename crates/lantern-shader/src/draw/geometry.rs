//! Which vertices a draw takes, and how they make its primitives.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use lantern_core::Triangles;
use lantern_sampling::Primitive;
use naga::Binding;

use super::Draw;
use super::attributes::{Origin, Part, origins, parts};
use crate::error::Key;
use crate::read::{self, Files};
use crate::reflect::Interface;
use crate::{Error, Input, Table, limits};

/// The vertices of a draw whose attributes are all made up.
const MADE_UP_VERTICES: u32 = 24;
/// The index at which a strip starts again.
const RESTART: u32 = u32::MAX;

/// How vertices make primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are WebGPU's")]
pub enum Topology {
    PointList,
    LineList,
    LineStrip,
    TriangleList,
    TriangleStrip,
}

impl Topology {
    /// All, with their names in a case.
    pub const NAMED: [(&str, Self); 5] = [
        ("point-list", Self::PointList),
        ("line-list", Self::LineList),
        ("line-strip", Self::LineStrip),
        ("triangle-list", Self::TriangleList),
        ("triangle-strip", Self::TriangleStrip),
    ];

    /// What it makes.
    pub fn primitive(self) -> Primitive {
        match self {
            Self::PointList => Primitive::Point,
            Self::LineList | Self::LineStrip => Primitive::Line,
            Self::TriangleList | Self::TriangleStrip => Primitive::Triangle,
        }
    }

    /// The corners of each primitive in turn. The first is the one whose flat varyings count, which is the last
    /// that was given if `is_last_first`.
    fn corners(self, indices: &[u32], is_last_first: bool) -> Vec<u32> {
        let (count, mut all) = (self.primitive() as usize, Vec::with_capacity(indices.len()));
        let mut add = |corners: &[u32], is_turned: bool| {
            let order = match (is_last_first, is_turned) {
                (false, false) => [0, 1, 2],
                (false, true) => [0, 2, 1],
                (true, false) => [count - 1, 0, 1],
                (true, true) => [2, 1, 0],
            };
            all.extend(order[..count].iter().map(|&at| corners[at]));
        };
        match self {
            Self::LineStrip | Self::TriangleStrip => {
                let windows =
                    indices.split(|&it| it == RESTART).flat_map(|it| it.windows(count).enumerate());
                windows.for_each(|(at, corners)| add(corners, count == 3 && at % 2 == 1));
            }
            _ => indices.chunks_exact(count).for_each(|corners| add(corners, false)),
        }
        all
    }
}

pub(crate) struct Geometry {
    /// The indices of the vertices that are drawn, rising. An instance has a call for each.
    pub(super) used: Vec<u32>,
    /// Of one instance's primitives, as places in `used`.
    pub(super) corners: Vec<u32>,
    /// How many values an attribute has.
    pub(super) vertices: u32,
    pub(super) instances: Range<u32>,
    /// For each part of the vertex shader's parameters.
    pub(super) origins: Vec<Origin>,
    pub(super) mesh: Option<Arc<Triangles>>,
    /// The locations that the mesh gives.
    supplied: Vec<Binding>,
}

impl Geometry {
    pub(super) fn new(
        draw: &Draw,
        interface: &Interface,
        given: &Table,
        files: &Files,
    ) -> Result<Self, Error> {
        let given = Input::Table(given.clone());
        let rows = |part: Part| {
            given
                .at(&part.key)
                .map_or(Ok(None), |it| read::rows(part.shape, it, &Key(part.key), files))
        };
        let rows = parts(interface).map(rows).collect::<Result<Vec<_>, _>>()?;
        let indices = draw.indices.as_ref().map(|it| indices(it, files)).transpose()?;
        let instances = draw.first_instance..draw.first_instance.saturating_add(draw.instances);
        let origins = origins(draw, interface, &given, &rows)?;
        let lists = || {
            parts(interface)
                .zip(&origins)
                .zip(&rows)
                .filter_map(|((part, &origin), rows)| Some((part, origin, (*rows)?)))
        };
        let first_list = lists().find(|it| it.1 == Origin::Vertex).map(|it| it.2);
        let known = draw.mesh.as_ref().map(|it| it.positions.len()).or(first_list);
        for (part, origin, rows) in lists() {
            let (wanted, what) = match origin {
                Origin::Instance => (instances.end as usize, "instances"),
                _ => (known.unwrap_or(rows), "vertices"),
            };
            if rows < wanted || origin != Origin::Instance && rows > wanted {
                return Err(Key(part.key)
                    .error(format!("it has {rows} values, and the draw has {wanted} {what}")));
            }
        }
        let has_attributes = origins.contains(&Origin::Vertex);
        let usual = if has_attributes { MADE_UP_VERTICES } else { 3 };
        let indices = indices.as_deref().or(draw.mesh.as_ref().map(|it| &it.indices[..]));
        let corners = draw
            .topology
            .corners(&taken(draw, indices, known.map_or(usual, |it| it as u32))?, draw.is_opengl());
        let key = if draw.indices.is_some() { "indices" } else { "vertices" };
        let refuse = |cause: String| Error::new(cause).at_key(&["shader", key]);
        let used: Vec<_> = corners.iter().copied().sorted_unstable().dedup().collect();
        let last = *used
            .last()
            .ok_or_else(|| refuse("there are too few vertices for one primitive".into()))?;
        if let Some(count) = known.filter(|&count| last as usize >= count) {
            return Err(refuse(format!(
                "the index {last} lies past the last of the {count} vertices"
            )));
        }
        limits::check(u64::from(last) + 1, "vertices", limits::CALLS).map_err(refuse)?;
        let of_all = |count: usize, unit, limit| {
            limits::check(count as u64 * u64::from(instances.end), unit, limit)
                .map_err(|it| Error::new(it).at_key(&["shader", "instances"]))
        };
        of_all(used.len(), "vertices in all instances", limits::CALLS)?;
        of_all(corners.len(), "indices in all instances", limits::INDICES)?;
        let supplied = parts(interface).zip(&origins).filter(|it| matches!(it.1, Origin::Mesh(_)));
        Ok(Self {
            corners: corners
                .iter()
                .map(|&index| used.partition_point(|&it| it < index) as u32)
                .collect(),
            supplied: supplied.map(|it| it.0.binding.clone()).collect(),
            vertices: known.map_or(last + 1, |it| it as u32),
            instances,
            mesh: draw.mesh.clone(),
            used,
            origins,
        })
    }

    /// Whether the draw itself gives a part of the parameters, which is then no input.
    pub(crate) fn supplies(&self, binding: &Binding) -> bool {
        matches!(binding, Binding::BuiltIn(_)) || self.supplied.contains(binding)
    }
}

fn indices(input: &Input, files: &Files) -> Result<Vec<u32>, Error> {
    read::whole_numbers(input, files)
        .map_err(|it| Error::new(format!("`indices`: {it}")).at_key(&["shader", "indices"]))
}

/// The indices that are drawn. Without any, those are the `vertices` in their order.
fn taken(draw: &Draw, indices: Option<&[u32]>, vertices: u32) -> Result<Vec<u32>, Error> {
    let ((first, base), all) = (draw.start, indices.map_or(vertices, |it| it.len() as u32));
    let count = draw.count.unwrap_or(all.saturating_sub(first));
    let refuse = |cause| Error::new(cause).at_key(&["shader", "vertices"]);
    limits::check(count.into(), "indices", limits::INDICES).map_err(refuse)?;
    let places = first..first.saturating_add(count);
    let Some(indices) = indices else { return Ok(places.collect()) };
    let own = indices.get(first as usize..places.end as usize);
    let own = own.ok_or_else(|| {
        refuse(format!("the draw takes {} indices, and there are {all}", places.end))
    })?;
    Ok(own
        .iter()
        .map(|&it| if it == RESTART { it } else { it.wrapping_add_signed(base) })
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strip_keeps_its_winding_and_its_provoking_corners() {
        let strip = [0, 1, 2, 3, RESTART, 4, 5, 6];
        assert_eq!(Topology::TriangleStrip.corners(&strip, false), [0, 1, 2, 1, 3, 2, 4, 5, 6]);
        assert_eq!(Topology::TriangleStrip.corners(&strip, true), [2, 0, 1, 3, 2, 1, 6, 4, 5]);
        assert_eq!(Topology::LineStrip.corners(&strip[..3], true), [1, 0, 2, 1]);
        assert_eq!(Topology::TriangleList.corners(&strip[..4], false), [0, 1, 2]);
    }
}
