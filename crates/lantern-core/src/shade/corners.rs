//! The numbers at a triangle's corners, read into lanes.

use crate::lanes::{Fx, LANES, Machine, Wide};
use crate::{Mesh, Q16, Q30, Subpixel, Triple, Vertex};

/// The vertices of each lane's triangle.
pub(super) struct Corners<'a, M: Machine> {
    pub(super) machine: Wide<M>,
    first: [&'a Vertex; 3],
    /// Unless all have the first lane's.
    each: Option<[[&'a Vertex; 3]; LANES]>,
}

impl<'a, M: Machine> Corners<'a, M> {
    #[inline(always)]
    pub(super) fn new(machine: M, mesh: &'a Mesh, triangles: &[u32; LANES]) -> Self {
        let (first, mut each) = (mesh.corners(triangles[0]), None);
        if *triangles != [triangles[0]; LANES] {
            let each = each.insert([first; LANES]);
            for lane in 1..LANES {
                each[lane] = mesh.corners(triangles[lane]);
            }
        }
        Self { machine: machine.wide(), first, each }
    }

    #[inline(always)]
    fn bits(&self, fraction_bits: u32, read: impl Fn(&Vertex) -> i32) -> [Fx<Wide<M>>; 3] {
        let mut values = [Fx::new(self.machine, 0); 3];
        for (corner, value) in values.iter_mut().enumerate() {
            let mut bits = [read(self.first[corner]); LANES];
            let Some(each) = &self.each else {
                let bits = i64::from(bits[0]) << (Q30::FRAC_NBITS - fraction_bits);
                *value = Fx::new(self.machine, Q30::from_bits(bits));
                continue;
            };
            for (bits, vertices) in bits.iter_mut().zip(each) {
                *bits = read(vertices[corner]);
            }
            *value = Fx::from_bits(self.machine, bits, fraction_bits);
        }
        values
    }

    #[inline(always)]
    pub(super) fn values(&self, read: impl Fn(&Vertex) -> Q16) -> [Fx<Wide<M>>; 3] {
        self.bits(Q16::FRAC_NBITS, |vertex| read(vertex).to_bits())
    }

    #[inline(always)]
    pub(super) fn attribute(&self, read: impl Fn(&Vertex) -> Q16) -> Attribute<M> {
        let [first, second, third] = self.values(read);
        Attribute { first, steps: [second - first, third - first] }
    }

    #[inline(always)]
    pub(super) fn triple(&self, read: impl Fn(&Vertex) -> &Triple) -> [Attribute<M>; 3] {
        [
            self.attribute(|vertex| read(vertex)[0]),
            self.attribute(|vertex| read(vertex)[1]),
            self.attribute(|vertex| read(vertex)[2]),
        ]
    }

    #[inline(always)]
    pub(super) fn positions(&self, axis: usize) -> [Fx<Wide<M>>; 3] {
        self.bits(Subpixel::FRAC_NBITS, |vertex| vertex.position[axis].to_bits())
    }
}

/// A number at a triangle's corners.
#[derive(Clone, Copy)]
pub(super) struct Attribute<M: Machine> {
    pub(super) first: Fx<Wide<M>>,
    /// From the first corner's value to the second's and the third's.
    pub(super) steps: [Fx<Wide<M>>; 2],
}

impl<M: Machine> Attribute<M> {
    /// What an error of 1 in each weight adds at most.
    #[inline(always)]
    pub(super) fn extent(self) -> Fx<Wide<M>> {
        self.steps[0].abs() + self.steps[1].abs()
    }
}
