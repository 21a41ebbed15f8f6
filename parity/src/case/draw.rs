//! The keys of a draw, which `[shader]` and each `[[step]]` share.

use std::path::Path;
use std::sync::Arc;

use lantern_core::Triangles;
use lantern_sampling::{Blend, Compare, DepthBias, DepthTest, Face, Primitive};
use lantern_shader::{Draw, Input, Topology, unknown_name};
use lantern_source::{File, Request, Shader};
use naga::ShaderStage;
use serde::Deserialize;

use super::Reader;
use super::toml_value::{ANY, Result, Table, Value};
use crate::Error;

/// All but `vertex`, which makes the draw.
pub(super) const KEYS: &[&str] = &[
    "mesh",
    "indices",
    "vertices",
    "instances",
    "per_instance",
    "topology",
    "cull",
    "front_face",
    "depth",
    "blend",
    "samples",
    "clear",
];

/// The fragment shader of a draw that names none.
const NO_FRAGMENT: &str = "@fragment fn no_fragment_shader() {}\n";

/// How a fragment shader's name ends, and its vertex shader's.
const ENDINGS: [(&str, &str); 8] = [
    ("frag", "vert"),
    ("fs", "vs"),
    ("fsh", "vsh"),
    ("fp", "vp"),
    ("fragment", "vertex"),
    ("glslf", "glslv"),
    ("frg", "vrt"),
    ("fshader", "vshader"),
];

/// A table, and the one behind it.
#[derive(Clone, Copy)]
pub(super) struct Layers<'a> {
    pub(super) own: Table<'a>,
    pub(super) shared: Option<Table<'a>>,
}

