//! Draws, measures and saves the studies' pictures. Each lies on black, so alpha plays no part.

use lantern_core::{
    Arithmetic, Filter, Frame, Geometry, Map, Material, Mesh, MipRule, Pass, Picture, Q16, Scene,
    Size, Slot, Subpixel, Texture, Triangle, Vertex,
};
use lantern_image::{Metrics, encode_png, sha256_hex};

use crate::File;

/// A repeating map with a classic mip chain.
pub(crate) fn classic_map(texels: &Picture, filter: Filter) -> Map {
    Map::new(Texture::new(texels.clone(), MipRule::DropOdd), filter)
}

/// The classic filter pass of `map`, `side` pixels square.
pub(crate) fn filter_scene(side: u32, geometry: Geometry, map: Map) -> Scene {
    let material = Material::default().with_map(Slot::BaseColor, map);
    let scene = Scene::new(Size::new(side, side), Pass::Filter, geometry, material);
    Scene { arithmetic: Arithmetic::Classic, ..scene }
}

/// The triangles (0, 1, 2) and (0, 2, 3) of four corners, each given as x, y, w, u and v.
pub(crate) fn quad(corners: [[i16; 5]; 4]) -> Geometry {
    let vertices = corners.map(|[x, y, w, u, v]| {
        Vertex::new([x, y].map(Subpixel::from), w.into(), [u, v].map(Q16::from))
    });
    let triangles = [[0, 1, 2], [0, 2, 3]].map(|corners| Triangle { corners, material: 0 });
    let mesh = Mesh { vertices: vertices.into(), triangles: triangles.into(), snapped: false };
    Geometry::Mesh(mesh.into(), Frame::default())
}

pub(crate) fn compare(reference: &Picture, other: &Picture) -> Metrics {
    Metrics::of_rgba8(reference.pixels(), other.pixels())
}

/// Red, green and blue of each pixel, in row order.
pub(crate) fn rgb(picture: &Picture) -> Vec<u8> {
    picture.pixels().iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect()
}

pub(crate) fn rgb_sha256(picture: &Picture) -> String {
    sha256_hex(&rgb(picture))
}

pub(crate) fn png(name: &str, picture: &Picture) -> File {
    let mut opaque = picture.clone();
    opaque.pixels_mut().iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
    let Size { width, height } = picture.size();
    (format!("{name}.png"), encode_png(width, height, opaque.bytes()))
}
