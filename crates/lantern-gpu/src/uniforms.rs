//! The structs of `scene.wgsl`, as words.

use lantern_core::{
    Frame, Geometry, Interpolation, Map, Material, Q16, Q30, Scene, flat_footprint,
};

use crate::Program;

/// Writes fields in the order of their WGSL struct.
pub(crate) struct Words {
    words: Vec<u32>,
    integer: bool,
}

impl Words {
    pub(crate) fn new(program: &Program) -> Self {
        Self { words: Vec::new(), integer: program.is_integer() }
    }

    pub(crate) fn scene(mut self, scene: &Scene, probe: u32) -> Vec<u32> {
        let frame = match &scene.geometry {
            Geometry::Screen(frame) | Geometry::Mesh(_, frame) => *frame,
            Geometry::Sphere | Geometry::Model(_) => Frame::default(),
        };
        self.numbers(frame.tangent).wholes([scene.size.width]);
        self.numbers(frame.bitangent).wholes([scene.size.height]);
        self.numbers(frame.normal).wholes([scene.lights.len() as u32]);
        self.numbers(scene.ambient).numbers([scene.exposure]);

        let it = &scene.conventions;
        self.numbers(it.normal_signs).numbers([it.normal_gain, it.normal_bias]);
        self.numbers([it.texel_centre, it.lod_bias, it.diffuse_divisor, it.distribution_divisor]);
        self.numbers([it.fresnel_weight, it.dielectric_f0, it.least_roughness]);
        self.wholes([
            it.visibility as u32,
            it.roughness_channel as u32,
            it.metallic_channel as u32,
        ]);
        self.wholes([it.interpolation == Interpolation::Perspective, it.truncate_indices]);
        self.wholes([it.renormalise, it.transpose_frame, it.use_tangent_sign, it.square_roughness]);
        self.wholes([it.rebuild_z]).align().wholes([probe]).align();
        self.words
    }

    pub(crate) fn lights(mut self, scene: &Scene) -> Vec<u32> {
        for light in &scene.lights {
            self.numbers(light.direction).numbers([light.intensity]).numbers(light.color).align();
        }
        // A binding cannot be empty.
        self.words.resize(self.words.len().max(8), 0);
        self.words
    }

    pub(crate) fn material(mut self, scene: &Scene, material: &Material) -> Vec<u32> {
        self.numbers(material.base_color).numbers([material.alpha]);
        self.numbers(material.emissive).numbers([material.alpha_cutoff.unwrap_or_default()]);
        self.numbers([material.metallic, material.roughness]);
        self.numbers([material.normal_scale, material.occlusion_strength]);
        let mut first_texel = 0;
        for map in &material.maps {
            let end = self.words.len() + MAP_WORDS;
            if let Some(map) = map {
                self.map(scene, map, first_texel);
                first_texel += map
                    .texture
                    .levels()
                    .iter()
                    .map(|level| level.size().area() as u32)
                    .sum::<u32>();
            }
            self.words.resize(end, 0);
        }
        self.wholes([material.back_face]).align();
        self.words
    }

    fn map(&mut self, scene: &Scene, map: &Map, first_texel: u32) {
        let ([u_row, v_row], size) = (map.transform.0, map.texture.levels()[0].size());
        self.numbers(u_row).numbers([map.lod.unwrap_or_default()]);
        self.numbers(v_row).numbers([flat_footprint(scene.size, map)]);
        self.wholes([size.width, size.height]).wholes(map.wrap.map(|wrap| wrap as u32));
        self.wholes([map.last_level() as u32, map.uv_set as u32]);
        self.wholes([map.filter.is_bilinear(), map.magnify_bilinear, map.filter.blends_mips()]);
        self.wholes([first_texel]);
    }

    /// As `f32`, or rounded down to Q16.16.
    fn numbers<const N: usize>(&mut self, values: [impl Into<Q30>; N]) -> &mut Self {
        let integer = self.integer;
        self.wholes(values.map(|value| match integer {
            true => Q16::saturating_from_num(value.into()).to_bits() as u32,
            false => value.into().to_num::<f32>().to_bits(),
        }))
    }

    fn wholes<const N: usize>(&mut self, values: [impl Into<u32>; N]) -> &mut Self {
        self.words.extend(values.map(Into::into));
        self
    }

    /// Pads to the 16 bytes at which a struct ends.
    fn align(&mut self) -> &mut Self {
        self.words.resize(self.words.len().next_multiple_of(4), 0);
        self
    }
}

const MAP_WORDS: usize = 20;
