//! Lantern's reading of WESL and of naga_oil's directives, held to those libraries' own output.
//!
//! The CPU and the adapter both run what Lantern links, so neither can see a wrong link. Here each
//! project has a function, `answer`, whose number tells which declarations and branches were chosen.
//! Where a library gives a number, Lantern must give the same.

#![cfg(test)]

mod oil;
mod random;
mod wesl;

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::fs;
use std::path::Path;

use lantern_interp::{Entry, Inputs, Options, Program, Rules, Work};
use lantern_source::{File, Request};
use naga::valid::{Capabilities, ValidationFlags, Validator};

const ENTRY: &str = "answer";
/// Where the files are in the project.
const FOLDER: &str = "shaders";

/// A number, or why the project was refused.
type Answer = Result<u32, String>;
/// Links a project whose files are in a folder, and gives plain WGSL.
type Library = fn(&Project, &Path) -> Result<String, String>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Value {
    Bool(bool),
    Int(i32),
    Uint(u32),
}

impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(out),
            Self::Int(value) => value.fmt(out),
            Self::Uint(value) => value.fmt(out),
        }
    }
}

struct Project {
    /// Paths and texts. The first is the root, and naga_oil's import only those after them.
    files: Vec<(String, String)>,
    defines: BTreeMap<&'static str, Value>,
}

impl Display for Project {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{:?}", self.defines)?;
        self.files.iter().try_for_each(|(path, text)| writeln!(out, "--- {path}\n{text}"))
    }
}

impl Project {
    /// One project for each setting of the flags `A` and `B`: left out, false or true.
    fn variants(root: (&str, &str), modules: &[(&str, &str)]) -> Vec<Self> {
        let files = [&[root], modules].concat();
        let settings = |name| match root.1.contains(name) {
            true => &[None, Some(false), Some(true)][..],
            false => &[None],
        };
        let pairs = settings("A").iter().flat_map(|&a| settings("B").iter().map(move |&b| [a, b]));
        let project = |flags: [Option<bool>; 2]| {
            let flags = ["A", "B"].into_iter().zip(flags);
            let flags = flags.filter_map(|(name, flag)| Some((name, Value::Bool(flag?))));
            let fixed = [
                ("YES", Value::Bool(true)),
                ("NO", Value::Bool(false)),
                ("N", Value::Uint(3)),
                ("I", Value::Int(-2)),
            ];
            Self {
                files: files.iter().map(|&(path, text)| (path.into(), text.into())).collect(),
                defines: flags.chain(fixed).collect(),
            }
        };
        pairs.map(project).collect()
    }

    /// The library's answer, and then Lantern's.
    fn answers(&self, library: Library) -> [Answer; 2] {
        let project = tempfile::tempdir().unwrap();
        let folder = project.path().join(FOLDER);
        fs::write(project.path().join("Cargo.toml"), "").unwrap();
        for (path, text) in &self.files {
            fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            fs::write(folder.join(path), text).unwrap();
        }
        let theirs = library(self, &folder).and_then(|wgsl| {
            run(&naga::front::wgsl::parse_str(&wgsl)
                .map_err(|error| error.emit_to_string(&wgsl))?)
        });
        let request = Request {
            files: vec![File::read(&folder.join(&self.files[0].0)).unwrap()],
            defines: self.defines.iter().map(|(&name, it)| (name.into(), it.to_string())).collect(),
            entry: Some(ENTRY.into()),
            ..Request::default()
        };
        let ours = lantern_source::load(&request).map_err(|error| error.to_string());
        [theirs, ours.and_then(|shader| run(&shader.module))]
    }

    /// Fails unless the library has an answer and Lantern has the same.
    fn agrees_with(&self, library: Library) {
        match self.answers(library) {
            [Err(refusal), _] => panic!("the library refuses this: {refusal}\n{self}"),
            [theirs, ours] => assert_eq!(ours, theirs, "\n{self}"),
        }
    }
}

fn run(module: &naga::Module) -> Answer {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = validator.validate(module).map_err(|error| format!("{error:?}"))?;
    let mut functions = module.functions.iter();
    let (entry, _) = functions.rfind(|(_, it)| it.name.as_deref() == Some(ENTRY)).unwrap();
    let program = Program::compile(module, &info, Entry::Function(entry), Rules::Wgsl).unwrap();
    let work = Work::Calls { count: 1, arguments: Vec::new() };
    let inputs = Inputs { resources: BTreeMap::new(), work };
    Ok(program.values(&inputs, &Options::default()).unwrap().outputs[0].values.at(0) as u32)
}

/// A root whose `answer` has this body, after some declarations.
fn root(header: &str, body: &str) -> String {
    format!("{header}\nfn {ENTRY}() -> u32 {{\n{body}\n}}\n")
}
