//! The fixed-point types in which a scene is stored.

/// Q16.16: every number of a case is rounded to this once, on load.
pub type Q16 = fixed::types::I16F16;

/// 30 fraction bits: constants, and values on their way through the precise arithmetic.
pub type Q30 = fixed::types::I34F30;

/// A position on the screen, in sixteenths of a pixel: all that some adapters keep.
pub type Subpixel = fixed::types::I28F4;

/// A depth from 0 (near) to 1 (far). An `f32` holds its 24 fraction bits exactly.
pub type Depth = fixed::types::U8F24;

/// A direction or a linear colour.
pub type Triple = [Q16; 3];
