//! Turns a glTF 2.0 model into a [`Scene`].
//!
//! The node tree, projection, clipping, snapping and culling all happen here, once, so that the
//! renderers differ in shading alone. One file gives the same scene on every platform.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod accessor;
mod camera;
mod clip;
mod distances;
mod document;
mod error;
mod images;
mod lighting;
mod limits;
mod material;
mod model;
mod nodes;
mod number;
mod project;
mod storage;
mod surface;
mod tangents;
mod vertex;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lantern_core::{Geometry, Material, Pass, Scene};

pub use camera::{Camera, Projection, View};
pub use error::Error;

use camera::Eye;
use document::Document;
use model::Outline;
use storage::Storage;

/// A model, ready to draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The PBR pass in precise arithmetic, under lights that follow the camera.
    pub scene: Scene,
    /// One sentence for each thing in the file that is not drawn as it asks.
    pub warnings: Vec<String>,
    /// The image files that the model names.
    pub images: Vec<PathBuf>,
}

/// Sorted, and without repeats.
type Warnings = BTreeSet<String>;

/// Reads a `.glb` or `.gltf` file's bytes, and projects its scene through `view`.
///
/// Files that the model names are looked up in `folder`. Without one, it must be self-contained.
/// A camera that sees none of the model gives a scene with no triangles, and a warning.
pub fn load(bytes: &[u8], folder: Option<&Path>, view: &View) -> Result<Loaded, Error> {
    view.check()?;
    let mut warnings = Warnings::new();
    let (document, binary) = Document::parse(bytes, &mut warnings)?;

    // Every limit on size is checked before a vertex is read or an image decoded.
    let outline = Outline::read(&document, &mut warnings)?;
    let storage = Storage::open(&document, binary, folder)?;
    images::check_size(&storage, &outline.materials)?;

    let model = outline.read_surfaces(&storage, &mut warnings)?;
    let eye = Eye::aim(view, || model.points())?;
    let (mesh, sides) = project::project(&model, &eye, &mut warnings);
    drop(model);

    let plans = sides.iter().map(|side| &outline.materials[side.material]);
    let textures = images::decode(&storage, plans.clone())?;
    let materials = plans.zip(&sides).map(|(plan, side)| plan.finish(side.back, &textures));

    let geometry = Geometry::Model(Arc::new(mesh));
    let mut scene = Scene::new(view.size, Pass::Pbr, geometry, Material::default());
    if sides.is_empty() {
        warnings.insert(
            "every triangle is out of view or faces away: a case's [camera] chooses the view"
                .into(),
        );
    } else {
        scene.materials = materials.collect();
    }
    lighting::light(&mut scene, &eye);
    Ok(Loaded { scene, warnings: warnings.into_iter().collect(), images: storage.image_files() })
}
