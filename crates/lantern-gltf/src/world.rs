//! A model as one mesh in the world, for a vertex shader of the user's.

use std::path::Path;

use glam::{DVec3, Vec4};
use lantern_core::Triangles;

use crate::document::Document;
use crate::model::Model;
use crate::outline::Outline;
use crate::storage::Storage;
use crate::surface::Surface;
use crate::vertex::{Directions, across};
use crate::{Error, Options, Warnings, images, tangents};

/// Reads the scene in a `.glb` or `.gltf` file's bytes. Files that it names are looked up in `folder`.
pub fn triangles(bytes: &[u8], folder: Option<&Path>) -> Result<Triangles, Error> {
    let (options, mut warnings) =
        (Options { core_material: true, ..Options::default() }, Warnings::new());
    let (document, binary) = Document::parse(bytes, &options, &mut warnings)?;
    let mut outline = Outline::read(&document, &mut warnings)?;
    // The user's shader may read what the model's own material does not.
    outline
        .materials
        .iter_mut()
        .filter(|it| it.uv_sets.is_empty())
        .for_each(|it| it.uv_sets.push(0));
    let storage = Storage::open(&document, binary, folder)?;
    let model = Model::read(
        &outline,
        &storage,
        &images::measure(&storage, &outline.materials)?,
        &mut warnings,
    )?;
    let mut all = Triangles::default();
    for piece in model.pieces() {
        let mut surface = Surface {
            corners: piece.surface.corners.clone(),
            triangles: piece.surface.triangles.clone(),
        };
        if surface.corners.iter().all(|it| it.tangent == Vec4::ZERO) {
            tangents::generate(&mut surface, 0)?;
        }
        let (first, to_world) =
            (all.positions.len() as u32, Directions::new(piece.to_world.matrix3));
        let order = if to_world.handedness < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        all.indices.extend(surface.triangles.iter().flat_map(|it| order.map(|at| first + it[at])));
        for corner in surface.corners {
            let normal = (to_world.normal * corner.normal.as_dvec3()).normalize_or(DVec3::Z);
            let tangent = across(
                normal,
                (to_world.tangent * corner.tangent.truncate().as_dvec3()).normalize_or_zero(),
            );
            let sign =
                if corner.tangent.w < 0.0 { -to_world.handedness } else { to_world.handedness };
            all.positions
                .push(piece.to_world.transform_point3(corner.position.as_dvec3()).as_vec3().into());
            all.normals.push(normal.as_vec3().into());
            all.tangents.push(tangent.extend(sign).as_vec4().into());
            all.uvs.push(corner.uv[0].into());
            all.colors.push(corner.color.into());
        }
    }
    Ok(all)
}
