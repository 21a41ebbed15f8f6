//! The versions of GLSL that are tried, each in one stage.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Dialect {
    pub(crate) version: u32,
    pub(crate) is_compute: bool,
}

impl Dialect {
    /// From a name such as `300.frag` or `450.comp`.
    pub(crate) fn named(file_name: &str) -> Self {
        let (version, stage) = file_name.split_once('.').unwrap();
        Self { version: version.parse().unwrap(), is_compute: stage == "comp" }
    }

    pub(crate) fn file_name(self) -> String {
        format!("{}.{}", self.version, if self.is_compute { "comp" } else { "frag" })
    }

    pub(crate) fn is_es(self) -> bool {
        matches!(self.version, 100 | 300 | 310 | 320)
    }

    /// Whether it is from before `uint`, `in` and `out`.
    pub(crate) fn is_legacy(self) -> bool {
        self.version < 130
    }

    pub(crate) fn version_line(self) -> String {
        let profile = if self.is_es() && !self.is_legacy() { " es" } else { "" };
        format!("#version {}{profile}\n", self.version)
    }

    /// The version, its usual extensions and full precision.
    pub(crate) fn header(self) -> String {
        let extensions: &[&str] = match self.version {
            100 => &["OES_standard_derivatives", "OES_texture_3D"],
            120 => &["ARB_shader_texture_lod", "ARB_texture_rectangle", "EXT_texture_array"],
            _ => &[],
        };
        let extensions = extensions.iter().map(|name| format!("#extension GL_{name} : enable\n"));
        let precision = match self.version {
            120 => "#define highp",
            _ => "precision highp float; precision highp int;",
        };
        self.version_line() + &extensions.collect::<String>() + precision
    }
}
