//! From a glTF primitive to triangles whose corners have every attribute.

use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use crate::accessor::{Accessor, Format};
use crate::document::{Document, element, known};
use crate::error::{Result, Within, broken};
use crate::material::MaterialPlan;
use crate::number::checked_q16;
use crate::storage::Storage;
use crate::{Warnings, tangents};

/// Triangles in their mesh's own space, counter-clockwise from the front.
pub(crate) struct Surface {
    pub(crate) corners: Vec<Corner>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

/// A vertex of a [`Surface`]. A direction that is not known is zero.
#[derive(Clone, Copy, Default)]
pub(crate) struct Corner {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
    /// With the bitangent's sign in w.
    pub(crate) tangent: Vec4,
    /// The sets that the material reads.
    pub(crate) uv: [Vec2; 2],
    pub(crate) color: Vec4,
}

/// A primitive of triangles, as far as the JSON tells.
pub(crate) struct Primitive<'a> {
    json: &'a json::mesh::Primitive,
    mode: Mode,
    vertices: u64,
    pub(crate) triangles: u64,
}

impl<'a> Primitive<'a> {
    /// `None` if it has no triangles to draw.
    pub(crate) fn read(
        document: &Document,
        json: &'a json::mesh::Primitive,
        warnings: &mut Warnings,
    ) -> Result<Option<Self>> {
        let count = |index| element(&document.accessors, "accessor", index).map(|a| a.count.0);
        let Some(positions) = attribute(json, &Semantic::Positions) else {
            warnings.insert("primitives without a POSITION are not drawn".into());
            return Ok(None);
        };
        let (vertices, indices) = (count(positions)?, count(json.indices.unwrap_or(positions))?);
        let mode = known(json.mode, "mode")?;
        let triangles = match mode {
            Mode::Triangles if indices % 3 == 0 => indices / 3,
            Mode::Triangles => {
                return Err(broken!("{indices} corners do not make whole triangles"));
            }
            Mode::TriangleStrip | Mode::TriangleFan => indices.saturating_sub(2),
            Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => {
                warnings.insert("points and lines are not drawn".into());
                0
            }
        };
        if json.targets.as_ref().is_some_and(|targets| !targets.is_empty()) {
            warnings.insert("morph targets are not applied: meshes keep their base shape".into());
        }
        Ok((triangles > 0).then_some(Self { json, mode, vertices, triangles }))
    }

    pub(crate) fn surface(
        &self,
        storage: &Storage,
        material: &MaterialPlan,
        warnings: &mut Warnings,
    ) -> Result<Surface> {
        let mut triangles = self.assemble(storage).within("indices")?;
        let used = renumber(triangles.as_flattened_mut());
        let mut corners = vec![Corner { color: Vec4::ONE, ..Corner::default() }; used.len()];
        let mut reader = Reader { primitive: self, storage, used: &used, corners: &mut corners };

        reader.read(Semantic::Positions, &Format::VECTOR, |c, xyz| c.position = xyz.into())?;
        let smooth = reader.read(Semantic::Normals, &Format::VECTOR, |c, xyz| {
            c.normal = Vec3::from(xyz).as_dvec3().normalize_or_zero().as_vec3();
        })?;
        reader.read(Semantic::Colors(0), &Format::COLOR, |c, rgba| {
            c.color = Vec4::from(rgba).clamp(Vec4::ZERO, Vec4::ONE);
        })?;
        for (slot, &set) in material.uv_sets.iter().enumerate() {
            if !reader
                .read(Semantic::TexCoords(set), &Format::UV, |c, uv| c.uv[slot] = uv.into())?
            {
                warnings.insert(format!("a map reads TEXCOORD_{set}, which is missing: 0 is used"));
            }
        }
        // glTF ignores the tangents of a primitive that has no normals.
        let has_tangents = smooth
            && material.normal_uv_slot().is_some()
            && reader.read(Semantic::Tangents, &Format::TANGENT, |c, t| c.tangent = t.into())?;

        let uvs = corners.iter().flat_map(|corner| corner.uv);
        checked_q16(uvs.map(|uv| uv.abs().max_element()).fold(0.0, f32::max), "a TEXCOORD")?;

        let mut surface = Surface { corners, triangles };
        surface.drop_collapsed_triangles();
        if !smooth {
            surface.separate_triangles();
        }
        surface.fill_in_normals();
        if !has_tangents && let Some(uv_slot) = material.normal_uv_slot() {
            tangents::generate(&mut surface, uv_slot)?;
        }
        Ok(surface)
    }

