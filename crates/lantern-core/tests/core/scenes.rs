//! Scenes for the tests: a few by hand, and seeded ones by the hundred.

use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;
use lantern_core::*;

pub(crate) const PASSES: [Pass; 3] = [Pass::Filter, Pass::NormalMap, Pass::Pbr];

pub(crate) fn q16<const N: usize>(values: [f64; N]) -> [Q16; N] {
    values.map(Q16::from_num)
}

pub(crate) fn pixels_of(size: Size) -> impl Iterator<Item = Pixel> {
    (0..size.area()).map(move |index| size.pixel_at(index))
}

pub(crate) fn vertex(position: [f64; 2], w: f64, uv: [f64; 2]) -> Vertex {
    Vertex::new(position.map(Subpixel::from_num), Q16::from_num(w), q16(uv))
}

/// Triangle i has material i, if there are that many.
pub(crate) fn mesh(triangles: &[[Vertex; 3]], materials: u32) -> Arc<Mesh> {
    let triangle = |i| Triangle { corners: [3 * i, 3 * i + 1, 3 * i + 2], material: i % materials };
    Arc::new(Mesh {
        vertices: triangles.concat(),
        triangles: (0..triangles.len() as u32).map(triangle).collect(),
        snapped: false,
    })
}

pub(crate) fn quad([a, b, c, d]: [Vertex; 4]) -> Geometry {
    Geometry::Mesh(mesh(&[[a, b, c], [a, c, d]], 1), Frame::default())
}

/// The filter pass of one map on a screen.
pub(crate) fn showing(size: Size, map: Map) -> Scene {
    let material = Material::default().with_map(Slot::BaseColor, map);
    Scene::new(size, Pass::Filter, Geometry::Screen(Frame::default()), material)
}

/// Draws the parts of scenes from a seed.
pub(crate) struct Dice {
    pub(crate) rng: Rng,
    arithmetic: Arithmetic,
}

