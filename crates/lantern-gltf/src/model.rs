//! What a file's scene draws: first in outline, from the JSON alone, and then with its vertices.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use gltf::json::{self, Index};

use crate::document::{Document, element};
use crate::error::{Error, Result, Within};
use crate::material::MaterialPlan;
use crate::nodes::{self, Instance};
use crate::storage::Storage;
use crate::surface::{Primitive, Surface};
use crate::{Warnings, limits};

/// The scene, within the limit on triangles, before any buffer is read.
pub(crate) struct Outline<'a> {
    /// In the order of their first use.
    pub(crate) materials: Vec<MaterialPlan>,
    instances: Vec<Instance>,
    meshes: BTreeMap<Index<json::Mesh>, Vec<Part<'a>>>,
}

/// A primitive that has triangles.
struct Part<'a> {
    primitive: Primitive<'a>,
    /// Where it is in the file.
    place: String,
    /// An index into the outline's materials.
    material: usize,
}

impl<'a> Outline<'a> {
    pub(crate) fn read(document: &'a Document, warnings: &mut Warnings) -> Result<Self> {
        let instances = nodes::instances(document, warnings)?;
        let (mut materials, mut numbers) = (Vec::new(), BTreeMap::new());
        let mut read_mesh = |mesh| -> Result<Vec<Part>> {
            let mut parts = Vec::new();
            for (i, json) in element(&document.meshes, "mesh", mesh)?.primitives.iter().enumerate()
            {
                let place = format!("mesh {mesh}, primitive {i}");
                if let Some(primitive) = Primitive::read(document, json, warnings).within(&place)? {
                    let material = *numbers.entry(json.material).or_insert(materials.len());
                    if material == materials.len() {
                        materials.push(MaterialPlan::read(document, json.material, warnings)?);
                    }
                    parts.push(Part { primitive, place, material });
                }
            }
            Ok(parts)
        };

        let (mut meshes, mut triangles) = (BTreeMap::new(), 0u64);
        for &Instance { mesh, .. } in &instances {
            let parts = meshes.remove(&mesh).map_or_else(|| read_mesh(mesh), Ok)?;
            let counts = parts.iter().map(|part| part.primitive.triangles);
            triangles = counts.fold(triangles, u64::saturating_add);
            limits::TRIANGLES.check(triangles)?;
            meshes.insert(mesh, parts);
        }
        if triangles == 0 {
            return Err(Error::Empty("its scene has no triangles"));
        }
        Ok(Self { materials, instances, meshes })
    }

    pub(crate) fn read_surfaces(
        &self,
        storage: &Storage,
        warnings: &mut Warnings,
    ) -> Result<Model<'_>> {
        let mut meshes = BTreeMap::new();
        for (&mesh, parts) in &self.meshes {
            let read = |Part { primitive, place, material }: &Part| {
                let plan = &self.materials[*material];
                Ok((primitive.surface(storage, plan, warnings).within(place)?, *material))
            };
            meshes.insert(mesh, parts.iter().map(read).collect::<Result<_>>()?);
        }
        Ok(Model { outline: self, meshes })
    }
}

/// The scene with its vertices. Instances of one mesh share them.
pub(crate) struct Model<'a> {
    outline: &'a Outline<'a>,
    meshes: BTreeMap<Index<json::Mesh>, Vec<(Surface, usize)>>,
}

/// One surface at one place in the world.
pub(crate) struct Piece<'a> {
    pub(crate) surface: &'a Surface,
    pub(crate) to_world: DAffine3,
    /// An index into the outline's materials.
    pub(crate) material: usize,
    pub(crate) double_sided: bool,
}

impl Model<'_> {
    pub(crate) fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        self.outline.instances.iter().flat_map(move |&Instance { mesh, to_world }| {
            self.meshes[&mesh].iter().map(move |&(ref surface, material)| {
                let double_sided = self.outline.materials[material].double_sided;
                Piece { surface, to_world, material, double_sided }
            })
        })
    }

    /// Every vertex, in the world.
    pub(crate) fn points(&self) -> impl Iterator<Item = DVec3> {
        self.pieces().flat_map(|piece| piece.points())
    }
}

impl<'a> Piece<'a> {
    /// Its vertices, in the world.
    pub(crate) fn points(&self) -> impl Iterator<Item = DVec3> + use<'a> {
        let to_world = self.to_world;
        let corners = self.surface.corners.iter();
        corners.map(move |corner| to_world.transform_point3(corner.position.as_dvec3()))
    }
}
