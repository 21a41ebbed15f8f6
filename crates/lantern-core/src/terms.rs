//! The BRDF at chosen inputs, with no picture around it.

use crate::lanes::{Fx, LANES, Machine, Precise, Vec3};
use crate::shade::brdf::{Incidence, Surface, reflect};
use crate::{Conventions, Q30, Terms, VectorLevel};

/// One point of the BRDF's domain. Its three directions have unit length.
#[derive(Clone, Copy, Debug)]
pub struct BrdfInput {
    /// The shading normal.
    pub normal: [Q30; 3],
    /// Toward the viewer.
    pub view: [Q30; 3],
    /// Toward the light.
    pub light: [Q30; 3],
    /// Linear. It is also the f0 of the metal terms.
    pub base_color: [Q30; 3],
    /// From 0 to 1.
    pub metallic: Q30,
    /// Perceptual, before it is clamped.
    pub roughness: Q30,
}

/// Every term at each input, in precise arithmetic.
pub fn brdf_terms(conventions: &Conventions, inputs: &[BrdfInput]) -> Vec<Terms> {
    let packets = inputs.chunks(LANES);
    fearless_simd::dispatch!(VectorLevel::best().0, simd => {
        packets.flat_map(|inputs| packet_terms(Precise::new(simd), conventions, inputs)).collect()
    })
}

fn packet_terms<M: Machine>(
    machine: M,
    conventions: &Conventions,
    inputs: &[BrdfInput],
) -> Vec<Terms> {
    let scalar = |read: &dyn Fn(&BrdfInput) -> Q30| {
        Fx::from_fn(machine, |lane| read(&inputs[lane % inputs.len()]))
    };
    let vector = |read: fn(&BrdfInput) -> [Q30; 3]| {
        let [x, y, z] = [0, 1, 2].map(|axis| scalar(&|input| read(input)[axis]));
        Vec3::new(x, y, z)
    };
    let (normal, view, light) = (vector(|i| i.normal), vector(|i| i.view), vector(|i| i.light));
    let (base_color, metallic, roughness) =
        (vector(|i| i.base_color), scalar(&|i| i.metallic), scalar(&|i| i.roughness));
    crate::lanes::stage!(machine, {
        let surface = Surface::new(conventions, base_color, metallic, roughness, normal.dot(view));
        let incidence = Incidence::new(conventions, light, view);
        let reflection = reflect(conventions, &surface, normal, &incidence, None);
        (0..inputs.len()).map(|lane| Terms::of(&incidence, &reflection, lane)).collect()
    })
}
