//! The next step, for an error in a GLSL text.

use std::collections::BTreeMap;

use super::shadertoy;
use crate::Error;
use crate::error::Problem;
use crate::map::SourceMap;
use crate::spirv::SUFFIX;
use crate::template::placeholders;

/// How the names of the compatibility profile begin.
const FIXED_PIPELINE: &str = "ftransform gl_Back gl_Color gl_Fog gl_FrontColor gl_FrontMaterial \
    gl_Light gl_ModelView gl_MultiTexCoord gl_Normal gl_Projection gl_SecondaryColor gl_TexCoord \
    gl_TextureMatrix gl_Vertex`";

/// A problem as an error, in the user's own names and with any advice that there is for it.
pub(super) fn error(
    mut problem: Problem,
    map: &SourceMap,
    defines: &BTreeMap<String, String>,
) -> Error {
    problem.message = problem.message.replace(SUFFIX, "");
    let line = problem.labels.first().and_then(|&(place, _)| map.line_of(place));
    let (line, message) = (line.map_or("", |line| map.text(line)), &problem.message);
    let is_unmatched = message.contains("no matching overloaded");
    let advice = if let Some(name) = placeholders(line).find(|&it| !defines.contains_key(it)) {
        &format!("if `{name}` is a placeholder, a case's `defines` can give it a value")
    } else if FIXED_PIPELINE.split(' ').any(|name| message.starts_with(&format!("`{name}"))) {
        "OpenGL's fixed pipeline is not supported; declare an input of your own"
    } else if is_unmatched && line.contains("iChannel") {
        shadertoy::CHANNEL_ADVICE
    } else if is_unmatched && line.contains("atomicCounter") {
        "an `atomic_uint` cannot be a parameter; name the uniform itself"
    } else if is_unmatched || message.contains("undeclared identifier") {
        "if your engine adds it, a case's `prelude`, `files` or `defines` can too"
    } else if message.contains("extension not supported") {
        "this glslang does not know it; a later one on the `PATH` may"
    } else {
        return map.error(&problem);
    };
    map.error(&problem.note(advice))
}
