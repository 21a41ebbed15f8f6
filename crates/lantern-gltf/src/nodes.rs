//! Walks the node tree.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use gltf::json::{self, Index};

use crate::document::{Document, element};
use crate::error::{Error, Result, broken};
use crate::{Warnings, limits};

/// A mesh at one place in the world.
pub(crate) struct Instance {
    pub(crate) mesh: Index<json::Mesh>,
    pub(crate) to_world: DAffine3,
}

/// The meshes of the default scene, or else of the first, parents before children.
pub(crate) fn instances(document: &Document, warnings: &mut Warnings) -> Result<Vec<Instance>> {
    let scene = document.scene.unwrap_or(Index::new(0));
    match document.scenes.len() {
        0 => return Err(Error::Empty("it has no scene")),
        1 => {}
        scenes => _ = warnings.insert(format!("of {scenes} scenes, only scene {scene} is drawn")),
    }
    let roots = &element(&document.scenes, "scene", scene)?.nodes;

    let mut instances = Vec::new();
    let mut visited = vec![false; document.nodes.len()];
    let mut pending: Vec<_> = roots.iter().rev().map(|&n| (n, DAffine3::IDENTITY, 1)).collect();
    while let Some((index, parent, level)) = pending.pop() {
        let node = element(&document.nodes, "node", index)?;
        if std::mem::replace(&mut visited[index.value()], true) {
            return Err(broken!("node {index} is in a cycle, or has two parents"));
        }
        limits::NESTING.check(level)?;
        let to_world = parent * local_transform(node);
        if !to_world.is_finite() {
            return Err(broken!("node {index} has a zero rotation or a transform that overflows"));
        }
        instances.extend(node.mesh.map(|mesh| Instance { mesh, to_world }));
        let children = node.children.iter().flatten().rev();
        pending.extend(children.map(|&child| (child, to_world, level + 1)));
    }
    Ok(instances)
}

fn local_transform(node: &json::Node) -> DAffine3 {
    if let Some(columns) = node.matrix {
        return DAffine3::from_mat4(DMat4::from_cols_array(&columns.map(f64::from)));
    }
    let vector = |values: [f32; 3]| DVec3::from(values.map(f64::from));
    let rotation = DVec4::from(node.rotation.unwrap_or_default().0.map(f64::from));
    DAffine3::from_scale_rotation_translation(
        node.scale.map_or(DVec3::ONE, vector),
        DQuat::from_vec4(rotation / rotation.length()),
        node.translation.map_or(DVec3::ZERO, vector),
    )
}
