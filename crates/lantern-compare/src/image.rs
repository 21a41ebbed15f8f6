/// An 8-bit RGBA image, top row first, with no padding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rgba8 {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Four bytes for each pixel.
    pub bytes: Vec<u8>,
}

impl Rgba8 {
    /// The bytes, pixel by pixel.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.bytes.as_chunks().0
    }
}
