//! NumPy's array files.

use half::f16;
use lantern_interp::{Layout, Scalar};
use npyz::{AutoSerialize, DType, NpyFile, Order, TypeChar, WriterBuilder};

/// The numbers of a `.npy` file, last axis fastest.
#[derive(Clone, Debug)]
pub struct Array {
    pub(crate) dimensions: Vec<usize>,
    pub(crate) values: Vec<f64>,
    /// Its type, if that is a float that a shader has too.
    pub(crate) precision: Option<Scalar>,
}

impl Array {
    /// Its numbers as the scalars of `layout`, or of several values of that.
    ///
    /// Its last axes must make up one element, as its scalars or as it lies in memory, padding and
    /// all. A flat array fits anything, and a matrix fits vectors that its rows can be cut into.
    pub(crate) fn scalars_of(&self, layout: &Layout) -> Result<Vec<f64>, String> {
        let (element, stride) = element_of(layout);
        let (dense, bytes) = (element.count(), element.types().first().map_or(4, |it| it.bytes()));
        let padded =
            stride.unwrap_or(if dense > 2 { element.end().next_multiple_of(16) } else { 0 })
                / bytes;
        let sides: Vec<_> = self.dimensions.iter().copied().filter(|&side| side != 1).collect();
        let ends_with =
            |count| (0..=sides.len()).any(|axis| sides[axis..].iter().product::<usize>() == count);
        let has_rows = match sides[..] {
            [_, last] if last == element_of(element).0.count() && last > 1 => true,
            [first, _] if first == dense => false,
            [.., last] => stride.is_some() && padded <= dense && last.is_multiple_of(dense),
            [] => true,
        };
        let is_flat =
            self.dimensions.len() < 2 || self.dimensions[1..].iter().all(|&side| side == 1);
        if padded > dense && !is_flat && !ends_with(dense) && ends_with(padded) {
            let places: Vec<_> = (0..dense).map(|index| element.scalar(index).1 / bytes).collect();
            return Ok(self
                .values
                .chunks(padded)
                .flat_map(|it| places.iter().map(|&at| it[at]))
                .collect());
        }
        if is_flat || has_rows || ends_with(dense) || element.has_empty_array() {
            return Ok(self.values.clone());
        }
        let or_padded =
            if padded > dense { format!(", or {padded} with its padding") } else { String::new() };
        Err(format!(
            "its shape is {:?}, but its last axes must make up one element, which has {dense} numbers{or_padded}",
            self.dimensions
        ))
    }
}

/// What an array repeats, and at what stride. Anything else is its own element.
fn element_of(layout: &Layout) -> (&Layout, Option<usize>) {
    match layout {
        Layout::Array { element, stride, .. } => (element, Some(*stride)),
        Layout::Struct(members) if members.len() == 1 => element_of(&members[0].layout),
        _ => (layout, None),
    }
}

pub(crate) fn is_npy(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x93NUMPY")
}

/// Reads an array of booleans, integers or floats, in either order of axes and of bytes.
pub(crate) fn read(bytes: &[u8]) -> Result<Array, String> {
    let damaged = |cause: std::io::Error| format!("it is not a valid .npy file: {cause}");
    let file = NpyFile::new(bytes).map_err(damaged)?;
    let (dtype, order) = (file.dtype(), file.order());
    let unsupported =
        || format!("its dtype {} is not a boolean, an integer or a float", dtype.descr());
    let DType::Plain(kind) = &dtype else { return Err(unsupported()) };
    let dimensions: Vec<_> = file.shape().iter().map(|&side| side as usize).collect();
    let needed = file.shape().iter().fold(kind.size_field(), |all, &side| all.saturating_mul(side));
    if needed > bytes.len() as u64 {
        return Err(format!("it is cut short: its shape {dimensions:?} needs {needed} bytes"));
    }
    let is_held =
        |it: &Scalar| kind.type_char() == TypeChar::Float && it.bytes() as u64 == kind.size_field();
    let precision = [Scalar::F16, Scalar::F32].into_iter().find(is_held);
    let values = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Bool, 1) => widened::<bool>(file, f64::from),
        (TypeChar::Float, 2) => widened::<f16>(file, f64::from),
        (TypeChar::Float, 4) => widened::<f32>(file, f64::from),
        (TypeChar::Float, 8) => widened::<f64>(file, f64::from),
        (TypeChar::Int, 1) => widened::<i8>(file, f64::from),
        (TypeChar::Int, 2) => widened::<i16>(file, f64::from),
        (TypeChar::Int, 4) => widened::<i32>(file, f64::from),
        (TypeChar::Int, 8) => widened::<i64>(file, |value| value as f64),
        (TypeChar::Uint, 1) => widened::<u8>(file, f64::from),
        (TypeChar::Uint, 2) => widened::<u16>(file, f64::from),
        (TypeChar::Uint, 4) => widened::<u32>(file, f64::from),
        (TypeChar::Uint, 8) => widened::<u64>(file, |value| value as f64),
        _ => return Err(unsupported()),
    };
    let mut values = values.map_err(damaged)?;
    if order == Order::Fortran {
        values = (0..values.len()).map(|index| values[transposed(index, &dimensions)]).collect();
    }
    Ok(Array { dimensions, values, precision })
}

fn widened<T: npyz::Deserialize>(
    file: NpyFile<&[u8]>,
    widen: fn(T) -> f64,
) -> std::io::Result<Vec<f64>> {
    Ok(file.into_vec()?.into_iter().map(widen).collect())
}

/// Where the element at `index` lies when the first axis is the fastest.
fn transposed(mut index: usize, dimensions: &[usize]) -> usize {
    dimensions.iter().rev().fold(0, |place, &side| {
        let coordinate = index % side;
        index /= side;
        place * side + coordinate
    })
}

/// Writes `values` as `scalar`s or, with none, as f64, which holds each of them exactly.
pub(crate) fn write(
    dimensions: &[usize],
    scalar: Option<Scalar>,
    values: impl Iterator<Item = f64>,
) -> Vec<u8> {
    let written = match scalar {
        Some(Scalar::Bool) => narrowed(dimensions, values, |value| value != 0.0),
        Some(Scalar::F16) => narrowed(dimensions, values, f16::from_f64),
        Some(Scalar::F32) => narrowed(dimensions, values, |value| value as f32),
        Some(Scalar::I32) => narrowed(dimensions, values, |value| value as i32),
        Some(Scalar::U32) => narrowed(dimensions, values, |value| value as u32),
        None => narrowed(dimensions, values, |value| value),
    };
    written.expect("the dimensions are those of the values")
}

fn narrowed<T: AutoSerialize>(
    dimensions: &[usize],
    values: impl Iterator<Item = f64>,
    narrow: fn(f64) -> T,
) -> std::io::Result<Vec<u8>> {
    let shape: Vec<_> = dimensions.iter().map(|&side| side as u64).collect();
    let mut bytes = Vec::new();
    let options = npyz::WriteOptions::new().default_dtype().shape(&shape);
    let mut writer = options.writer(&mut bytes).begin_nd()?;
    writer.extend(values.map(narrow))?;
    writer.finish()?;
    Ok(bytes)
}
