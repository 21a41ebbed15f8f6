//! A shader that is judged as it is: given alone, or by a case with `pass = "shader"`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use lantern_sampling::Format;
use lantern_shader::{
    Against, DataFile, Description, Draw, Expected, Header, Input, Launch, Oracle, SUBGROUP_SIZES,
    ShaderCase, Stage,
};
use lantern_source::{File, Request, Shader};
use toml::de::DeTable;

use super::draw::{self, Layers};
use super::scene::PASSES;
use super::toml_value::{Remark, Result, Table, Value};
use super::{Loaded, MAX_CASE_BYTES, MAX_SIDE, Reader, Reading, rules, sources};
use crate::{CaseFile, Error};

pub(super) const KEYS: &[&str] = &[
    "step",
    "pass",
    "size",
    "shader",
    "inputs",
    "allow",
    "against",
    "expect",
    "tolerance",
    "known_failure",
];
pub(super) const EMPTY_AGAINST: &str =
    "[against] is empty, so the shader would be compared with itself";
pub(super) const SHADER_KEYS: &[&str] =
    &["entry", "vertex", "format", "dispatch", "subgroup_sizes", "work_limit"];
/// The function that is made of an `[against] call`.
const WRAPPER: &str = "lantern_against";

impl Reading<'_> {
    pub(crate) fn shader(&self) -> Result<Loaded<ShaderCase>, Error> {
        self.read(KEYS, |reader, root| reader.shader_case(root))
    }

    /// Opens a file that one of its inputs names.
    pub(crate) fn input_file(&self, name: &str) -> Result<lantern_shader::File, String> {
        let file = self.data_file(name.replace('\\', "/").as_ref());
        file.map(|file| file.content).map_err(|error| error.message)
    }

    /// Of each file that a string within `inputs` names.
    pub(super) fn headers<'a>(
        &self,
        inputs: impl Iterator<Item = &'a Input>,
    ) -> BTreeMap<String, Header> {
        let names = inputs.flat_map(Input::texts).filter(|_| !self.file.is_built_in);
        let header = |name: &str| {
            Some((
                name.to_owned(),
                Header::read(&self.file.beside(name.replace('\\', "/").as_ref()))?,
            ))
        };
        names.collect::<BTreeSet<_>>().into_iter().filter_map(header).collect()
    }

    fn data_file(&self, name: &Path) -> Result<DataFile, Error> {
        let path = self.file.beside(name);
        DataFile::new(&path, self.asset(&path)?)
    }
}

/// Whether a case file says `pass = "shader"`, or has left that out and can mean nothing else.
pub(crate) fn names_shader_pass(file: &CaseFile) -> bool {
    let bytes = file.read(&file.path, MAX_CASE_BYTES).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    // A mesh can be megabytes long, and is not parsed for nothing.
    let document = (text.contains("shader") || text.contains("step"))
        .then(|| DeTable::parse(&text).ok())
        .flatten();
    document.is_some_and(|root| {
        let entry = |key| root.get_ref().get(key).map(|value| value.get_ref());
        let pass = entry("pass").and_then(|pass| pass.as_str()).map(str::trim);
        let is = |name: &str| pass.is_some_and(|pass| pass.eq_ignore_ascii_case(name));
        let lacks_term = entry("shader").is_some_and(|table| table.get("term").is_none());
        is("shader")
            || entry("step").is_some()
            || lacks_term && !PASSES.iter().any(|(name, _)| is(name))
    })
}

