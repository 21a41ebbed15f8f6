//! Which triangles lie near each square of the picture.

use std::ops::Range;

use crate::{Mesh, Pixel, Size, Subpixel};

/// The pixels whose centres a triangle may cover, even if it moves by a sixteenth of a pixel.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) triangle: u32,
    start: [u16; 2],
    end: [u16; 2],
}

impl Entry {
    fn new(mesh: &Mesh, triangle: u32, size: Size) -> Option<Self> {
        let corners = mesh.corners(triangle);
        let bounds = |axis: usize, side: u32| {
            let [a, b, c] =
                corners.map(|vertex| vertex.position[axis] - const { Subpixel::lit("0.5") });
            let (low, high) =
                (a.min(b).min(c) - Subpixel::DELTA, a.max(b).max(c) + Subpixel::DELTA);
            [low.ceil().to_num(), high.to_num::<i32>() + 1]
                .map(|index| index.clamp(0, side as i32) as u16)
        };
        let ([left, right], [top, bottom]) = (bounds(0, size.width), bounds(1, size.height));
        (left < right && top < bottom).then_some(Self {
            triangle,
            start: [left, top],
            end: [right, bottom],
        })
    }

    pub(super) fn contains(&self, pixel: Pixel) -> bool {
        self.along(0).contains(&pixel.x) && self.along(1).contains(&pixel.y)
    }

    /// Its columns (axis 0) or its rows (axis 1).
    pub(super) fn along(&self, axis: usize) -> Range<u32> {
        self.start[axis].into()..self.end[axis].into()
    }

    fn tiles(&self, axis: usize, side: u32) -> Range<u32> {
        self.along(axis).start / side..self.along(axis).end.div_ceil(side)
    }
}

/// A mesh's triangles, sorted into square tiles in drawing order.
pub(crate) struct Tiles {
    side: u32,
    columns: u32,
    tiles: Vec<Vec<Entry>>,
}

impl Tiles {
    pub(crate) fn new(mesh: &Mesh, size: Size) -> Self {
        let triangles = 0..mesh.triangles.len() as u32;
        let entries: Vec<_> =
            triangles.filter_map(|triangle| Entry::new(mesh, triangle, size)).collect();
        // Many large triangles get larger tiles, which bounds the memory.
        let budget = 4 * entries.len() + (1 << 20);
        let count = |side| {
            entries
                .iter()
                .map(|entry| entry.tiles(0, side).len() * entry.tiles(1, side).len())
                .sum::<usize>()
        };
        let mut side = 32;
        while count(side) > budget {
            side *= 2;
        }

        let columns = size.width.div_ceil(side);
        let mut tiles = vec![Vec::new(); (columns * size.height.div_ceil(side)) as usize];
        for entry in entries {
            for row in entry.tiles(1, side) {
                for column in entry.tiles(0, side) {
                    tiles[(row * columns + column) as usize].push(entry);
                }
            }
        }
        Self { side, columns, tiles }
    }

    /// The side of a tile, in pixels.
    pub(crate) fn side(&self) -> u32 {
        self.side
    }

    /// The triangles of the tile that holds `pixel`.
    pub(super) fn around(&self, pixel: Pixel) -> &[Entry] {
        &self.tiles[(pixel.y / self.side * self.columns + pixel.x / self.side) as usize]
    }
}
