//! Where faults move pixels. They move whole runs of a row, which are copied at once.

use bytemuck::Zeroable;

use super::PictureFault;

/// GPU APIs copy a texture into a buffer with rows of a multiple of this many bytes.
const ROW_ALIGNMENT: u32 = 256;

/// The shape of a picture in a readback buffer.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) bytes_per_pixel: u32,
}

/// Pixels that are neighbours in a row both before and after a fault.
pub(super) struct Run {
    /// Where the first comes from; `None` for padding.
    pub(super) source: Option<(u32, u32)>,
    length: u32,
}

impl Layout {
    pub(super) fn rgba8(width: u32, height: u32) -> Self {
        Self { width, height, bytes_per_pixel: 4 }
    }

    /// The run that starts at `x`, `y` of the faulty picture.
    #[inline]
    pub(super) fn run(self, fault: PictureFault, x: u32, y: u32) -> Run {
        let Self { width, height, bytes_per_pixel } = self;
        let from = |source_x: u32, source_y| Run {
            source: Some((source_x, source_y)),
            length: width - x.max(source_x),
        };
        match fault {
            PictureFault::YFlipped => from(x, height - 1 - y),
            PictureFault::Shifted { dx, dy } => {
                let back = |at: u32, by, size: u32| at.saturating_sub_signed(by).min(size - 1);
                let run = from(back(x, dx, width), back(y, dy, height));
                let repeats_left_edge = x.checked_sub_signed(dx).is_none();
                if repeats_left_edge { Run { length: 1, ..run } } else { run }
            }
            PictureFault::RowPadding => {
                let stride = width.next_multiple_of(ROW_ALIGNMENT / bytes_per_pixel);
                let index = u64::from(y) * u64::from(width) + u64::from(x);
                let (column, row) = (index % u64::from(stride), index / u64::from(stride));
                if column < u64::from(width) {
                    from(column as u32, row as u32)
                } else {
                    Run { source: None, length: (stride - column as u32).min(width - x) }
                }
            }
            _ => from(x, y),
        }
    }

    /// Fills `row` with what `faults`, in their order, move to `x`, `y` and the pixels after it.
    pub(crate) fn fill<P: Copy + Zeroable>(
        self,
        faults: &[PictureFault],
        right: &[P],
        mut x: u32,
        y: u32,
        mut row: &mut [P],
    ) {
        let Some((&last, earlier)) = faults.split_last() else {
            let start = y as usize * self.width as usize + x as usize;
            return row.copy_from_slice(&right[start..][..row.len()]);
        };
        while !row.is_empty() {
            let run = self.run(last, x, y);
            let (part, rest) = row.split_at_mut(row.len().min(run.length as usize));
            match run.source {
                Some((x, y)) => self.fill(earlier, right, x, y, part),
                None => part.fill(P::zeroed()),
            }
            (x, row) = (x + run.length, rest);
        }
    }
}
