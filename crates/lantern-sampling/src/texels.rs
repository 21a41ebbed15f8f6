//! The texels of one mip level as a filter meets them: wrapped, decoded and compared.

use std::cmp::Ordering;

use crate::cube::Face;
use crate::format::MISSING;
use crate::texture::index_of;
use crate::{Compare, Dimension, Format, Interval, Sampler, Texture, Wrap};

/// Where a gather's four results lie, from the top left texel.
pub(crate) const GATHERED: [[i64; 2]; 4] = [[0, 1], [1, 1], [1, 0], [0, 0]];

/// Which value to take of a texel that has no single one: a comparison that may go either way, or
/// the texel beyond a cube's corner.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Choice {
    Ideal,
    Least,
    Greatest,
}

/// One layer of one mip level.
#[derive(Clone, Copy)]
pub(crate) struct Texels<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) format: Format,
    pub(crate) size: [u32; 3],
    pub(crate) axes: usize,
    pub(crate) address: [Wrap; 3],
    /// The layer, or the first face of a cube.
    pub(crate) first_slice: u32,
    pub(crate) face: Option<Face>,
    pub(crate) comparison: Option<(Compare, Interval)>,
    pub(crate) choice: Choice,
}

impl<'a> Texels<'a> {
    #[inline]
    pub(crate) fn new(
        texture: &'a Texture,
        sampler: &Sampler,
        level: u32,
        layer: i64,
        face: Option<Face>,
        reference: Option<Interval>,
    ) -> Self {
        let mut size = texture.level_size(level);
        let slices = if face.is_some() { 6 } else { 1 };
        let mut first_slice = 0;
        if texture.dimension != Dimension::D3 {
            first_slice = slices * Wrap::Clamp.wrap(layer, (size[2] / slices).max(1));
            size[2] = 1;
        }
        // Vulkan's "Depth Compare Operation" clamps the reference for a normalised format.
        let reference = reference.map(|it| it.clamped(texture.format.limits(0)));
        Self {
            bytes: texture.levels.get(level as usize).map_or(&[], Vec::as_slice),
            format: texture.format,
            size,
            axes: texture.dimension.axes(),
            address: sampler.address,
            first_slice,
            face,
            comparison: sampler.compare.zip(reference),
            choice: Choice::Ideal,
        }
    }

    /// The texel at any position, inside the level or not.
    #[inline]
    pub(crate) fn get(&self, [x, y, z]: [i64; 3]) -> [f64; 4] {
        if let Some(face) = self.face {
            return self.on_cube(face, [x, y]);
        }
        let ([u, v, w], [width, height, depth]) = (self.address, self.size);
        self.stored([u.wrap(x, width), v.wrap(y, height), w.wrap(z, depth)])
    }

    fn on_cube(&self, face: Face, [x, y]: [i64; 2]) -> [f64; 4] {
        let size = self.size[0];
        let get = |at| {
            let (face, [x, y]) = face.texel(at, size);
            self.stored([x, y, face.0 as u32])
        };
        let [near_x, near_y] = [x, y].map(|index| Wrap::Clamp.wrap(index, size));
        match (i64::from(near_x), i64::from(near_y)) {
            inside if inside == (x, y) => self.stored([near_x, near_y, face.0 as u32]),
            (near_x, near_y) if near_x == x || near_y == y => get([x, y]),
            // Only three texels meet at a corner. Vulkan's "Cube Map Corner Handling" prefers their
            // mean for the fourth, and allows other blends.
            (near_x, near_y) => {
                let [a, b, c] = [[near_x, near_y], [x, near_y], [near_x, y]].map(get);
                std::array::from_fn(|i| match self.choice {
                    Choice::Ideal => (a[i] + b[i] + c[i]) / 3.0,
                    Choice::Least => a[i].min(b[i]).min(c[i]),
                    Choice::Greatest => a[i].max(b[i]).max(c[i]),
                })
            }
        }
    }

    #[inline]
    fn stored(&self, [x, y, z]: [u32; 3]) -> [f64; 4] {
        let bytes = self.format.bytes();
        let start = index_of([x, y, self.first_slice + z], self.size) * bytes;
        let texel =
            self.bytes.get(start..start + bytes).map_or(MISSING, |it| self.format.decode(it));
        match self.comparison {
            None => texel,
            Some((compare, reference)) => {
                [f64::from(u8::from(self.passes(compare, reference, texel[0]))), 0.0, 0.0, 1.0]
            }
        }
    }

    fn passes(&self, compare: Compare, reference: Interval, depth: f64) -> bool {
        let orders = [
            (Ordering::Less, reference.low < depth),
            (Ordering::Equal, reference.contains(depth)),
            (Ordering::Greater, reference.high > depth),
        ];
        let mut outcomes = orders.iter().filter(|it| it.1).map(|it| compare.passes(it.0));
        match self.choice {
            Choice::Least => outcomes.all(|passes| passes),
            Choice::Ideal | Choice::Greatest => outcomes.any(|passes| passes),
        }
    }
}