impl Dice {
    pub(crate) fn new(seed: u64, arithmetic: Arithmetic) -> Self {
        Self { rng: Rng::with_seed(seed), arithmetic }
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub(crate) fn real(&mut self, range: Range<f64>) -> f64 {
        range.start + self.rng.f64() * (range.end - range.start)
    }

    pub(crate) fn numbers<const N: usize>(&mut self, range: Range<f64>) -> [Q16; N] {
        q16([(); N].map(|()| self.real(range.clone())))
    }

    pub(crate) fn size(&mut self) -> Size {
        Size::new(self.rng.u32(1..70), self.rng.u32(1..40))
    }

    /// Every texel differs from its neighbours, which hides no error in a weight or an index.
    pub(crate) fn picture(&mut self, size: Size) -> Picture {
        Picture::from_fn(size, |_| self.rng.u32(..).to_le_bytes())
    }

    pub(crate) fn map(&mut self) -> Map {
        let rule = match self.arithmetic {
            Arithmetic::Classic => self.pick(&[MipRule::DropOdd, MipRule::ClampOdd]),
            Arithmetic::Precise => {
                MipRule::Area(self.pick(&[ColorSpace::Linear, ColorSpace::Srgb]))
            }
        };
        let size = self.size();
        let [given] = self.numbers(-1.0..7.0);
        Map {
            wrap: [(); 2].map(|()| self.pick(&Wrap::NAMED).1),
            lod: self.pick(&[Some(given), Some((given * 2).round() / 2), None, None]),
            transform: UvTransform::scale_offset(self.numbers(-6.0..6.0), self.numbers(-2.0..2.0)),
            ..Map::new(Texture::new(self.picture(size), rule), self.pick(&Filter::NAMED).1)
        }
    }

    fn material(&mut self, pass: Pass) -> Material {
        let mut material = Material {
            base_color: self.numbers(0.0..1.0),
            metallic: Q16::from_num(self.real(-0.3..1.3).clamp(0.0, 1.0)),
            roughness: Q16::from_num(self.real(0.1..1.0).powi(2)),
            emissive: self.numbers(0.0..0.02),
            normal_scale: Q16::from_num(self.real(0.2..2.0)),
            ..Material::default()
        };
        for slot in [Slot::BaseColor, Slot::Normal, Slot::MetallicRoughness, Slot::Emissive] {
            if pass != Pass::Pbr || self.rng.bool() {
                let mut map = self.map();
                if matches!(slot, Slot::Normal | Slot::MetallicRoughness) {
                    map.color_space = ColorSpace::Linear;
                }
                material = material.with_map(slot, map);
            }
        }
        material
    }

    /// Neither orthogonal nor of unit length, and mostly facing the viewer.
    fn frame(&mut self) -> Frame {
        let Frame { tangent, bitangent, normal } = Frame::default();
        let [tangent, bitangent, normal] = [tangent, bitangent, normal]
            .map(|axis| axis.map(|part| part + self.numbers::<1>(-0.4..0.4)[0]));
        Frame { tangent, bitangent, normal }
    }

    /// A corner anywhere in or around the picture.
    pub(crate) fn vertex(&mut self, size: Size) -> Vertex {
        let position = [size.width, size.height].map(|side| self.real(-0.5..1.5) * f64::from(side));
        vertex(position, self.real(0.5..12.0), [(); 2].map(|()| self.real(-1.0..2.0)))
    }

    fn light(&mut self) -> Light {
        let [intensity] = self.numbers(0.2..4.0);
        Light { direction: self.numbers(-2.0..3.0), color: self.numbers(0.0..1.0), intensity }
    }

    /// Any scene that a case file could describe.
    pub(crate) fn scene(&mut self, pass: Pass) -> Scene {
        let size = self.size();
        let triangles = [(); 4].map(|()| [(); 3].map(|()| self.vertex(size)));
        let shapes = [
            Geometry::Screen(self.frame()),
            Geometry::Sphere,
            Geometry::Mesh(mesh(&triangles, 1), self.frame()),
        ];
        let mut scene = Scene::new(size, pass, self.pick(&shapes), self.material(pass));
        scene.arithmetic = self.arithmetic;
        scene.lights = (0..self.rng.usize(1..5)).map(|_| self.light()).collect();
        [scene.exposure] = self.numbers(0.1..2.0);
        let conventions = &mut scene.conventions;
        conventions.interpolation = self.pick(&[Interpolation::Perspective, Interpolation::Affine]);
        conventions.normal_signs[1] = self.pick(&[Q30::ONE, Q30::NEG_ONE]);
        conventions.visibility = match self.arithmetic {
            Arithmetic::Classic => Visibility::Separable,
            Arithmetic::Precise => {
                self.pick(&[Visibility::Separable, Visibility::HeightCorrelated])
            }
        };
        scene
    }

    /// A scene of triangles with depths, directions, colours and two materials, one of them masked.
    pub(crate) fn model(&mut self, pass: Pass) -> Scene {
        let mut scene = self.scene(pass);
        scene.size.height += 64;
        let mut corner = |()| Vertex {
            depth: Depth::from_num(self.rng.f64()),
            normal: self.numbers(-0.5..0.57),
            tangent: self.numbers(-0.5..0.5),
            tangent_sign: self.pick(&[Q16::ONE, Q16::NEG_ONE]),
            to_eye: self.numbers(-20.0..100.0),
            color: self.numbers(0.5..1.0),
            ..self.vertex(scene.size)
        };
        scene.geometry = Geometry::Model(mesh(&[(); 8].map(|()| [(); 3].map(&mut corner)), 2));
        let alpha_cutoff = Some(Q16::lit("0.3"));
        let [occlusion_strength] = self.numbers(0.0..1.0);
        let back = self.material(pass).with_map(Slot::Occlusion, self.map());
        scene.materials.push(Material {
            alpha_cutoff,
            occlusion_strength,
            back_face: true,
            ..back
        });
        scene.ambient = self.numbers(0.0..0.2);
        scene
    }
}
