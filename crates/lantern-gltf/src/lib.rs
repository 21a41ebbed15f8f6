//! Turns a glTF 2.0 model into a [`Scene`].
//!
//! The node tree, projection, clipping, snapping and culling all happen here, once, so that the
//! renderers differ in shading alone. One file gives the same scene on every platform.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

mod accessor;
mod camera;
mod clip;
mod codec;
mod distances;
mod document;
mod error;
mod extension;
mod images;
mod instancing;
mod json_text;
mod lighting;
mod limits;
mod material;
mod model;
mod nodes;
mod number;
mod outline;
mod own_camera;
mod pose;
mod primitive;
mod project;
mod storage;
mod surface;
mod tangents;
mod uv;
mod vertex;
mod world;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lantern_core::{Geometry, Material, Pass, Scene};

pub use camera::{Camera, Projection, View};
pub use error::Error;
pub use own_camera::OwnCamera;
pub use world::triangles;

use camera::Eye;
use document::Document;
use model::Model;
use outline::Outline;
use storage::Storage;

/// What a case may ask of a model beside the view.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Takes the place of the view's camera.
    pub own_camera: Option<OwnCamera>,
    /// Whether glTF's core material stands in for a required material extension that is not shaded.
    pub core_material: bool,
}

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
pub fn load(
    bytes: &[u8],
    folder: Option<&Path>,
    view: &View,
    options: &Options,
) -> Result<Loaded, Error> {
    view.check()?;
    let mut warnings = Warnings::new();
    let (document, binary) = Document::parse(bytes, options, &mut warnings)?;

    // Every limit on size is checked before a vertex is read or an image decoded.
    let outline = Outline::read(&document, &mut warnings)?;
    let storage = Storage::open(&document, binary, folder)?;
    let image_sides = images::measure(&storage, &outline.materials)?;

    let model = Model::read(&outline, &storage, &image_sides, &mut warnings)?;
    let bounds = camera::bounds(model.points())?;
    let eye = match &options.own_camera {
        Some(camera) => camera.eye(&document, &outline.tree, view.size, &mut warnings)?,
        None => Eye::aim(view, bounds, model.points())?,
    };
    let (mesh, sides) = project::project(&model, &eye, &mut warnings);
    let rebases = model.into_rebases();

    let plans = sides.iter().map(|side| &outline.materials[side.material]);
    let textures = images::decode(&storage, plans.clone())?;
    let materials = plans
        .zip(&sides)
        .map(|(plan, side)| plan.finish(side.back, &textures, &rebases[side.material]));

    let geometry = Geometry::Model(Arc::new(mesh));
    let mut scene = Scene::new(view.size, Pass::Pbr, geometry, Material::default());
    if sides.is_empty() {
        warnings.insert(
            "every triangle is out of view or faces away: a case's [camera] chooses the view"
                .into(),
        );
    } else {
        scene.materials = materials.collect::<Result<_, _>>()?;
    }
    lighting::light(&mut scene, &eye);
    Ok(Loaded { scene, warnings: warnings.into_iter().collect(), images: storage.image_files() })
}
