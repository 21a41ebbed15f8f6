//! A shader that is judged as it is: given alone, or by a case with `pass = "shader"`.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use lantern_interp::{HazardKind, Profile};
use lantern_sampling::Format;
use lantern_shader::{Description, Launch, Stage};
use lantern_source::{File, Request, Shader};
use lantern_verdict::Margin;
use toml::de::DeTable;

use super::shader::{MAX_FILES, defines};
use super::source::Source;
use super::toml_value::{Remark, Result, Table, Value};
use super::{KnownFailure, MAX_CASE_BYTES, MAX_SIDE, PASSES, read_text, rules};
use crate::files::MAX_ASSET_BYTES;
use crate::shader::DataFile;
use crate::{CaseFile, Error, Settings};

const KEYS: &[&str] = &[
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
const SOURCE_KEYS: [&str; 6] = ["files", "command", "prelude", "defines", "include", "entry"];
const PROFILES: [(&str, Profile); 2] =
    [("typical", Profile::Typical), ("conformant", Profile::Conformant)];
/// The function that is made of an `[against] call`.
const WRAPPER: &str = "lantern_against";

/// A shader with its inputs, and the rules for judging it.
pub(crate) struct ShaderCase {
    pub(crate) shader: Shader,
    pub(crate) launch: Launch,
    pub(crate) profile: Profile,
    pub(crate) margin: Margin,
    pub(crate) allowances: Vec<Allowance>,
    pub(crate) against: Option<Against>,
    /// By the output's name.
    pub(crate) expected: Vec<(String, DataFile)>,
    pub(crate) known_failures: Vec<KnownFailure>,
    /// The files that it reads.
    pub(crate) files: Vec<PathBuf>,
}

/// One `[[allow]]`. With neither a function nor a line, it holds for the whole shader.
pub(crate) struct Allowance {
    pub(crate) kind: HazardKind,
    pub(crate) function: Option<String>,
    pub(crate) line: Option<u32>,
    pub(crate) reason: String,
}

/// The shader that the user takes to be right, on the same inputs.
pub(crate) struct Against {
    /// What messages call it.
    pub(crate) name: String,
    pub(crate) shader: Shader,
    pub(crate) launch: Launch,
}

impl ShaderCase {
    pub(crate) fn load(file: &CaseFile, settings: &Settings) -> std::result::Result<Self, Error> {
        Reader { file, settings, opened: RefCell::default() }.load()
    }

    pub(crate) fn profile_name(&self) -> &'static str {
        PROFILES.iter().find(|(_, profile)| *profile == self.profile).map_or("", |&(name, _)| name)
    }

    /// The files that are read on the way to the case, or to its first error.
    pub(crate) fn files_read(file: &CaseFile, settings: &Settings) -> Vec<PathBuf> {
        let reader = Reader { file, settings, opened: RefCell::default() };
        drop(reader.load());
        reader.opened.take()
    }
}

/// Whether a case file says `pass = "shader"`, or has left that out and can mean nothing else.
pub(crate) fn names_shader_pass(file: &CaseFile) -> bool {
    let bytes = file.read(&file.path, MAX_CASE_BYTES).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    // A mesh can be megabytes long, and is not parsed for nothing.
    let document = text.contains("shader").then(|| DeTable::parse(&text).ok()).flatten();
    document.is_some_and(|root| {
        let entry = |key| root.get_ref().get(key).map(|value| value.get_ref());
        let pass = entry("pass").and_then(|pass| pass.as_str()).map(str::trim);
        let is = |name: &str| pass.is_some_and(|pass| pass.eq_ignore_ascii_case(name));
        let lacks_term = entry("shader").is_some_and(|table| table.get("term").is_none());
        is("shader") || lacks_term && !PASSES.iter().any(|(name, _)| is(name))
    })
}

struct Reader<'a> {
    file: &'a CaseFile,
    settings: &'a Settings,
    opened: RefCell<Vec<PathBuf>>,
}

