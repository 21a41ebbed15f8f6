//! Which stage a shader is for.

use super::reach;
use super::token::{Tokens, is_among};
use super::unit::Unit;
use crate::Error;
use crate::error::Problem;
use crate::library::Library;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Fragment,
    Vertex,
    Compute,
}

/// A stage or what one that is not supported is called, its extensions, and words of its own.
const STAGES: [(Result<Stage, &str>, &str, &str); 7] = [
    (Err("geometry"), "geom gs gsh gshader glslg", "EmitVertex EmitStreamVertex"),
    (Err("tessellation"), "tesc tese tcs tes", "gl_TessCoord gl_TessLevelOuter"),
    (Err("mesh and task"), "mesh task", "SetMeshOutputsEXT EmitMeshTasksEXT gl_MeshVerticesNV"),
    (
        Err("ray tracing"),
        "rgen rchit rahit rmiss rint rcall",
        "rayPayloadEXT rayPayloadInEXT hitAttributeEXT callableDataInEXT gl_LaunchIDEXT",
    ),
    (
        Ok(Stage::Compute),
        "comp compute cs csh cshader glslc",
        "local_size_x local_size_y local_size_z local_size_x_id gl_GlobalInvocationID \
         gl_LocalInvocationID gl_LocalInvocationIndex gl_WorkGroupID",
    ),
    (
        Ok(Stage::Vertex),
        "vert vertex vs vsh vp vshader glslv vrt",
        "gl_Position gl_PointSize gl_VertexID gl_VertexIndex gl_InstanceID gl_InstanceIndex",
    ),
    (
        Ok(Stage::Fragment),
        "frag fragment fs fsh fp fshader glslf frg",
        "gl_FragColor gl_FragData gl_FragCoord discard",
    ),
];

/// Whether an extension, in small letters, is that of GLSL for some stage.
pub(crate) fn is_stage_extension(extension: &str) -> bool {
    of_word(extension).is_some()
}

fn of_word(word: &str) -> Option<Result<Stage, &'static str>> {
    STAGES.iter().find(|(_, extensions, _)| is_among(word, extensions)).map(|(stage, ..)| *stage)
}

/// What the request's files' names say after one of `marks`, the last file first.
fn in_names(
    library: &Library,
    marks: &[char],
) -> impl Iterator<Item = Result<Stage, &'static str>> {
    library.map.files[..library.own].iter().rev().filter_map(move |file| {
        let name = format!("/{}", file.name().to_ascii_lowercase());
        of_word(name.trim_end_matches(".glsl").rsplit_once(marks)?.1)
    })
}

fn refusal(kind: &str) -> Problem {
    Problem::new(format!("{kind} shaders are not supported"))
        .note("Lantern runs fragment, vertex and compute shaders, and functions in a `.glsl` file")
}

impl Stage {
    /// By a name such as `sky.frag` or `sky.fs.glsl`.
    pub(super) fn named(library: &Library) -> Result<Option<Self>, Error> {
        in_names(library, &['.']).next().transpose().map_err(|kind| {
            let mut problem = refusal(kind);
            problem.message = format!("{}: {}", library.name(), problem.message);
            library.map.error(&problem)
        })
    }

    /// By such a name, or else by the code that `root` reaches, or else by a name such as `sky_frag.glsl`.
    pub(super) fn of(library: &Library, units: &[Unit], root: &str) -> Result<Self, Error> {
        if let Some(stage) = Self::named(library)? {
            return Ok(stage);
        }
        let directives = units.iter().flat_map(|unit| &unit.directives);
        let mut said = directives.filter(|line| line.text(2) == "shader_stage");
        let said = said.find_map(|line| of_word(line.text(4))?.ok());
        let mut items = units.iter().flat_map(|unit| unit.items.clone()).collect();
        reach::drop_functions(&mut items, root);
        let used = STAGES.iter().find_map(|(stage, _, words)| {
            let words: Vec<_> = words.split(' ').collect();
            let place = items.iter().flatten().find(|token| words.contains(&&*token.text))?.place;
            Some(
                stage.map_err(|kind| Problem {
                    labels: vec![(place, String::new())],
                    ..refusal(kind)
                }),
            )
        });
        let hinted = || in_names(library, &['_', '-', '/', '\\']).find_map(Result::ok);
        let stage = said.map(Ok).or(used).transpose().map_err(|it| library.map.error(&it))?;
        Ok(stage.or_else(hinted).unwrap_or(Self::Fragment))
    }

    /// As glslang knows it.
    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Fragment => "frag",
            Self::Vertex => "vert",
            Self::Compute => "comp",
        }
    }
}