impl Reader<'_> {
    fn shader_case(&self, root: Table) -> Result<ShaderCase> {
        let settings = self.reading.settings;
        if !self.file.is_bare_shader() {
            require_pass(root)?;
        }
        let table = root.table("shader", &sources::keys(&[SHADER_KEYS, draw::KEYS].concat()))?;
        if let Some(steps) = root.get("step") {
            steps.entries().map_or(Ok(()), |_| {
                Err(steps.remark("write `[[step]]`, since there may be several"))
            })?;
            return Err(steps.remark("this takes one function, and the case has steps"));
        }
        let mut request = self.request(table, Request::default())?;
        if self.file.is_bare_shader() {
            request.files = vec![self.source_file(&self.file.path)?];
        } else if request.files.is_empty()
            && request.prelude.is_empty()
            && table.get("vertex").is_none()
        {
            return Err(table.remark("[shader] needs `files` or `command`"));
        }
        request.entry = self.file.entry.clone().or(settings.entry.clone()).or(request.entry);
        let mut policy = self.policy(root, rules::SHADER_TOLERANCE)?;
        let work_limit = table.optional("work_limit", |value| value.whole(1..=u32::MAX))?;
        policy.work_limit = policy.work_limit.or(work_limit);

        let keys = Layers { own: table, shared: None };
        let (shader, entry, mut draw) = self.stages(keys, table.get("vertex"), request.clone())?;
        let mut warnings = Vec::new();
        if self.file.is_bare_shader() {
            draw = self
                .pair(&self.file.path, &shader, &request)
                .map_err(|warning| warnings.push(warning))
                .unwrap_or_default();
        }
        let description = self.description(root, keys, (entry, draw))?;
        let launch = Launch::new(&shader, &description, &|name| self.reading.input_file(name))
            .map_err(|error| blame(root, &shader, error))?;
        let (expected, against) =
            (self.expected(root)?, self.against((root, keys), request, &launch)?);
        let shaders: Vec<_> = against
            .iter()
            .map(|it| &it.shader)
            .chain(against.iter().flat_map(|it| it.launch.vertex_source()))
            .collect();
        let all: Vec<_> = [&shader]
            .into_iter()
            .chain(launch.vertex_source())
            .chain(shaders.iter().copied())
            .collect();
        warnings.extend(self.unread_defines(table, &all)?);
        if settings.against.is_none() {
            let table = root.table("against", &against_keys())?;
            warnings.extend(self.unread_defines(table, &shaders)?);
        }
        let oracles: [Option<Box<dyn Oracle>>; 2] =
            [against.map(|it| Box::new(it) as _), expected.map(|it| Box::new(it) as _)];
        let oracles = oracles.into_iter().flatten().collect();
        Ok(ShaderCase { shader, launch: launch.with_warnings(warnings), oracles, policy })
    }

    pub(super) fn description(
        &self,
        root: Table,
        shader: Layers,
        (entry, draw): (Option<String>, Option<Draw>),
    ) -> Result<Description> {
        let formats: Vec<_> = Format::ALL.iter().map(|&format| (format.name(), format)).collect();
        let size = shader.get("size").or(root.get("size")).map(size).transpose()?;
        let (format, listed) = shader.get("format").map_or((None, None), |it| {
            if it.text().is_ok() { (Some(it), None) } else { (None, Some(it)) }
        });
        let inputs: lantern_shader::Table =
            root.optional("inputs", Value::deserialize)?.unwrap_or_default();
        Ok(Description {
            entry,
            size,
            resized: self.reading.settings.size,
            format: format.map(|value| value.choice(&formats)).transpose()?,
            formats: listed
                .map(|all| match all.list(|value| value.choice(&formats))? {
                    listed if listed.is_empty() => {
                        Err(all.remark("`format` needs at least one format"))
                    }
                    listed => Ok(listed),
                })
                .transpose()?
                .unwrap_or_default(),
            dispatch: shader
                .optional("dispatch", |value| value.array(|count| count.whole(1..=u32::MAX)))?,
            subgroup_sizes: shader.optional("subgroup_sizes", subgroup_sizes)?,
            headers: self.reading.headers(inputs.values()),
            inputs,
            draw: self.draw(shader, draw)?,
            ..Description::default()
        })
    }

    /// `own` is the request of the shader that is judged.
    fn against(
        &self,
        (root, keys): (Table, Layers),
        own: Request,
        launch: &Launch,
    ) -> Result<Option<Against>> {
        let table = root.table("against", &against_keys())?;
        let vertex = keys.get("vertex");
        let own = Request {
            entry: if vertex.is_some() {
                own.entry.clone()
            } else {
                Some(launch.name().to_owned())
            },
            ..own
        };
        let mut request = match (&self.reading.settings.against, root.get("against")) {
            (Some(path), _) => Request { files: vec![self.file_on_disk(path)?], ..own },
            (None, Some(given)) if given.entries()?.next().is_none() => {
                return Err(given.remark(EMPTY_AGAINST));
            }
            (None, Some(given))
                if given
                    .entries()?
                    .all(|(key, it)| key == "entry" && it.text().ok() == Some(launch.name())) =>
            {
                return Err(given.remark("[against] names the entry itself, and no other file"));
            }
            (None, Some(_)) => self.request(table, own)?,
            (None, None) => return Ok(None),
        };
        let call = table.get("call").filter(|_| self.reading.settings.against.is_none());
        let first_file = request.files.first().map_or(lantern_source::PRELUDE, File::name);
        let name = match (call, request.entry.as_deref()) {
            (Some(call), _) if table.get("entry").is_some() => {
                return Err(call.remark("[against] has `entry` or `call`, not both"));
            }
            (Some(call), _) => format!("`{}`", call.text()?),
            (None, Some(entry)) => format!("`{entry}` in {first_file}"),
            (None, None) => first_file.to_owned(),
        };
        if let Some(call) = call {
            request.files.push(File::new("[against] call", wrapper(launch, call)?));
            request.entry = Some(WRAPPER.to_owned());
        }
        let keys = Layers { own: table, shared: None };
        let (shader, entry, mut vertex) =
            self.stages(keys, table.get("vertex").or(vertex), request.clone())?;
        if let Some(path) =
            self.reading.settings.against.as_ref().filter(|_| self.file.is_bare_shader())
        {
            vertex = self.pair(path, &shader, &request).unwrap_or_default();
        }
        let launch = launch
            .against(&shader, entry.as_deref(), vertex, &|name| self.reading.input_file(name))
            .map_err(|error| blame(root, &shader, error))?;
        Ok(Some(Against { name, shader, launch }))
    }

    pub(super) fn expected(&self, root: Table) -> Result<Option<Expected>> {
        let Some(table) = root.get("expect") else { return Ok(None) };
        if table.entries()?.next().is_none() {
            return Err(table.remark("[expect] is empty. Give it a file for an output"));
        }
        // `STEP.OUTPUT` is a table unless it stands in quotes.
        let files = table.entries()?.flat_map(|(first, value)| match value.entries() {
            Ok(inner) if root.get("step").is_some() => {
                inner.map(|(second, it)| (format!("{first}.{second}"), it)).collect()
            }
            _ => vec![(first.to_owned(), value)],
        });
        let read = |(output, name): (String, Value)| {
            let file = self.reading.data_file(&name.path()?).map_err(|error| name.remark(error))?;
            Ok((output, file))
        };
        Ok(Some(Expected(files.map(read).collect::<Result<_>>()?)))
    }

    pub(super) fn shader(&self, request: &Request) -> Result<Shader> {
        let shader = lantern_source::load(request);
        self.note_sources(shader.as_ref());
        // It points at a line of the user's shader already.
        Ok(shader.map_err(Error::from)?)
    }
}