    /// The triangles, as indices into the attributes.
    fn assemble(&self, storage: &Storage) -> Result<Vec<[u32; 3]>> {
        let open = |index| Accessor::open(storage, index, &Format::INDEX);
        let indices = self.json.indices.map(open).transpose()?;
        let triangle = |i: u32| {
            let places = match self.mode {
                Mode::TriangleStrip => [i, i + 1 + i % 2, i + 2 - i % 2],
                Mode::TriangleFan => [i + 1, i + 2, 0],
                _ => [3 * i, 3 * i + 1, 3 * i + 2],
            };
            places.map(|place| indices.as_ref().map_or(place, |indices| indices.index(place)))
        };
        let triangles: Vec<_> = (0..self.triangles as u32).map(triangle).collect();
        match triangles.as_flattened().iter().find(|&&index| u64::from(index) >= self.vertices) {
            Some(index) => {
                Err(broken!("index {index} is out of range: {} vertices", self.vertices))
            }
            None => Ok(triangles),
        }
    }
}

fn attribute(json: &json::mesh::Primitive, semantic: &Semantic) -> Option<Index<json::Accessor>> {
    json.attributes.get(&Checked::Valid(semantic.clone())).copied()
}

/// Lists the vertices that `indices` use, and makes each index a place in that list.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|other| other < index) as u32;
    }
    used
}

/// Copies attributes to the corners that triangles use.
struct Reader<'a> {
    primitive: &'a Primitive<'a>,
    storage: &'a Storage<'a>,
    used: &'a [u32],
    corners: &'a mut [Corner],
}

impl Reader<'_> {
    /// Returns whether the primitive has this attribute.
    fn read<const N: usize>(
        &mut self,
        semantic: Semantic,
        format: &Format,
        set: impl Fn(&mut Corner, [f32; N]),
    ) -> Result<bool> {
        let Some(index) = attribute(self.primitive.json, &semantic) else { return Ok(false) };
        let mut copy = || {
            let accessor = Accessor::open(self.storage, index, format)?;
            let (count, vertices) = (accessor.count, self.primitive.vertices);
            if count != vertices {
                return Err(broken!("it has {count} elements, and POSITION has {vertices}"));
            }
            for (corner, &element) in self.corners.iter_mut().zip(self.used) {
                set(corner, accessor.floats(element)?);
            }
            Ok(true)
        };
        copy().within(semantic.to_string())
    }
}

impl Surface {
    /// Those with two corners in one place, as join strips: they cover nothing from any side.
    fn drop_collapsed_triangles(&mut self) {
        self.triangles.retain(|triangle| {
            let [a, b, c] = triangle.map(|i| self.corners[i as usize].position);
            a != b && b != c && c != a
        });
    }

    fn separate_triangles(&mut self) {
        let indices = self.triangles.as_flattened_mut();
        self.corners = indices.iter().map(|&i| self.corners[i as usize]).collect();
        indices.iter_mut().zip(0..).for_each(|(index, place)| *index = place);
    }

    /// Gives each corner that has no normal that of its triangle.
    fn fill_in_normals(&mut self) {
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|i| self.corners[i as usize].position.as_dvec3());
            for &i in triangle {
                let normal = &mut self.corners[i as usize].normal;
                if *normal == Vec3::ZERO {
                    *normal = (b - a).cross(c - a).normalize_or_zero().as_vec3();
                }
            }
        }
    }
}
