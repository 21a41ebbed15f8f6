//! A shader's outputs as files, and files as its inputs or its expected outputs.

use std::path::{Path, PathBuf};

use lantern_core::{Picture, Size};
use lantern_image::{Depth, Texels, decode_texels, encode_exr, encode_png};
use lantern_interp::Scalar;
use lantern_report::{MAX_ASSET_BYTES, read_whole};
use lantern_verdict::{Bound, Class, Error, Numbers};

use crate::view::View;
use crate::{Array, Claim, File, Prediction, Testimony, npy};

const PICTURE_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "webp", "exr"];
const RAW_EXTENSIONS: [&str; 3] = ["bin", "raw", "dat"];
/// The steps of its own type by which a file's value may be off, for the few operations behind it.
const OWN_ROUNDING: f64 = 4.0;

/// A picture, a NumPy array or raw bytes.
#[derive(Clone)]
pub struct DataFile {
    pub(crate) path: PathBuf,
    /// What it holds.
    pub content: File,
}

/// A file with the values of an output or, if `member` is not empty, of that member of it.
pub(crate) struct Filed<'a> {
    pub(crate) output: usize,
    pub(crate) member: &'a str,
    pub(crate) file: &'a DataFile,
}

/// Whether a file's name says that it holds raw bytes.
pub(crate) fn is_raw(name: &str) -> bool {
    RAW_EXTENSIONS.contains(&extension(Path::new(name)).as_str())
}

impl DataFile {
    /// Any bytes make numbers, so only its name can say that a file is raw.
    pub fn new(path: &Path, bytes: Vec<u8>) -> Result<Self, Error> {
        let content = match extension(path).as_str() {
            _ if bytes.starts_with(b"version https://git-lfs") => {
                Err("this is a Git LFS pointer. `git lfs pull` fetches the file".into())
            }
            _ if bytes.starts_with(b"PK\x03\x04") => {
                Err("this is a zip, as an .npz is. Save each array as a .npy file".into())
            }
            name if name == "npy" || npy::is_npy(&bytes) => npy::read(&bytes).map(File::Array),
            name if RAW_EXTENSIONS.contains(&name) => Ok(File::Raw(bytes)),
            name if PICTURE_EXTENSIONS.contains(&name) => {
                decode_texels(&bytes).map(File::Image).map_err(|error| error.message)
            }
            _ => Err(format!(
                "its name is not that of an array (.npy), a picture (.{}) or raw bytes (.{})",
                PICTURE_EXTENSIONS.join(", ."),
                RAW_EXTENSIONS.join(", .")
            )),
        };
        Ok(Self { path: path.to_owned(), content: content.map_err(|it| Error::in_file(path, it))? })
    }

    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        Self::new(path, read_whole(path, MAX_ASSET_BYTES)?)
    }

    pub(crate) fn of_picture(picture: &Picture) -> Self {
        let values = picture.pixels().iter().map(|it| it.map(|byte| f32::from(byte) / 255.0));
        let (size, values) = (picture.size(), values.collect());
        let texels = Texels { size, values, depth: Depth::Eight, has_alpha: true };
        Self { path: "picture.png".into(), content: File::Image(texels) }
    }

    /// The type of its values, if that is a float that a shader has too.
    pub(crate) fn precision(&self) -> Option<Scalar> {
        match self.content {
            File::Array(Array { precision, .. }) => precision,
            File::Image(Texels { depth: Depth::Half, .. }) => Some(Scalar::F16),
            File::Image(Texels { depth: Depth::Single, .. }) => Some(Scalar::F32),
            _ => None,
        }
    }

    /// Says so if it is a picture of another size than that of `view`.
    pub(crate) fn size_objection(&self, view: &View) -> Option<String> {
        let (File::Image(image), Some(grid)) = (&self.content, view.picture()) else { return None };
        let (given, own) = (image.size, Size::new(grid.width, grid.height));
        (given != own)
            .then(|| format!("the picture is {given}, but the case is {own}. --size changes that"))
    }

    /// Its values as those of `view`.
    pub(crate) fn values(&self, view: &View) -> Result<Vec<f64>, Error> {
        view.values_in(&self.content).map_err(|why| Error::in_file(&self.path, why))
    }

    /// What some files say of the outputs of `own`. What none of them has may be anything.
    pub(crate) fn testimony(
        own: &Prediction,
        files: &[Filed],
    ) -> Result<Testimony<'static>, Error> {
        let views = own.views();
        let (mut values, mut ranges) = (vec![Numbers::default(); views.len()], Vec::new());
        for &Filed { output, member, file } in files {
            let view = &views[output];
            let (range, given) = view
                .member_in(member, &file.content)
                .map_err(|why| Error::in_file(&file.path, why))?;
            if values[output].is_empty() {
                values[output].clone_from(&view.output.values);
            }
            range.clone().zip(given).for_each(|(index, value)| values[output].set(index, value));
            ranges.push(range);
        }
        own.bounds.arrange(&mut values);
        let mut claims: Vec<Claim> = Vec::new();
        for (&Filed { output, file, .. }, range) in files.iter().zip(ranges) {
            let bounds = file.bounds(own, output, &values[output]);
            match claims.iter_mut().find(|claim| claim.output == output) {
                Some(claim) => claim.bounds[range.clone()].copy_from_slice(&bounds[range]),
                None => claims.push(Claim { output, bounds }.only(|index| range.contains(&index))),
            }
        }
        Ok(Testimony { claims, source: None })
    }

    /// For each of its `values`, all that a file of this kind would store so.
    fn bounds(&self, own: &Prediction, output: usize, values: &Numbers) -> Vec<Bound> {
        let view = &own.views()[output];
        let mut bounds = bounds_of(view, values, self.precision());
        if let File::Image(Texels { depth: depth @ (Depth::Eight | Depth::Sixteen), .. }) =
            self.content
            && !view.is_8_bit()
        {
            let step = 1.0 / if depth == Depth::Eight { 255.0 } else { 65_535.0 };
            for (index, (bound, value)) in bounds.iter_mut().zip(values.iter()).enumerate() {
                // The picture is clamped, and holds `f32`s that are a little off their fractions.
                let room = step / 2.0 + f64::from(f32::EPSILON);
                bound.low = if value > 0.0 { value - room } else { f64::NEG_INFINITY };
                bound.high = if value < 1.0 { value + room } else { f64::INFINITY };
                // Its black says little of a value far below a level, and its white of one above 1.
                let ours = view.output.values.at(index);
                let span = Bound { low: ours.min(value), high: ours.max(value), ..*bound };
                let is_cut = !(bound.high - bound.low).is_finite();
                if is_cut && own.bounds.ranges[output].components.width(index, span) > 1.0 {
                    bound.class = Class::Wide;
                }
            }
        }
        bounds
    }
}

