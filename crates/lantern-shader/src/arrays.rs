//! A shader's outputs as files, and files as its inputs or its expected outputs.

use std::path::{Path, PathBuf};

use lantern_core::{Picture, Size};
use lantern_image::{Depth, Texels, decode_texels, encode_exr, encode_png};
use lantern_interp::Scalar;
use lantern_report::{MAX_ASSET_BYTES, read_whole};
use lantern_verdict::{Bound, Error};

use crate::view::View;
use crate::{File, Image, Prediction};

const PICTURE_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "webp", "exr"];

/// A picture, a NumPy array or raw bytes.
pub struct DataFile {
    pub(crate) path: PathBuf,
    /// What it holds.
    pub content: File,
    /// The distance between its values, if it is a picture of integers.
    step: Option<f64>,
    pub(crate) lacks_alpha: bool,
}

impl DataFile {
    /// Raw bytes may begin as anything, so only the name says that a file is a picture.
    pub fn new(path: &Path, bytes: Vec<u8>) -> Result<Self, Error> {
        let path = path.to_owned();
        if !PICTURE_EXTENSIONS.contains(&extension(&path).as_str()) {
            return Ok(Self { path, content: File::Bytes(bytes), step: None, lacks_alpha: false });
        }
        let picture = decode_texels(&bytes).map_err(|cause| Error::in_file(&path, cause))?;
        Ok(Self::of_texels(path, picture))
    }

    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        Self::new(path, read_whole(path, MAX_ASSET_BYTES)?)
    }

    pub(crate) fn of_picture(picture: &Picture) -> Self {
        let values = picture.pixels().iter().map(|it| it.map(|byte| f32::from(byte) / 255.0));
        let (size, values) = (picture.size(), values.collect());
        let texels = Texels { size, values, depth: Depth::Eight, has_alpha: true };
        Self::of_texels("picture.png".into(), texels)
    }

    fn of_texels(path: PathBuf, Texels { size, values, depth, has_alpha }: Texels) -> Self {
        let step = match depth {
            Depth::Eight => Some(1.0 / 255.0),
            Depth::Sixteen => Some(1.0 / 65_535.0),
            Depth::Half | Depth::Single => None,
        };
        let image =
            Image { size: [size.width, size.height], texels: values, deep: depth > Depth::Eight };
        Self { path, content: File::Image(image), step, lacks_alpha: !has_alpha }
    }

    /// Says so if it is a picture of another size than that of `view`.
    pub(crate) fn size_objection(&self, view: &View) -> Option<String> {
        let (File::Image(Image { size: [width, height], .. }), Some(grid)) =
            (&self.content, view.picture())
        else {
            return None;
        };
        let (given, own) = (Size::new(*width, *height), Size::new(grid.width, grid.height));
        (given != own)
            .then(|| format!("the picture is {given}, but the case is {own}. --size changes that"))
    }

    /// Its values as those of `view`.
    pub(crate) fn values(&self, view: &View) -> Result<Vec<f64>, Error> {
        let values = view.launch.expected(view.output, &self.content);
        values.map_err(|why| Error::in_file(&self.path, why))
    }

    /// For each value of an `output` of `own`, all that a file of this kind would store so.
    pub(crate) fn bounds(&self, own: &Prediction, output: usize) -> Result<Vec<Bound>, Error> {
        let view = &own.views()[output];
        let mut values = self.values(view)?;
        own.bounds.ranges[output].arrange(&mut values);
        let mut bounds = bounds_of(view, &values);
        if let Some(step) = self.step.filter(|_| !view.is_8_bit()) {
            for (bound, value) in bounds.iter_mut().zip(values) {
                // The picture is clamped, and holds `f32`s that are a little off their fractions.
                let room = step / 2.0 + f64::from(f32::EPSILON);
                bound.low = if value > 0.0 { value - room } else { f64::NEG_INFINITY };
                bound.high = if value < 1.0 { value + room } else { f64::INFINITY };
            }
        }
        Ok(bounds)
    }
}

/// Values from elsewhere, which may have been worked out more finely than `view` can hold them.
/// A float may be one step of its type off, since the shader's constants are rounded to that type.
pub(crate) fn bounds_of(view: &View, values: &[f64]) -> Vec<Bound> {
    let format = view.output.format;
    let bound = |(index, (&value, scalar)): (usize, (&f64, Scalar))| {
        let value = format.map_or(value, |format| format.stored(index % format.channels(), value));
        let (epsilon, least) = match scalar {
            _ if !value.is_finite() || format.is_some_and(|it| it.normalized()) => (0.0, 0.0),
            Scalar::F16 => (2f64.powi(-10), 2f64.powi(-24)),
            Scalar::F32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
            _ => (0.0, 0.0),
        };
        if epsilon == 0.0 {
            return Bound::exactly(value);
        }
        Bound::around(value, (epsilon * value.abs()).max(least))
    };
    values.iter().zip(view.output.layout.types()).enumerate().map(bound).collect()
}

/// The kinds of file that an output is written as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Container {
    Png,
    Exr,
    Npy,
}

impl Container {
    pub(crate) const ALL: [Self; 3] = [Self::Png, Self::Exr, Self::Npy];

    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|container| container.extension() == extension(path))
    }

    /// The one that keeps all of an output, and that is the easiest to look at.
    pub(crate) fn best_for(view: &View) -> Self {
        match view.picture() {
            Some(_) if view.is_8_bit() => Self::Png,
            Some(_) => Self::Exr,
            None => Self::Npy,
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Exr => "exr",
            Self::Npy => "npy",
        }
    }

    /// None if it holds only pictures, and `view` is not one.
    pub(crate) fn encode(self, view: &View, values: &[f64]) -> Option<Vec<u8>> {
        match (self, view.picture()) {
            (Self::Npy, _) => Some(view.launch.to_npy(view.output, values)),
            (Self::Png, Some(grid)) => {
                Some(encode_png(grid.width, grid.height, view.rgba8(values).as_flattened()))
            }
            (Self::Exr, Some(grid)) => {
                let texels = view.rgba(values).map(|texel| texel.map(|value| value as f32));
                Some(encode_exr(grid.width, grid.height, &texels.collect::<Vec<_>>()))
            }
            (Self::Png | Self::Exr, None) => None,
        }
    }
}

impl View<'_> {
    /// SPIR-V may give an output any name, such as one with a slash.
    pub(crate) fn file_name(&self, container: Container) -> String {
        let stem = self.name.replace(|letter: char| !letter.is_alphanumeric(), "_");
        format!("{stem}.{}", container.extension())
    }
}

/// The output that a file stands for: the one that it is named after, or else the first that fits.
pub(crate) fn output_for(views: &[View], path: &Path) -> Result<usize, Error> {
    let needs_picture = PICTURE_EXTENSIONS.contains(&extension(path).as_str());
    let fits = |view: &View| !needs_picture || view.picture().is_some();
    let is_named = |view: &View| path.file_stem().is_some_and(|stem| *stem == *view.name);
    let named = views.iter().position(|view| is_named(view) && fits(view));
    named.or_else(|| views.iter().position(fits)).ok_or_else(|| match views {
        [] => Error::bad_input("the shader has no output"),
        _ => Error::in_file(path, "no output of this shader is a picture, so use a .npy file"),
    })
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
