//! The scenes that are timed.

use std::sync::Arc;

use lantern_core::{
    Arithmetic, ColorSpace, Filter, Frame, Geometry, Light, Map, Material, Mesh, MipRule, Pass,
    Pattern, Q16, Scene, Size, Slot, Subpixel, Texture, Triangle, UvTransform, Vertex, Visibility,
};

pub(crate) const FULL_HD: Size = Size::new(1920, 1080);

/// Each pass, and filtering in perspective too.
pub(crate) fn passes(arithmetic: Arithmetic) -> [(&'static str, Scene); 4] {
    let rule = if arithmetic == Arithmetic::Classic {
        MipRule::DropOdd
    } else {
        MipRule::Area(ColorSpace::Linear)
    };
    let mapped = |slot, pattern: Pattern| {
        let map =
            Map::new(Texture::new(pattern.draw(Size::new(1024, 1024)), rule), Filter::Trilinear);
        // Between levels 0 and 1, so that every pixel reads eight texels.
        let transform =
            UvTransform::scale_offset([Q16::lit("2.9"), Q16::lit("1.6")], [Q16::ZERO; 2]);
        Material::default().with_map(slot, Map { transform, ..map })
    };
    let (noise, screen) =
        (mapped(Slot::BaseColor, Pattern::Noise { seed: 1 }), Geometry::Screen(Frame::default()));
    let scenes = [
        ("filter", Scene::new(FULL_HD, Pass::Filter, screen.clone(), noise.clone())),
        (
            "normal map",
            Scene::new(FULL_HD, Pass::NormalMap, screen, mapped(Slot::Normal, Pattern::Terrain)),
        ),
        ("PBR", lit(FULL_HD, Geometry::Sphere)),
        (
            "filter on a mesh",
            Scene::new(
                FULL_HD,
                Pass::Filter,
                Geometry::Mesh(grid(FULL_HD, 1), Frame::default()),
                noise,
            ),
        ),
    ];
    scenes.map(|(name, mut scene)| {
        if arithmetic == Arithmetic::Classic {
            scene.conventions.visibility = Visibility::Separable;
        }
        (name, Scene { arithmetic, ..scene })
    })
}

pub(crate) fn lit(size: Size, geometry: Geometry) -> Scene {
    let base_color = [0.8, 0.5, 0.3].map(Q16::from_num);
    let material = Material {
        base_color,
        metallic: Q16::lit("0.5"),
        roughness: Q16::lit("0.4"),
        ..Material::default()
    };
    let light = Light {
        direction: [0.3, 0.4, 0.8].map(Q16::from_num),
        color: [Q16::ONE; 3],
        intensity: Q16::lit("2"),
    };
    Scene { lights: vec![light], ..Scene::new(size, Pass::Pbr, geometry, material) }
}

/// 2·`cells`² triangles that fill the picture, twice as far away at its top.
pub(crate) fn grid(size: Size, cells: u32) -> Arc<Mesh> {
    let vertex = |index: u32| {
        let [u, v] = [index % (cells + 1), index / (cells + 1)]
            .map(|step| f64::from(step) / f64::from(cells));
        let position =
            [u * f64::from(size.width), v * f64::from(size.height)].map(Subpixel::from_num);
        Vertex::new(position, Q16::from_num(2.0 - v), [u, v].map(Q16::from_num))
    };
    let halves = |cell: u32| {
        let (above, below) = (cell + cell / cells, cell + cell / cells + cells + 1);
        [[above, above + 1, below + 1], [above, below + 1, below]]
            .map(|corners| Triangle { corners, material: 0 })
    };
    let vertices = (0..(cells + 1).pow(2)).map(vertex).collect();
    Arc::new(Mesh {
        vertices,
        triangles: (0..cells * cells).flat_map(halves).collect(),
        snapped: false,
    })
}