/// Values from elsewhere, which may have been worked out more finely than `view` can hold them.
/// A float may be one step of its type off, since the shader's constants are rounded to that type,
/// and a few steps of the `precision` that it was worked out in.
pub(crate) fn bounds_of(view: &View, values: &Numbers, precision: Option<Scalar>) -> Vec<Bound> {
    let format = view.output.format;
    let bound = |(index, (value, scalar)): (usize, (f64, Scalar))| {
        let value = format.map_or(value, |format| format.stored(index % format.channels(), value));
        let step = |scalar| match scalar {
            Scalar::F16 => (2f64.powi(-10) * value.abs()).max(2f64.powi(-24)),
            _ => (f64::from(f32::EPSILON) * value.abs()).max(f32::MIN_POSITIVE.into()),
        };
        if !scalar.is_float() || !value.is_finite() || format.is_some_and(|it| it.normalized()) {
            return Bound::exactly(value);
        }
        Bound::around(value, step(scalar).max(precision.map_or(0.0, |it| OWN_ROUNDING * step(it))))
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

    /// SPIR-V may give an output any name, such as one with a slash.
    fn file_name(self, name: &str) -> String {
        format!(
            "{}.{}",
            name.replace(|letter: char| !letter.is_alphanumeric(), "_"),
            self.extension()
        )
    }

    /// None if it holds only pictures, and `view` is not one.
    pub(crate) fn encode(self, view: &View, values: &Numbers) -> Option<Vec<u8>> {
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
    pub(crate) fn file_name(&self, container: Container) -> String {
        container.file_name(&self.name)
    }

    /// A golden's format names a block by its type.
    pub(crate) fn golden_file_name(&self, container: Container) -> String {
        container.file_name(self.block().map_or(&self.name, |block| &block.name))
    }
}

/// The output that a file stands for: the one that it is named after, or else the first that fits.
pub(crate) fn output_for(views: &[View], path: &Path) -> Result<usize, Error> {
    let needs_picture = PICTURE_EXTENSIONS.contains(&extension(path).as_str());
    let fits = |view: &View| !needs_picture || view.picture().is_some();
    let is_named =
        |view: &View| path.file_stem().is_some_and(|stem| view.is_called(&stem.to_string_lossy()));
    let named = views.iter().position(|view| is_named(view) && fits(view));
    named.or_else(|| views.iter().position(fits)).ok_or_else(|| match views {
        [] => Error::bad_input("the shader has no output"),
        _ => Error::in_file(path, "no output of this shader is a picture, so use a .npy file"),
    })
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
