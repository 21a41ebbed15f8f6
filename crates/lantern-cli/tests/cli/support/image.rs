//! Pictures, read and written without Lantern's own code.

use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, Encoder};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Image {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl Image {
    pub(crate) fn new(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Self {
        let pixels = (0..width * height).map(|index| pixel(index % width, index / width)).collect();
        Self { width, height, pixels }
    }

    /// Reads an 8-bit RGBA PNG.
    pub(crate) fn decode(png: &[u8]) -> Self {
        let mut reader = Decoder::new(Cursor::new(png)).read_info().expect("a PNG");
        assert_eq!(reader.output_color_type(), (ColorType::Rgba, BitDepth::Eight));
        let (width, height) = reader.info().size();
        let mut image = Self::new(width, height, |_, _| [0; 4]);
        reader.next_frame(image.pixels.as_flattened_mut()).expect("a whole PNG");
        image
    }

    pub(crate) fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[(y * self.width + x) as usize]
    }

    /// A picture of the same size.
    pub(crate) fn map(&self, pixel: impl Fn(u32, u32, [u8; 4]) -> [u8; 4]) -> Self {
        Self::new(self.width, self.height, |x, y| pixel(x, y, self.at(x, y)))
    }

    pub(crate) fn png(&self) -> Vec<u8> {
        self.png_as(ColorType::Rgba, BitDepth::Eight, &[], |pixel| pixel)
    }

    /// A PNG in which `samples` gives each pixel's bytes.
    pub(crate) fn png_as<const N: usize>(
        &self,
        color: ColorType,
        depth: BitDepth,
        palette: &[u8],
        samples: impl Fn([u8; 4]) -> [u8; N],
    ) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(color);
        encoder.set_depth(depth);
        if color == ColorType::Indexed {
            encoder.set_palette(palette);
        }
        let bytes: Vec<u8> = self.pixels.iter().copied().flat_map(samples).collect();
        encoder.write_header().and_then(|mut it| it.write_image_data(&bytes)).expect("a PNG");
        file
    }
}

/// The start of a PNG of this size, with no pixels.
pub(crate) fn png_header(width: u32, height: u32) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = Encoder::new(&mut file, width, height).write_header().expect("a header");
    writer.write_chunk(png::chunk::IDAT, &[]).expect("a chunk");
    drop(writer);
    file
}

/// Opaque, and unlike its neighbours.
pub(crate) fn speckle(x: u32, y: u32) -> [u8; 4] {
    [(40 + x * 67 + y * 29) as u8, (90 + x * 31 + y * 83) as u8, (200 + x * x + y * 47) as u8, 255]
}