pub(super) fn size(sides: Value) -> Result<[u32; 2]> {
    sides.array(|side| side.whole(1..=MAX_SIDE))
}

fn subgroup_sizes(list: Value) -> Result<BTreeSet<u32>> {
    let read = |value: Value| match value.whole(0..=u32::MAX)? {
        size if SUBGROUP_SIZES.contains(&size) => Ok(size),
        size => Err(value.remark(format!(
            "no GPU has subgroups of {size}. A size is a power of two from 4 to 128"
        ))),
    };
    match BTreeSet::from_iter(list.list(read)?) {
        sizes if sizes.is_empty() => Err(list.remark("`subgroup_sizes` needs at least one size")),
        sizes => Ok(sizes),
    }
}

pub(super) fn require_pass(root: Table) -> Result<()> {
    let missing = || root.remark("a shader's case begins with `pass = \"shader\"`");
    root.get("pass").ok_or_else(missing)?.choice(&[("shader", ())])
}

pub(super) fn against_keys() -> Vec<&'static str> {
    sources::keys(&["entry", "vertex", "call"])
}

/// A function with the parameters and the result of `launch`, which returns the expression `call`.
fn wrapper(launch: &Launch, call: Value) -> Result<String> {
    let result = launch.result_type().filter(|_| launch.stage() == Stage::Function);
    let result = result.ok_or_else(|| {
        call.remark("`call` stands in for a plain function that returns a value. Use `entry`")
    })?;
    let parameters = launch.parameters().into_iter().map(|(name, ty)| format!("{name}: {ty}"));
    let (parameters, call) = (parameters.collect::<Vec<_>>().join(", "), call.text()?);
    Ok(format!("fn {WRAPPER}({parameters}) -> {result} {{\n    return {call};\n}}\n"))
}

/// Points at the key of the case that is at fault, or else at the shader's line.
fn blame(root: Table, shader: &Shader, error: lantern_shader::Error) -> Remark {
    match root.span_of(&error.key) {
        Some(span) => Remark::new(Some(span), error.message),
        None => error.in_shader(shader).into(),
    }
}
