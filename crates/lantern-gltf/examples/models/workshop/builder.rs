//! Assembles a glTF file from JSON and one buffer.

use glam::DVec2;
use lantern_core::{Picture, Pixel, Rgba, Size};
use serde_json::{Value, json};

use super::shape::Shape;

pub(crate) const UNSIGNED_SHORT: u32 = 5123;
pub(crate) const UNSIGNED_INT: u32 = 5125;
pub(crate) const FLOAT: u32 = 5126;

/// A model in the making. Each method that adds something returns its index.
#[derive(Clone)]
pub(crate) struct Builder {
    pub(crate) json: Value,
    pub(crate) binary: Vec<u8>,
}

impl Builder {
    pub(crate) fn new() -> Self {
        let json = json!({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{}]});
        Self { json, binary: Vec::new() }
    }

    /// Adds to one of the top-level lists.
    pub(crate) fn add(&mut self, list: &str, item: Value) -> usize {
        append(&mut self.json[list], item)
    }

    /// Adds a node at the top of the scene.
    pub(crate) fn root(&mut self, node: Value) {
        let index = self.add("nodes", node);
        append(&mut self.json["scenes"][0]["nodes"], index.into());
    }

    pub(crate) fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.add("bufferViews", view)
    }

    pub(crate) fn accessor(
        &mut self,
        bytes: &[u8],
        component: u32,
        kind: &str,
        count: usize,
    ) -> usize {
        let view = self.view(bytes);
        let json =
            json!({"bufferView": view, "componentType": component, "type": kind, "count": count});
        self.add("accessors", json)
    }

    pub(crate) fn floats<const N: usize>(&mut self, elements: &[[f64; N]]) -> usize {
        let values = elements.as_flattened().iter().map(|&value| value as f32);
        let bytes: Vec<_> = values.flat_map(f32::to_le_bytes).collect();
        self.accessor(&bytes, FLOAT, &format!("VEC{N}"), elements.len())
    }

    pub(crate) fn indices(&mut self, indices: &[u32]) -> usize {
        let short = indices.iter().all(|&index| index < u32::from(u16::MAX));
        let (component, size) = if short { (UNSIGNED_SHORT, 2) } else { (UNSIGNED_INT, 4) };
        let bytes = indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(size));
        self.accessor(&bytes.collect::<Vec<_>>(), component, "SCALAR", indices.len())
    }

    /// A square texture, from the colour at the uv of each texel's centre.
    pub(crate) fn texture(&mut self, side: u32, color: impl Fn(DVec2) -> Rgba) -> usize {
        let texel =
            |Pixel { x, y }| color((DVec2::new(x.into(), y.into()) + 0.5) / f64::from(side));
        let picture = Picture::from_fn(Size::new(side, side), texel);
        let png = match side {
            ..=256 => lantern_image::encode_png_small(side, side, picture.bytes()),
            _ => lantern_image::encode_png(side, side, picture.bytes()),
        };
        let view = self.view(&png);
        let image = self.add("images", json!({"bufferView": view, "mimeType": "image/png"}));
        self.add("textures", json!({"source": image}))
    }

    /// A mesh of one primitive, with a material of its own.
    pub(crate) fn mesh(&mut self, shape: &Shape, material: &Value) -> usize {
        let positions = self.floats(&shape.positions);
        let bound = |pick: fn(f64, f64) -> f64| {
            let along = |axis: usize| shape.positions.iter().map(|point| point[axis]).reduce(pick);
            json!([0, 1, 2].map(|axis| along(axis).map(|value| value as f32)))
        };
        self.json["accessors"][positions]["min"] = bound(f64::min);
        self.json["accessors"][positions]["max"] = bound(f64::max);

        let mut attributes = json!({"POSITION": positions});
        self.attribute(&mut attributes, "NORMAL", &shape.normals);
        self.attribute(&mut attributes, "TANGENT", &shape.tangents);
        self.attribute(&mut attributes, "TEXCOORD_0", &shape.uv);
        self.attribute(&mut attributes, "TEXCOORD_1", &shape.second_uv);
        self.attribute(&mut attributes, "COLOR_0", &shape.colors);

        let (indices, material) =
            (self.indices(&shape.indices), self.add("materials", material.clone()));
        let primitive = json!({"attributes": attributes, "indices": indices, "material": material});
        self.add("meshes", json!({"primitives": [primitive]}))
    }

    /// Puts a new mesh at the top of the scene, in `node`.
    pub(crate) fn place(&mut self, shape: &Shape, material: &Value, mut node: Value) {
        node["mesh"] = self.mesh(shape, material).into();
        self.root(node);
    }

    fn attribute<const N: usize>(&mut self, all: &mut Value, name: &str, elements: &[[f64; N]]) {
        if !elements.is_empty() {
            all[name] = self.floats(elements).into();
        }
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        // The writer works out the header for itself.
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let json = self.json.to_string().into_bytes().into();
        let glb = gltf::Glb { header, json, bin: Some(self.binary.as_slice().into()) };
        glb.to_vec().expect("writing to memory cannot fail")
    }
}

fn append(list: &mut Value, item: Value) -> usize {
    if !list.is_array() {
        *list = json!([]);
    }
    let list = list.as_array_mut().expect("it was just made a list");
    list.push(item);
    list.len() - 1
}