impl<'a> Layers<'a> {
    pub(super) fn get(self, key: &'static str) -> Option<Value<'a>> {
        self.own.get(key).or_else(|| self.shared?.get(key))
    }

    pub(super) fn optional<T>(
        self,
        key: &'static str,
        read: impl FnOnce(Value<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Depth {
    #[serde(alias = "depthCompare", alias = "depth_compare")]
    compare: Option<String>,
    #[serde(alias = "depthWriteEnabled", alias = "depth_write_enabled")]
    write: Option<bool>,
    clear: Option<f64>,
    #[serde(alias = "depthBias", alias = "depth_bias")]
    bias: i32,
    #[serde(alias = "depthBiasSlopeScale", alias = "depth_bias_slope_scale")]
    slope_bias: f32,
}

impl Reader<'_> {
    /// The shader that is judged and its entry, and its vertex shader if `vertex` names one.
    pub(super) fn stages(
        &self,
        keys: Layers,
        vertex: Option<Value>,
        mut request: Request,
    ) -> Result<(Shader, Option<String>, Option<Draw>)> {
        let is_file = |name: &str| lantern_source::is_shader(Path::new(name));
        let mut common = request.files.clone();
        for key in keys
            .get("entry")
            .into_iter()
            .chain(vertex)
            .filter(|_| vertex.is_some() || keys.shared.is_some())
        {
            check_entry(key, &request)?;
        }
        if let Some(entry) =
            keys.get("entry").filter(|_| request.entry.as_deref().is_some_and(is_file))
        {
            (request.entry, request.files) =
                (None, [common.clone(), vec![self.named_source(entry)?]].concat());
            common = request.files.clone();
        }
        let Some(vertex) = vertex else { return Ok((self.shader(&request)?, request.entry, None)) };
        let theirs = match is_file(vertex.text()?) {
            // It takes the place of the fragment shader's file, which is the last.
            true => {
                let file = self.named_source(vertex)?;
                request.files.retain(|it| it.name() != file.name());
                common.retain(|it| it.name() != file.name());
                common.pop();
                Request { files: [common, vec![file]].concat(), entry: None, ..request.clone() }
            }
            false => Request { entry: Some(vertex.text()?.to_owned()), ..request.clone() },
        };
        let is_depth_pass = keys.shared.is_some()
            && keys.get("depth").is_some()
            && request.entry.is_none()
            && theirs.entry.is_some();
        let mut shader = (!is_depth_pass && !request.files.is_empty())
            .then(|| self.shader(&request))
            .transpose()?;
        if let Some(shader) = shader.as_ref().filter(|it| {
            entries(it, ShaderStage::Compute).len() == 1 && it.module.entry_points.len() == 1
        }) && keys.own.get("vertex").is_none()
        {
            return Ok((shader.clone(), request.entry, None));
        }
        if request.entry.is_none() {
            match &shader.as_ref().map(|it| entries(it, ShaderStage::Fragment)).unwrap_or_default()
                [..]
            {
                [] => shader = None,
                [only] => request.entry = Some(only.clone()),
                all => {
                    return Err(vertex.remark(format!(
                        "name its fragment shader with `entry`: one of {}",
                        all.join(", ")
                    )));
                }
            }
        }
        let none = || {
            self.shader(&Request {
                files: vec![File::new("no fragment shader.wgsl", NO_FRAGMENT)],
                ..Request::default()
            })
        };
        let (shader, source) = (shader.map_or_else(none, Ok)?, self.shader(&theirs)?);
        let entry = theirs.entry.or_else(|| {
            entries(&source, ShaderStage::Vertex)
                .pop()
                .filter(|_| entries(&source, ShaderStage::Vertex).len() == 1)
        });
        Ok((shader, request.entry, Some(Draw::new(Arc::new(source), entry))))
    }

    /// With all that `keys` say of it.
    pub(super) fn draw(&self, keys: Layers, draw: Option<Draw>) -> Result<Option<Arc<Draw>>> {
        let Some(mut draw) = draw else {
            let stray =
                KEYS.iter().chain(&["onto"]).find_map(|key| Some((key, keys.own.get(key)?)));
            return stray.map_or(Ok(None), |(key, it)| {
                Err(it.remark(format!("`{key}` is for a draw, which needs `vertex`")))
            });
        };
        if let Some(idle) = keys.own.get("dispatch") {
            return Err(idle.remark("`dispatch` is for a compute shader, and this is a draw"));
        }
        if let Some(idle) = keys
            .own
            .get("onto")
            .and(keys.own.get("clear"))
            .filter(|_| keys.own.get("repeat").is_none())
        {
            return Err(idle.remark("a draw has `clear` or `onto`, not both"));
        }
        draw.mesh = keys.optional("mesh", |it| self.mesh_of(it))?.map(Arc::new);
        draw.indices = keys.optional("indices", Value::deserialize)?;
        draw.count = keys.optional("vertices", |it| it.whole(1..=u32::MAX))?;
        draw.instances = keys.optional("instances", |it| it.whole(1..=u32::MAX))?.unwrap_or(1);
        draw.per_instance = keys
            .optional("per_instance", |all| all.list(|it| Ok(it.text()?.to_owned())))?
            .unwrap_or_default();
        draw.topology =
            keys.optional("topology", |it| it.choice(&Topology::NAMED))?.unwrap_or(draw.topology);
        let faces = [("none", None), ("front", Some(Face::Front)), ("back", Some(Face::Back))];
        draw.state.cull = keys.optional("cull", |it| it.choice(&faces))?.flatten();
        draw.state.is_front_clockwise = keys
            .optional("front_face", |it| it.choice(&[("ccw", false), ("cw", true)]))?
            .unwrap_or(false);
        draw.state.blend = keys.optional("blend", |it| {
            if it.entries().is_ok() { it.deserialize() } else { it.choice(&Blend::NAMED) }
        })?;
        draw.state.samples = keys.optional("samples", samples)?.unwrap_or(1);
        keys.optional("depth", |it| read_depth(it, &mut draw))?;
        draw.canvas.clear_color =
            keys.optional("clear", |all| all.array(|it| it.real(ANY)))?.unwrap_or_default();
        Ok(Some(Arc::new(draw)))
    }

    fn mesh_of(&self, name: Value) -> Result<Triangles> {
        let (path, text) = (self.file.beside(&name.path()?), name.text()?);
        if let Some((_, make)) =
            Triangles::NAMED.iter().find(|it| it.0.eq_ignore_ascii_case(text.trim()))
        {
            return Ok(make());
        }
        if path.extension().is_none() {
            return Err(name.remark(
                unknown_name("mesh", text, &Triangles::NAMED.map(|it| it.0)) + ", or a glTF file",
            ));
        }
        let bytes = self.reading.asset(&path).map_err(|error| name.remark(error))?;
        lantern_gltf::triangles(&bytes, path.parent().filter(|_| !self.file.is_built_in))
            .map_err(|cause| name.remark(Error::in_file(&path, cause)))
    }

    /// For a fragment shader that is given without a case: a draw with the one vertex shader that lies with it.
    pub(super) fn pair(
        &self,
        path: &Path,
        fragment: &Shader,
        request: &Request,
    ) -> Result<Option<Draw>, String> {
        let is_judged = |name: &String| request.entry.as_ref().is_none_or(|it| it == name);
        if !entries(fragment, ShaderStage::Fragment).iter().any(is_judged) {
            return Ok(None);
        }
        let whole = |request: &Request| {
            let shader = lantern_source::load(&Request { entry: None, ..request.clone() });
            self.note_sources(shader.as_ref());
            shader
        };
        let made_up = |shader, entry, name: &str| Draw {
            made_up: Some([("vertex".to_owned(), Input::from(name))].into()),
            ..Draw::new(Arc::new(shader), Some(entry))
        };
        if lantern_source::entry_points(request).is_ok_and(|it| it.len() > 1)
            && let Ok(all) = whole(request)
        {
            match (
                &entries(&all, ShaderStage::Vertex)[..],
                entries(&all, ShaderStage::Fragment).len(),
            ) {
                ([entry], 1) => return Ok(Some(made_up(all, entry.clone(), entry))),
                ([], 1) => {}
                _ => return Ok(None),
            }
        }
        let own = path.file_name().unwrap_or_default().to_string_lossy();
        let words: Vec<_> = own.split('.').collect();
        let renamed = (1..words.len()).filter_map(|at| {
            let (_, ending) = ENDINGS.iter().find(|it| it.0 == words[at])?;
            Some([&words[..at], &[ending], &words[at + 1..]].concat().join("."))
        });
        let Some(name) = renamed.rev().find(|name| path.with_file_name(name).is_file()) else {
            return Ok(None);
        };
        let unread = || {
            format!(
                "{name} cannot be read, so its link is not checked and the varyings are made up"
            )
        };
        let file = self.file_on_disk(&path.with_file_name(&name)).map_err(|_| unread())?;
        let shader =
            whole(&Request { files: vec![file], ..request.clone() }).map_err(|_| unread())?;
        Ok(match &entries(&shader, ShaderStage::Vertex)[..] {
            [entry] => Some(made_up(shader, entry.clone(), &name)),
            _ => None,
        })
    }
}

/// An entry that is not there would be an error of the source, with no line in the case.
fn check_entry(key: Value, request: &Request) -> Result<()> {
    let (name, known) = (key.text()?, lantern_source::entry_points(request).unwrap_or_default());
    let is_written =
        request.files.iter().any(|it| it.text().contains(name)) || request.prelude.contains(name);
    match is_written
        || known.is_empty()
        || known.iter().any(|it| it == name)
        || lantern_source::is_shader(Path::new(name))
    {
        true => Ok(()),
        false => Err(key.remark(unknown_name(
            "entry",
            name,
            &Vec::from_iter(known.iter().map(String::as_str)),
        ))),
    }
}

fn entries(shader: &Shader, stage: ShaderStage) -> Vec<String> {
    shader
        .module
        .entry_points
        .iter()
        .filter(|it| it.stage == stage)
        .map(|it| it.name.clone())
        .collect()
}

fn samples(value: Value) -> Result<u32> {
    match value.whole(0..=u32::MAX)? {
        count @ (1 | 4) => Ok(count),
        count => Err(value.remark(format!("a pixel has 1 or 4 samples, not {count}"))),
    }
}

/// The target is cleared to the furthest depth, unless the case says otherwise.
fn read_depth(value: Value, draw: &mut Draw) -> Result<()> {
    let Depth { compare, write, clear, bias, slope_bias } = match value.deserialize()? {
        Input::Bool(false) => return Ok(()),
        Input::Bool(true) => Depth::default(),
        Input::Text(name) => Depth { compare: Some(name), ..Depth::default() },
        _ => value.deserialize()?,
    };
    // The nearest to either of OpenGL's would be `equal`.
    let name = match compare.as_deref().unwrap_or("less") {
        "lequal" => "less-equal",
        "gequal" => "greater-equal",
        name => name,
    };
    let compare = lantern_shader::choose("depth test", name, &Compare::NAMED)
        .map_err(|it| value.remark(it))?;
    let is_reversed = matches!(compare, Compare::Greater | Compare::GreaterEqual);
    let clear = clear.unwrap_or(if is_reversed { 0.0 } else { 1.0 });
    if !(0.0..=1.0).contains(&clear) {
        return Err(value.remark(format!("a depth lies from 0 to 1, and is not {clear}")));
    } else if !slope_bias.is_finite() {
        return Err(value.remark(format!("`slope_bias` cannot be {slope_bias}")));
    } else if (bias, slope_bias) != (0, 0.0) && draw.topology.primitive() != Primitive::Triangle {
        return Err(value.remark("only triangles take a depth bias"));
    }
    draw.state.depth = Some(DepthTest { compare, writes: write.unwrap_or(true) });
    draw.state.depth_bias = DepthBias { units: bias, slope: slope_bias.into() };
    draw.canvas.clear_depth = (clear as f32).into();
    Ok(())
}
