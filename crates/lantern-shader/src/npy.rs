//! NumPy's array files.

use half::f16;
use lantern_interp::Scalar;
use npyz::{AutoSerialize, DType, NpyFile, Order, TypeChar, WriterBuilder};

/// The numbers of a `.npy` file, last axis fastest.
pub(crate) struct Array {
    pub(crate) dimensions: Vec<usize>,
    pub(crate) values: Vec<f64>,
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
    Ok(Array { dimensions, values })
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
pub(crate) fn write(dimensions: &[usize], scalar: Option<Scalar>, values: &[f64]) -> Vec<u8> {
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
    values: &[f64],
    narrow: fn(f64) -> T,
) -> std::io::Result<Vec<u8>> {
    let shape: Vec<_> = dimensions.iter().map(|&side| side as u64).collect();
    let mut bytes = Vec::new();
    let options = npyz::WriteOptions::new().default_dtype().shape(&shape);
    let mut writer = options.writer(&mut bytes).begin_nd()?;
    writer.extend(values.iter().copied().map(narrow))?;
    writer.finish()?;
    Ok(bytes)
}
