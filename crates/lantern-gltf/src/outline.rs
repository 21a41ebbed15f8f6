//! What a file's scene draws, from the JSON alone.

use std::collections::{BTreeMap, BTreeSet};

use gltf::json::{self, Index};

use crate::document::{Document, element};
use crate::error::{Error, Result, Within};
use crate::extension::{Extended, INSTANCING};
use crate::instancing::Instancing;
use crate::material::MaterialPlan;
use crate::nodes::Tree;
use crate::primitive::Primitive;
use crate::{Warnings, limits};

/// The scene, within the limit on triangles, before any buffer is read.
pub(crate) struct Outline<'a> {
    document: &'a Document,
    pub(crate) tree: Tree<'a>,
    /// In the order of their first use.
    pub(crate) materials: Vec<MaterialPlan>,
    material_numbers: BTreeMap<Option<Index<json::Material>>, usize>,
    pub(crate) meshes: BTreeMap<Index<json::Mesh>, Vec<Part<'a>>>,
    pub(crate) placements: Vec<Placement>,
}

/// A primitive that has triangles.
pub(crate) struct Part<'a> {
    pub(crate) primitive: Primitive<'a>,
    /// Where it is in the file.
    pub(crate) place: String,
    /// An index into the outline's materials.
    pub(crate) material: usize,
}

/// A node that draws triangles.
pub(crate) struct Placement {
    pub(crate) node: Index<json::Node>,
    pub(crate) shape: PosedMesh,
    pub(crate) instancing: Option<Instancing>,
}

/// A mesh in a pose. Nodes with the same shape share its vertices.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PosedMesh {
    pub(crate) mesh: Index<json::Mesh>,
    pub(crate) skin: Option<Index<json::Skin>>,
    /// The node whose morph weights replace the mesh's.
    weighted_by: Option<Index<json::Node>>,
}

impl<'a> Outline<'a> {
    pub(crate) fn read(document: &'a Document, warnings: &mut Warnings) -> Result<Self> {
        let mut outline = Self {
            document,
            tree: Tree::read(document, warnings)?,
            materials: Vec::new(),
            material_numbers: BTreeMap::new(),
            meshes: BTreeMap::new(),
            placements: Vec::new(),
        };
        let mut triangles = 0u64;
        for node in outline.tree.drawn.clone() {
            triangles = triangles.saturating_add(outline.place(node, warnings)?);
            limits::TRIANGLES.check(triangles)?;
        }
        if triangles == 0 {
            return Err(Error::Empty("its scene has no triangles"));
        }
        let mut deformations = 0;
        for shape in outline.shapes() {
            deformations += outline.deformations(shape);
            limits::DEFORMATIONS.check(deformations)?;
        }
        Ok(outline)
    }

    /// Adds what a node draws, and counts its triangles.
    fn place(&mut self, node: Index<json::Node>, warnings: &mut Warnings) -> Result<u64> {
        let json = &self.document.nodes[node.value()];
        let Some(mesh) = json.mesh else { return Ok(0) };
        if !self.meshes.contains_key(&mesh) {
            let parts = self.read_parts(mesh, warnings)?;
            self.meshes.insert(mesh, parts);
        }
        let instances = || {
            let instancing: Option<Instancing> = json.extension(&[INSTANCING])?;
            let count = instancing.as_ref().map_or(Ok(1), |all| all.count(self.document))?;
            Ok((instancing, count))
        };
        let (instancing, count) = instances().within(format_args!("node {node}"))?;
        let primitives = || self.meshes[&mesh].iter().map(|part| &part.primitive);
        let each = primitives().map(|primitive| primitive.triangles).fold(0, u64::saturating_add);
        let triangles = each.saturating_mul(count);
        if triangles > 0 {
            let skin = json.skin.filter(|_| primitives().any(|one| one.joint_sets() > 0));
            let shape =
                PosedMesh { mesh, skin, weighted_by: json.weights.is_some().then_some(node) };
            self.placements.push(Placement { node, shape, instancing });
        }
        Ok(triangles)
    }

    fn read_parts(
        &mut self,
        mesh: Index<json::Mesh>,
        warnings: &mut Warnings,
    ) -> Result<Vec<Part<'a>>> {
        let (document, mut parts) = (self.document, Vec::new());
        for (i, json) in element(&document.meshes, "mesh", mesh)?.primitives.iter().enumerate() {
            let place = format!("mesh {mesh}, primitive {i}");
            if let Some(primitive) = Primitive::read(document, json, warnings).within(&place)? {
                let next = self.materials.len();
                let material = *self.material_numbers.entry(json.material).or_insert(next);
                if material == next {
                    self.materials.push(MaterialPlan::read(document, json.material, warnings)?);
                }
                parts.push(Part { primitive, place, material });
            }
        }
        Ok(parts)
    }

    pub(crate) fn shapes(&self) -> BTreeSet<PosedMesh> {
        self.placements.iter().map(|placement| placement.shape).collect()
    }

    pub(crate) fn weights(&self, shape: PosedMesh) -> &[f32] {
        let weights = match shape.weighted_by {
            Some(node) => &self.document.nodes[node.value()].weights,
            None => &self.document.meshes[shape.mesh.value()].weights,
        };
        weights.as_deref().unwrap_or_default()
    }

    /// How many times posing a shape moves a triangle.
    fn deformations(&self, shape: PosedMesh) -> u64 {
        let of_part = |Part { primitive, .. }: &Part| {
            let weights = self.weights(shape).iter().take(primitive.targets().len());
            let targets = weights.filter(|&&weight| weight != 0.0).count() as u64;
            primitive.triangles * (targets + u64::from(primitive.joint_sets()))
        };
        self.meshes[&shape.mesh].iter().map(of_part).sum()
    }
}