impl Reader<'_> {
    /// A shader alone is read as a case that says nothing.
    fn load(&self) -> std::result::Result<ShaderCase, Error> {
        self.opened.borrow_mut().push(self.file.path.clone());
        let text = if self.file.is_bare_shader() { String::new() } else { read_text(self.file)? };
        let source = Source::new(&self.file.path, &text);
        let document = source.parse()?;
        Table::new(document.get_ref(), 0..0, KEYS)
            .and_then(|root| self.case(root))
            .map_err(|remark| source.error(remark))
    }

    fn case(&self, root: Table) -> Result<ShaderCase> {
        if !self.file.is_bare_shader() {
            let missing = || root.remark("a shader's case begins with `pass = \"shader\"`");
            root.get("pass").ok_or_else(missing)?.choice(&[("shader", ())])?;
        }
        let table = root.table("shader", &[&SOURCE_KEYS[..], &["format", "dispatch"]].concat())?;
        let mut request = self.request(table, Request::default())?;
        if self.file.is_bare_shader() {
            request.files = vec![self.source_file(&self.file.path)?];
        } else if request.files.is_empty() && request.prelude.is_empty() {
            return Err(table.remark("[shader] needs `files` or `command`"));
        }
        request.entry = self.file.entry.clone().or(self.settings.entry.clone()).or(request.entry);
        let description = self.description(root, table, request.entry.clone())?;
        let tolerance = root.table("tolerance", &["profile", "relative", "absolute"])?;
        let (profile, margin) = (self.profile(tolerance)?, rules::margin(tolerance)?);
        let (allowances, known_failures) = (allowances(root)?, rules::known_failures(root)?);

        let shader = self.shader(&request)?;
        let launch = Launch::new(&shader, &description, &|name| self.input_file(name))
            .map_err(|error| blame(root, &shader, error))?;
        Ok(ShaderCase {
            against: self.against(root, request, &launch)?,
            expected: self.expected(root)?,
            files: self.opened.borrow().clone(),
            shader,
            launch,
            profile,
            margin,
            allowances,
            known_failures,
        })
    }

    /// `request`, with what `table` says in place of its own parts.
    fn request(&self, table: Table, mut request: Request) -> Result<Request> {
        let text = |value: Value| Ok(value.text()?.to_owned());
        match (table.get("files"), table.get("command")) {
            (Some(_), Some(command)) => {
                return Err(command.remark("a shader has `files` or `command`, not both"));
            }
            (None, Some(command)) => {
                let output = File::from_command(&command.list(text)?, self.file.folder());
                let span = Some(command.span());
                request.files = vec![output.map_err(|it| Remark { span, error: it.into() })?];
            }
            (Some(files), None) => {
                request.files = files.at_most(MAX_FILES)?.list(|name| {
                    let file = self.source_file(&self.file.beside(&name.path()?));
                    file.map_err(|remark| name.remark(remark.error))
                })?;
            }
            (None, None) => {}
        }
        table.update("prelude", &mut request.prelude, text)?;
        table.update("entry", &mut request.entry, |value| text(value).map(Some))?;
        table.update("defines", &mut request.defines, defines)?;
        table.update("include", &mut request.include, |folders| {
            folders.list(|folder| Ok(self.file.beside(&folder.path()?)))
        })?;
        Ok(request)
    }

    fn description(
        &self,
        root: Table,
        shader: Table,
        entry: Option<String>,
    ) -> Result<Description> {
        let formats: Vec<_> = Format::ALL.iter().map(|&format| (format.name(), format)).collect();
        let size = root.optional("size", |value| value.array(|side| side.whole(1..=MAX_SIDE)))?;
        Ok(Description {
            entry,
            size: self.settings.size.or(size),
            format: shader.optional("format", |value| value.choice(&formats))?,
            dispatch: shader
                .optional("dispatch", |value| value.array(|count| count.whole(1..=u32::MAX)))?,
            inputs: root.optional("inputs", Value::deserialize)?.unwrap_or_default(),
        })
    }

    fn profile(&self, tolerance: Table) -> Result<Profile> {
        let own = tolerance.optional("profile", |value| value.choice(&PROFILES))?;
        let asked = self.settings.profile.as_deref().unwrap_or_default();
        let asked = PROFILES.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(asked));
        Ok(asked.map(|(_, profile)| profile).or(own).unwrap_or_default())
    }

    /// `own` is the request of the shader that is judged.
    fn against(&self, root: Table, own: Request, launch: &Launch) -> Result<Option<Against>> {
        let table = root.table("against", &[&SOURCE_KEYS[..], &["call"]].concat())?;
        let own = Request { entry: Some(launch.name().to_owned()), ..own };
        let mut request = match (&self.settings.against, root.get("against")) {
            (Some(path), _) => Request { files: vec![self.file_on_disk(path)?], ..own },
            (None, Some(_)) => self.request(table, own)?,
            (None, None) => return Ok(None),
        };
        let call = table.get("call").filter(|_| self.settings.against.is_none());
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
        let shader = self.shader(&request)?;
        let launch = launch
            .against(&shader, request.entry.as_deref(), &|name| self.input_file(name))
            .map_err(|error| blame(root, &shader, error))?;
        Ok(Some(Against { name, shader, launch }))
    }

    fn expected(&self, root: Table) -> Result<Vec<(String, DataFile)>> {
        let Some(table) = root.get("expect") else { return Ok(Vec::new()) };
        let read = |(output, name): (&str, Value)| {
            let file = self.data_file(&name.path()?).map_err(|error| name.remark(error))?;
            Ok((output.to_owned(), file))
        };
        table.entries()?.map(read).collect()
    }

    fn shader(&self, request: &Request) -> Result<Shader> {
        let shader = lantern_source::load(request);
        let mut opened = self.opened.borrow_mut();
        match &shader {
            Ok(shader) => opened.extend(shader.files().iter().flat_map(File::path).map(Into::into)),
            Err(error) => opened.extend_from_slice(error.paths()),
        }
        // It points at a line of the user's shader already.
        Ok(shader.map_err(Error::from)?)
    }

    fn source_file(&self, path: &Path) -> Result<File> {
        if !self.file.is_built_in {
            return self.file_on_disk(path);
        }
        let bytes = self.file.read(path, MAX_CASE_BYTES)?;
        Ok(File::new(format!("parity/cases/{}", path.display()), String::from_utf8_lossy(&bytes)))
    }

    fn file_on_disk(&self, path: &Path) -> Result<File> {
        self.opened.borrow_mut().push(path.to_owned());
        Ok(File::read(path).map_err(Error::from)?)
    }

    fn data_file(&self, name: &Path) -> std::result::Result<DataFile, Error> {
        let path = self.file.beside(name);
        self.opened.borrow_mut().push(path.clone());
        DataFile::new(&path, self.file.read(&path, MAX_ASSET_BYTES)?.into_owned())
    }

    fn input_file(&self, name: &str) -> std::result::Result<lantern_shader::File, String> {
        let file = self.data_file(Path::new(&name.replace('\\', "/")));
        file.map(|file| file.content).map_err(|error| error.message)
    }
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

fn allowances(root: Table) -> Result<Vec<Allowance>> {
    let kinds = HazardKind::ALL.map(|kind| (kind.name(), kind));
    let read = |table: Table| {
        let (kind, reason) = (table.require("hazard")?.choice(&kinds)?, table.require("reason")?);
        if reason.text()?.trim().is_empty() {
            return Err(reason.remark("an allowed hazard needs a reason"));
        }
        Ok(Allowance {
            kind,
            function: table.optional("function", Value::text)?.map(str::to_owned),
            line: table.optional("line", |value| value.whole(1..=u32::MAX))?,
            reason: reason.text()?.trim().to_owned(),
        })
    };
    let tables = root.tables("allow", &["hazard", "function", "line", "reason"])?;
    tables.into_iter().map(read).collect()
}

/// Points at the key of the case that is at fault, or else at the shader's line.
fn blame(root: Table, shader: &Shader, error: lantern_shader::Error) -> Remark {
    match root.span_of(&error.key) {
        Some(span) => Remark::new(Some(span), error.message),
        None => Error::in_shader(shader, error).into(),
    }
}
