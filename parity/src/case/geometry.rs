//! `[geometry]` and `[camera]`.

use std::sync::Arc;

use lantern_core::{
    Arithmetic, Frame, Geometry, Interpolation, Material, Mesh, Pass, Q16, Scene, Size, Subpixel,
    Triangle, UvTransform, Vertex,
};
use lantern_gltf::{Camera, Options, OwnCamera, Projection, View};
use lantern_scene::SceneCase;

use super::Reader;
use super::toml_value::{ANY, Result, Table, Value};

const KEYS: &[&str] = &["shape", "uv_scale", "uv_offset"];
const FRAME_KEYS: &[&str] = &["tangent", "bitangent", "normal"];
const MESH_KEYS: &[&str] = &["vertices", "triangles"];
const MODEL_KEYS: &[&str] = &["file", "core_material"];

/// The keys of a camera that the case itself describes.
const CAMERA_KEYS: &[&str] = &["position", "target", "up", "fov_degrees", "height"];

#[derive(Clone, Copy, PartialEq)]
enum GeometryKind {
    Screen,
    Sphere,
    Mesh,
    Gltf,
}

impl Reader<'_> {
    /// The case as far as its shape decides it, and the transform that its maps take.
    pub(super) fn geometry(
        &mut self,
        root: Table,
        pass: Pass,
        size: Size,
    ) -> Result<(SceneCase, UvTransform)> {
        let keys = [KEYS, FRAME_KEYS, MESH_KEYS, &["interpolation"], MODEL_KEYS].concat();
        let table = root.table("geometry", &keys)?;
        let shapes = [
            ("screen", GeometryKind::Screen),
            ("sphere", GeometryKind::Sphere),
            ("mesh", GeometryKind::Mesh),
            ("gltf", GeometryKind::Gltf),
        ];
        let usual = if pass.is_lit() { GeometryKind::Sphere } else { GeometryKind::Screen };
        let shape = table.choice("shape", &shapes, usual)?;
        let any_of = |keys: &[_]| keys.iter().find_map(|&key| table.get(key));
        let owned_keys = [
            (any_of(MESH_KEYS), shapes[2]),
            (any_of(MODEL_KEYS).or(root.get("camera")), shapes[3]),
        ];
        for (value, (name, owner)) in owned_keys {
            if let Some(value) = value.filter(|_| shape != owner) {
                return Err(value.remark(format!("this needs `shape = \"{name}\"` in [geometry]")));
            }
        }

        let plain =
            |geometry| SceneCase::new(Scene::new(size, pass, geometry, Material::default()));
        let mut case = match shape {
            GeometryKind::Screen => plain(Geometry::Screen(self.frame(table)?)),
            GeometryKind::Sphere => plain(Geometry::Sphere),
            GeometryKind::Mesh => plain(Geometry::Mesh(Arc::new(mesh(table)?), self.frame(table)?)),
            GeometryKind::Gltf => self.model(root, table, size)?,
        };
        if matches!(shape, GeometryKind::Sphere | GeometryKind::Gltf) {
            self.unused(table, FRAME_KEYS, "on a shape that has its own tangents");
        }
        if matches!(shape, GeometryKind::Screen | GeometryKind::Sphere) {
            self.unused(table, &["interpolation"], "on a shape without triangles");
        }
        let interpolations =
            [("perspective", Interpolation::Perspective), ("affine", Interpolation::Affine)];
        let interpolation = &mut case.scene.conventions.interpolation;
        *interpolation = table.choice("interpolation", &interpolations, *interpolation)?;

        let pair = |key| table.optional(key, |value| value.numbers(ANY));
        let (scale, offset) = (pair("uv_scale")?.unwrap_or([Q16::ONE; 2]), pair("uv_offset")?);
        Ok((case, UvTransform::scale_offset(scale, offset.unwrap_or_default())))
    }

    fn frame(&self, table: Table) -> Result<Frame> {
        let mut frame = Frame::default();
        table.update("tangent", &mut frame.tangent, |value| self.direction(value))?;
        table.update("bitangent", &mut frame.bitangent, |value| self.direction(value))?;
        table.update("normal", &mut frame.normal, |value| self.direction(value))?;
        Ok(frame)
    }

    fn model(&mut self, root: Table, table: Table, size: Size) -> Result<SceneCase> {
        if self.arithmetic == Arithmetic::Classic {
            return Err(table
                .require("shape")?
                .remark("a glTF model needs `arithmetic = \"precise\"` and `gpu = \"float\"`"));
        }
        self.unused(table, &["uv_scale", "uv_offset"], "on a model");
        let lens = root.table("camera", &[CAMERA_KEYS, &["from_model"]].concat())?;
        let (file, view) = (table.require("file")?, View { size, camera: camera(lens)? });
        let options = Options {
            own_camera: own_camera(lens)?,
            core_material: table.optional("core_material", Value::deserialize)?.unwrap_or_default(),
        };
        self.load_model(&self.file.folder().join(file.path()?), &view, &options)
            .map_err(|cause| file.remark(cause))
    }
}

fn own_camera(table: Table) -> Result<Option<OwnCamera>> {
    table.optional("from_model", |value| {
        if let Some(other) = CAMERA_KEYS.iter().find_map(|key| table.get(key)) {
            return Err(other.remark("a camera that is `from_model` takes no other key"));
        }
        let name = value.text().map(|name| OwnCamera::Name(name.to_owned()));
        name.or_else(|_| value.whole(0..=u32::MAX).map(OwnCamera::Index)).map_err(|_| {
            value.remark("`from_model` takes a camera's index, from 0, or its name in quotes")
        })
    })
}

fn camera(table: Table) -> Result<Camera> {
    let real = |value: Value| value.real(-1e30..=1e30);
    let point = |key| table.optional(key, |value| value.array(real));
    let projection = match (table.get("fov_degrees"), table.get("height")) {
        (Some(_), Some(height)) => {
            return Err(height.remark("a camera has `fov_degrees` or `height`, not both"));
        }
        (Some(fov), None) => Some(Projection::Perspective { fov_degrees: real(fov)? }),
        (None, Some(height)) => Some(Projection::Orthographic { height: real(height)? }),
        (None, None) => None,
    };
    Ok(Camera {
        position: point("position")?,
        target: point("target")?,
        up: point("up")?,
        projection,
    })
}

fn mesh(table: Table) -> Result<Mesh> {
    let (vertices, snapped): (Vec<_>, Vec<_>) =
        table.require("vertices")?.list(vertex)?.into_iter().unzip();
    let corner = |value: Value| match value.whole(0..=u32::MAX)? {
        index if (index as usize) < vertices.len() => Ok(index),
        index => Err(value.remark(format!(
            "index {index} is out of range: there are {} vertices, counted from 0",
            vertices.len()
        ))),
    };
    let triangle = |value: Value| Ok(Triangle { corners: value.array(corner)?, material: 0 });
    let triangles = table.require("triangles")?.list(triangle)?;
    Ok(Mesh { vertices, triangles, snapped: snapped.contains(&true) })
}

/// A vertex, and whether snapping moved it.
fn vertex(value: Value) -> Result<(Vertex, bool)> {
    let table = value.table(&["position", "w", "uv"])?;
    let given: [Q16; 2] = table.require("position")?.numbers(ANY)?;
    let position = given.map(|at| Subpixel::from_num(at.to_num::<f64>()));
    let w = table.optional("w", |value| value.number(0.001..=*ANY.end()))?;
    let uv = table.optional("uv", |value| value.numbers(ANY))?;
    Ok((Vertex::new(position, w.unwrap_or(Q16::ONE), uv.unwrap_or_default()), position != given))
}
