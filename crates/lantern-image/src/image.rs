//! Images in memory.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use lantern_core::{Picture, Size};
use memmap2::MmapMut;

use crate::channel::Channel;
use crate::error::out_of_memory;
use crate::{Error, MAX_SIDE};

/// A decoded file, at its full precision.
pub(crate) struct Image {
    pub(crate) size: Size,
    pub(crate) pixels: Pixels,
    pub(crate) depth: Depth,
    /// Whether the file stores alpha. Without it, the pixels are opaque.
    pub(crate) has_alpha: bool,
    /// What the file says about how to show its pixels, in words. None of it is applied.
    pub(crate) tags: Vec<String>,
    /// What the file holds that was not read, in words.
    pub(crate) unread: Option<&'static str>,
    /// An EXR's channels beside the picture, such as depth, by name.
    pub(crate) other_channels: BTreeMap<String, Buffer<f64>>,
}

impl Image {
    /// The nearest 8-bit image. `tone` maps R, G and B of a floating-point image.
    pub(crate) fn to_rgba8(&self, tone: fn(f64) -> f64) -> Result<Picture, Error> {
        let mut pixels = Vec::new();
        pixels.try_reserve_exact(self.size.area()).map_err(|_| out_of_memory(self.size))?;
        match &self.pixels {
            Pixels::Eight(own) => pixels.extend_from_slice(own),
            Pixels::Sixteen(own) => pixels.extend(own.iter().map(convert::<u16, u8>)),
            Pixels::Float(own) => pixels.extend(own.iter().map(|pixel| {
                let [r, g, b, a] = pixel.map(f64::from);
                [tone(r), tone(g), tone(b), a].map(u8::from_unit)
            })),
        }
        Ok(Picture::from_bytes(self.size, pixels.into_flattened())
            .expect("no reader gives 0 pixels"))
    }

    /// Whether no pixel lets anything through.
    pub(crate) fn is_opaque(&self) -> bool {
        match &self.pixels {
            Pixels::Eight(own) => own.iter().all(|pixel| pixel[3] == u8::MAX),
            Pixels::Sixteen(own) => own.iter().all(|pixel| pixel[3] == u16::MAX),
            Pixels::Float(own) => own.iter().all(|pixel| pixel[3] == 1.0),
        }
    }
}

pub(crate) enum Pixels {
    Eight(Buffer<[u8; 4]>),
    Sixteen(Buffer<[u16; 4]>),
    Float(Buffer<[f32; 4]>),
}

impl Pixels {
    /// A copy in a type that is at least as precise.
    pub(crate) fn widened<C: Channel>(&self, size: Size) -> Result<Buffer<[C; 4]>, Error> {
        fn fill<N: Channel, W: Channel>(wide: &mut [[W; 4]], narrow: &[[N; 4]]) {
            wide.iter_mut().zip(narrow).for_each(|(wide, narrow)| *wide = convert(narrow));
        }
        let mut wide = Buffer::zeroed(size)?;
        match self {
            Self::Eight(own) => fill(&mut wide, own),
            Self::Sixteen(own) => fill(&mut wide, own),
            Self::Float(own) => fill(&mut wide, own),
        }
        Ok(wide)
    }
}

fn convert<A: Channel, B: Channel>(pixel: &[A; 4]) -> [B; 4] {
    pixel.map(|value| B::from_unit(value.unit()))
}

/// How a file stores a channel, coarsest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// An integer of up to 8 bits.
    Eight,
    /// An integer of 16 bits.
    Sixteen,
    /// A float of 16 bits.
    Half,
    /// A float of 32 bits.
    Single,
}

impl Depth {
    /// Whether it holds linear light, as an EXR does.
    pub fn is_float(self) -> bool {
        self >= Self::Half
    }

    pub(crate) fn bytes_per_pixel(self) -> u32 {
        match self {
            Self::Eight => 4,
            Self::Sixteen | Self::Half => 8,
            Self::Single => 16,
        }
    }

    /// The width of the range that rounding leaves around `unit`. A float's error is relative, so
    /// a gain carries the other picture's error over whole, and the range is two values wide.
    pub(crate) fn step(self, unit: f64) -> f64 {
        match self {
            Self::Eight => 1.0 / 255.0,
            Self::Sixteen => 1.0 / 65535.0,
            Self::Half => 2.0 * unit / 1024.0,
            Self::Single => 2.0 * unit * f64::from(f32::EPSILON),
        }
    }
}

/// The size in a file's header, if it is within the limit.
pub(crate) fn checked_size(width: u64, height: u64) -> Result<Size, Error> {
    if width.max(height) > u64::from(MAX_SIDE) {
        let size = format!("{width}×{height}");
        return Err(Error::bad_input(format!(
            "the image is {size}, and the limit is {MAX_SIDE} pixels a side"
        )));
    }
    Ok(Size::new(width as u32, height as u32))
}

/// One `T` for each pixel. It is a mapping of its own so that it can ask for huge pages: faulting
/// in a large picture 4 KiB at a time costs about as much as decoding it.
pub(crate) struct Buffer<T> {
    memory: MmapMut,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn zeroed(size: Size) -> Result<Self, Error> {
        let bytes = size.area().checked_mul(size_of::<T>());
        let memory = bytes.and_then(|bytes| MmapMut::map_anon(bytes).ok());
        let memory = memory.ok_or_else(|| out_of_memory(size))?;
        // Only a hint, which a kernel without huge pages refuses.
        #[cfg(target_os = "linux")]
        memory.advise(memmap2::Advice::HugePage).ok();
        Ok(Self { memory, element: PhantomData })
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.memory)
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.memory)
    }
}
