//! The outline of a scene, filled in with its vertices.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};

use crate::Warnings;
use crate::error::{Result, Within};
use crate::images::Sides;
use crate::material::MaterialPlan;
use crate::outline::{Outline, Part, Placement, PosedMesh};
use crate::pose::{self, Pose};
use crate::storage::Storage;
use crate::surface::Surface;
use crate::uv::{Extent, Rebase};

/// The scene with its vertices.
pub(crate) struct Model<'a> {
    materials: &'a [MaterialPlan],
    /// For each material, what is applied to its two UV sets.
    rebases: Vec<[Rebase; 2]>,
    /// Each with an index into the materials.
    surfaces: BTreeMap<PosedMesh, Vec<(Surface, usize)>>,
    /// Each with its transform to the world.
    instances: Vec<(PosedMesh, DAffine3)>,
}

/// One surface at one place in the world.
pub(crate) struct Piece<'a> {
    pub(crate) surface: &'a Surface,
    pub(crate) to_world: DAffine3,
    /// An index into the outline's materials.
    pub(crate) material: usize,
    pub(crate) double_sided: bool,
    pub(crate) rebases: &'a [Rebase; 2],
}

impl<'a> Model<'a> {
    pub(crate) fn read(
        outline: &'a Outline,
        storage: &Storage,
        sides: &Sides,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let (materials, mut surfaces) = (&outline.materials[..], BTreeMap::new());
        let mut skins = BTreeMap::from([(None, Vec::new())]);
        for shape in outline.shapes() {
            if let Some(skin) = shape.skin.filter(|_| !skins.contains_key(&shape.skin)) {
                skins.insert(shape.skin, pose::joints(storage, &outline.tree, skin)?);
            }
            let pose = Pose { weights: outline.weights(shape), joints: &skins[&shape.skin] };
            let read = |Part { primitive, place, material }: &Part| {
                let surface =
                    Surface::read(primitive, storage, &materials[*material], pose, warnings);
                Ok((surface.within(place)?, *material))
            };
            let parts = outline.meshes[&shape.mesh].iter().map(read);
            surfaces.insert(shape, parts.collect::<Result<Vec<_>>>()?);
        }

        let mut extents = vec![[Extent::EMPTY; 2]; materials.len()];
        for (surface, material) in surfaces.values().flatten() {
            for (set, extent) in extents[*material].iter_mut().enumerate() {
                let uvs = surface.corners.iter().map(|corner| corner.uv[set].as_dvec2());
                *extent = uvs.fold(*extent, Extent::with);
            }
        }
        let rebases = materials.iter().zip(extents).map(|(plan, uvs)| plan.rebases(uvs, sides));
        let rebases = rebases.collect::<Result<_>>()?;
        Ok(Self { materials, rebases, surfaces, instances: instances(outline, storage)? })
    }

    pub(crate) fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        self.instances.iter().flat_map(move |&(shape, to_world)| {
            self.surfaces[&shape].iter().map(move |&(ref surface, material)| {
                let double_sided = self.materials[material].double_sided;
                Piece {
                    surface,
                    to_world,
                    material,
                    double_sided,
                    rebases: &self.rebases[material],
                }
            })
        })
    }

    /// Every vertex, in the world.
    pub(crate) fn points(&self) -> impl Iterator<Item = DVec3> {
        self.pieces().flat_map(|piece| piece.points())
    }

    /// Lets the vertices go.
    pub(crate) fn into_rebases(self) -> Vec<[Rebase; 2]> {
        self.rebases
    }
}

fn instances(outline: &Outline, storage: &Storage) -> Result<Vec<(PosedMesh, DAffine3)>> {
    let mut instances = Vec::new();
    for &Placement { node, shape, ref instancing } in &outline.placements {
        // Joints take a skinned mesh all the way to the world.
        let to_world = match shape.skin {
            Some(_) => DAffine3::IDENTITY,
            None => outline.tree.to_world(node)?,
        };
        match instancing {
            Some(instancing) => {
                let transforms =
                    instancing.transforms(storage).within(format_args!("node {node}"))?;
                instances.extend(transforms.into_iter().map(|own| (shape, to_world * own)));
            }
            None => instances.push((shape, to_world)),
        }
    }
    Ok(instances)
}

impl<'a> Piece<'a> {
    /// Its vertices, in the world.
    pub(crate) fn points(&self) -> impl Iterator<Item = DVec3> + use<'a> {
        let to_world = self.to_world;
        let corners = self.surface.corners.iter();
        corners.map(move |corner| to_world.transform_point3(corner.position.as_dvec3()))
    }
}
