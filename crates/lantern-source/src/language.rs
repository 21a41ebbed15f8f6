//! Which language a file is in.

use std::path::Path;

use crate::glsl::is_stage_extension;
use crate::{Error, File};

/// The extensions of languages that Lantern does not read, their names, and how to bring them.
const FOREIGN: [(&[&str], &str, &str); 3] = [
    (
        &["hlsl", "hlsli", "fx", "fxh"],
        "HLSL",
        "Compile it to SPIR-V with `-g`, as in `glslangValidator -D -V -g -S frag -e main`, or with \
         `dxc -spirv -Zi`, and give Lantern the `.spv` file.",
    ),
    (
        &["slang"],
        "Slang",
        "Compile it to SPIR-V with `-g`, as in `slangc -target spirv -g`, and give Lantern the \
         `.spv` file.",
    ),
    (
        &["metal", "msl"],
        "Metal",
        "Its compiler makes no SPIR-V. Give Lantern the WGSL, GLSL or SPIR-V that it was made from, \
         or port the function to WGSL.",
    ),
];

/// A language, with all its dialects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// WGSL, WESL, or WGSL with a preprocessor's directives.
    Wgsl,
    /// Vulkan's, desktop or ES GLSL, or Shadertoy's form.
    Glsl,
    /// SPIR-V for Vulkan.
    Spirv,
}

impl Language {
    pub(crate) fn of(files: &[File]) -> Self {
        let named = files.iter().find_map(|file| Self::of_extension(&extension(file.name())));
        let is_version = |line: &str| {
            line.trim_start()
                .strip_prefix('#')
                .is_some_and(|it| it.trim_start().starts_with("version"))
        };
        match named {
            _ if files.iter().any(|file| file.spirv().is_some()) => Self::Spirv,
            Some(language) => language,
            None if files.iter().flat_map(|file| file.text().lines()).any(is_version) => Self::Glsl,
            None => Self::Wgsl,
        }
    }

    fn of_extension(extension: &str) -> Option<Self> {
        match extension {
            "wgsl" | "wesl" => Some(Self::Wgsl),
            "spv" => Some(Self::Spirv),
            _ => (extension == "glsl" || is_stage_extension(extension)).then_some(Self::Glsl),
        }
    }
}

/// In small letters.
fn extension(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The name of a file's language and how to bring it, if Lantern does not read that.
fn foreign(path: impl AsRef<Path>) -> Option<(&'static str, &'static str)> {
    let extension = extension(path);
    let found = FOREIGN.iter().find(|(extensions, ..)| extensions.contains(&extension.as_str()));
    found.map(|&(_, language, advice)| (language, advice))
}

pub(crate) fn refuse_foreign(file: &File) -> Result<(), Error> {
    foreign(file.name()).filter(|_| file.spirv().is_none()).map_or(Ok(()), |(language, advice)| {
        Err(Error::new(format!("{}: Lantern does not read {language}. {advice}", file.name())))
    })
}

pub(crate) fn is_wgsl(path: impl AsRef<Path>) -> bool {
    Language::of_extension(&extension(path)) == Some(Language::Wgsl)
}

/// Whether a path's extension is that of a shader, even in a language that Lantern can only name.
pub fn is_shader(path: &Path) -> bool {
    Language::of_extension(&extension(path)).is_some() || foreign(path).is_some()
}
