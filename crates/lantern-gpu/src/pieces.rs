//! Bytes travel to and from the device in pieces, so that their staging copies stay small.

use wgpu::{Extent3d, Origin3d};

/// About so many bytes. The allocator's smallest block holds them, so one piece's memory serves
/// the next.
pub(crate) const PIECE: usize = 2 << 20;

/// Cuts a box of texels into whole slices or whole rows, in the order of their bytes.
pub(crate) fn bands(origin: Origin3d, size: Extent3d, texel: u32) -> Vec<(Origin3d, Extent3d)> {
    let Extent3d { width, height, depth_or_array_layers: depth } = size;
    let rows = (PIECE as u32 / padded(width * texel).max(1)).max(1);
    let slices = (rows / height.max(1)).max(1);
    let band = |y: u32, z: u32| {
        let (height, depth_or_array_layers) = (rows.min(height - y), slices.min(depth - z));
        let origin = Origin3d { y: origin.y + y, z: origin.z + z, ..origin };
        (origin, Extent3d { width, height, depth_or_array_layers })
    };
    let down = |z| (0..height).step_by(rows as usize).map(move |y| band(y, z));
    (0..depth).step_by(slices as usize).flat_map(down).collect()
}

/// A row's bytes, with the padding that a copy needs.
pub(crate) fn padded(row: u32) -> u32 {
    row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

/// How many texels a box holds.
pub(crate) fn volume(size: Extent3d) -> usize {
    size.width as usize * size.height as usize * size.depth_or_array_layers as usize
}
