//! Modules, each read when a name first leads into it, and the meaning of a name in one.

use std::collections::{HashMap, HashSet};

use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;

use super::Defines;
use super::declaration::{Declaration, declarations};
use super::find::Finder;
use super::import::{Import, imports};
use super::macros::expand;
use super::overrides::Override;
use super::preprocess::{Preprocessed, Preprocessor};
use super::translate::translate;
use crate::error::Problem;
use crate::library::{INCLUDE_ADVICE, Library};
use crate::map::Place;
use crate::{PRELUDE, Request};

/// The module of the request's own files.
pub(super) const ROOT: usize = 0;
/// How many imports a name may lead through. More are a cycle.
const MAX_HOPS: usize = 16;

pub(super) struct Module {
    pub declarations: Vec<Declaration>,
    /// Several of one name are an error, which naga reports.
    pub by_name: HashMap<String, Vec<usize>>,
    pub skipped: Vec<Place>,
    pub imports: Vec<Import>,
    pub overrides: Vec<Override>,
    import_paths: Vec<String>,
    /// Whether it was imported as if pasted in, so that it sees the root's names.
    is_pasted: bool,
}

impl Module {
    /// A path with its first name replaced by what that is imported as, and the place that says so.
    pub(super) fn spelled_out(&self, path: &[String], place: Place) -> (Vec<String>, Place) {
        // `#import a` names a module, and so does not hide an `a` that it brings.
        let is_for_path = |import: &&Import| {
            import.name == path[0] && path.len() + import.path.len() > 2 && import.holds_at(place)
        };
        match self.imports.iter().find(is_for_path) {
            Some(import) => ([&import.path[..], &path[1..]].concat(), import.place),
            None => (path.to_vec(), place),
        }
    }

    /// Whether an `#import` between a declaration and `place` has taken over its name.
    fn is_imported_over(&self, name: &str, place: Place) -> bool {
        let Some(indices) = self.by_name.get(name) else { return false };
        let declared = self.declarations[indices[0]].tokens[0].place;
        self.imports.iter().any(|import| {
            import.name == name
                && place.file == declared.file
                && import.holds_at(place)
                && !import.holds_at(declared)
        })
    }
}

/// What a name or a path stands for.
pub(super) enum Meaning {
    Item(Item),
    /// The value of a define.
    Text(String),
}

/// A name that a module declares.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Item {
    pub module: usize,
    pub name: String,
}

pub(super) struct Modules<'a> {
    pub library: Library<'a>,
    pub defines: Defines,
    pub modules: Vec<Module>,
    finder: Finder,
    /// The first module that has each `#define_import_path`, and the first that holds each file.
    by_import_path: HashMap<String, usize>,
    by_file: HashMap<usize, usize>,
    /// What each module imports whole. A module that is read may mend an import, and so clears this.
    wholes: HashMap<usize, Vec<Whole>>,
}

/// A module that is imported whole.
#[derive(Clone, Copy)]
struct Whole {
    module: usize,
    /// As `a::*`.
    has_star: bool,
}

impl<'a> Modules<'a> {
    pub(super) fn new(library: Library<'a>, request: &Request) -> Self {
        Self {
            library,
            defines: Defines::new(&request.defines),
            modules: Vec::new(),
            finder: Finder::default(),
            by_import_path: HashMap::new(),
            by_file: HashMap::new(),
            wholes: HashMap::new(),
        }
    }

    /// Makes one module of `files`, and gives its index.
    pub(super) fn read(
        &mut self,
        files: impl IntoIterator<Item = usize>,
    ) -> Result<usize, Problem> {
        let Self { library, defines, .. } = self;
        let mut preprocessor = Preprocessor { library, defines, output: Preprocessed::default() };
        let mut declared = Vec::new();
        for file in files {
            preprocessor.add(file, 0)?;
            let tokens = std::mem::take(&mut preprocessor.output.tokens);
            let tokens = expand(tokens, preprocessor.defines)?;
            declared.extend(declarations(&translate(tokens, preprocessor.defines)?));
        }
        let Preprocessed { imports: mut all, import_paths, skipped, files, .. } =
            preprocessor.output;
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        let mut overrides = Vec::new();
        for (index, declaration) in declared.iter_mut().enumerate() {
            overrides.extend(Override::take(declaration, index));
            let Declaration { tokens, keyword } = &*declaration;
            if declaration.kind() == "import" {
                all.extend(imports(&tokens[keyword + 1..], tokens[*keyword].place, false)?);
            } else if let Some(name) = declaration.name() {
                by_name.entry(name.text.clone()).or_default().push(index);
            }
        }
        let module = self.modules.len();
        for path in &import_paths {
            self.by_import_path.entry(path.clone()).or_insert(module);
        }
        for file in files {
            self.by_file.entry(file).or_insert(module);
        }
        self.wholes.clear();
        self.modules.push(Module {
            declarations: declared,
            by_name,
            skipped,
            imports: all,
            overrides,
            import_paths,
            is_pasted: false,
        });
        Ok(module)
    }

    /// The declarations of an item. One in the prelude stands in for a binding or an override.
    pub(super) fn declarations(&self, item: &Item) -> impl Iterator<Item = &Declaration> {
        let is_replaced = self.in_prelude(&item.name).is_some();
        let module = &self.modules[item.module];
        let all = module.by_name[&item.name].iter().map(|&index| &module.declarations[index]);
        all.filter(move |it| !(is_replaced && it.is_set_from_outside()) || self.is_in_prelude(it))
    }

    pub(super) fn is_function(&self, item: &Item) -> bool {
        self.declarations(item).any(|declaration| declaration.kind() == "fn")
    }

    /// Whether a module was imported, and not by a directive.
    pub(super) fn is_linked_as_wesl(&self, module: usize) -> bool {
        module != ROOT
            && self.modules[module].import_paths.is_empty()
            && !self.modules[ROOT].imports.iter().any(|import| import.is_directive)
    }

    fn is_in_prelude(&self, declaration: &Declaration) -> bool {
        self.library.map.files[declaration.tokens[0].place.file].name() == PRELUDE
    }

    fn in_prelude(&self, name: &str) -> Option<Item> {
        let root = &self.modules[ROOT];
        let first = &root.declarations[root.by_name.get(name)?[0]];
        self.is_in_prelude(first).then(|| Item { module: ROOT, name: name.into() })
    }

    pub(super) fn declared(&self, module: usize, name: &str) -> Option<Item> {
        let item = self.modules[module]
            .by_name
            .contains_key(name)
            .then(|| Item { module, name: name.into() })?;
        self.declarations(&item).next().map(|_| item.clone()).or_else(|| self.in_prelude(name))
    }

    /// What a name or a path, written at `place` in `module`, refers to. A plain name that nothing
    /// declares gives none: it may be WGSL's own.
    pub(super) fn resolve(
        &mut self,
        module: usize,
        path: &[String],
        place: Place,
    ) -> Result<Option<Meaning>, Problem> {
        self.follow(module, path, place, 0)
    }

    fn follow(
        &mut self,
        module: usize,
        path: &[String],
        place: Place,
        hops: usize,
    ) -> Result<Option<Meaning>, Problem> {
        if let [name] = path
            && let Some(item) = self.declared(module, name)
            && !self.modules[module].is_imported_over(name, place)
        {
            return Ok(Some(Meaning::Item(item)));
        }
        let (path, place) = self.modules[module].spelled_out(path, place);
        if let [name] = &path[..] {
            return Ok(self.unqualified(module, name).map(Meaning::Item));
        }
        let (parent, name) = path.split_at(path.len() - 1);
        if hops == MAX_HOPS {
            return Err(Problem::at(
                place,
                format!("the import of `{}` leads back to itself", name[0]),
            ));
        }
        let found = self.module(parent, place);
        // WESL's own `constants` wins over a file of that name, unless that is naga_oil's.
        if parent == ["constants"]
            && !found.as_ref().is_ok_and(|&it| self.modules[it].import_paths.contains(&parent[0]))
            && let Some(value) = self.defines.latest(&name[0])
        {
            return Ok(Some(Meaning::Text(format!("({value})"))));
        }
        if let Ok(target) = found
            && let Some(meaning) = self.follow(target, name, place, hops + 1)?
        {
            return Ok(Some(meaning));
        }
        // `#import a::b` may have named a module, and not the `b` that is meant.
        let item = self
            .in_prelude(&name[0])
            .or_else(|| self.module(&path, place).ok().and_then(|it| self.declared(it, &name[0])));
        if let Some(item) = item {
            return Ok(Some(Meaning::Item(item)));
        }
        found?;
        Err(Problem::at(place, format!("`{}` has no `{}`", parent.join("::"), name[0]))
            .note("if it is declared under a condition, a case's `defines` can turn that on"))
    }

    /// Looks for a plain name in the modules that are imported whole, and in theirs. To naga_oil,
    /// `#import a` only allows `a::min`, so one of its modules never hides a name of WGSL's own.
    fn unqualified(&mut self, module: usize, name: &str) -> Option<Item> {
        let mut visible = vec![module];
        visible.extend(self.modules[module].is_pasted.then_some(ROOT));
        let mut seen: HashSet<_> = visible.iter().copied().collect();
        let (is_builtin, mut next) = (BUILTIN_IDENTIFIERS.contains(&name), 0);
        while let Some(&module) = visible.get(next) {
            if let Some(item) = self.declared(module, name) {
                return Some(item);
            }
            for Whole { module: imported, has_star } in self.wholes(module) {
                if !seen.contains(&imported) {
                    let target = &mut self.modules[imported];
                    let is_oil = !target.import_paths.is_empty();
                    target.is_pasted |= !is_oil && !has_star;
                    if !is_oil || has_star || !is_builtin {
                        visible.push(imported);
                        seen.insert(imported);
                    }
                }
            }
            next += 1;
        }
        self.in_prelude(name)
    }

    /// Reads the modules that one imports whole, as far as they are found.
    fn wholes(&mut self, module: usize) -> Vec<Whole> {
        if let Some(known) = self.wholes.get(&module) {
            return known.clone();
        }
        let imports = self.modules[module].imports.iter();
        let imports: Vec<_> = imports.filter(|import| import.is_whole).cloned().collect();
        let read_before = self.modules.len();
        let whole = |Import { name, path, place, .. }| {
            Some(Whole { module: self.module(&path, place).ok()?, has_star: name == "*" })
        };
        let wholes: Vec<_> = imports.into_iter().filter_map(whole).collect();
        if self.modules.len() == read_before {
            self.wholes.insert(module, wholes.clone());
        }
        wholes
    }

    /// Why the modules that are imported whole may have failed to give a name.
    pub(super) fn failed_imports(&mut self) -> Vec<Problem> {
        let imports = self.modules.iter().flat_map(|module| &module.imports);
        let wholes: Vec<_> = imports.filter(|import| import.is_whole).cloned().collect();
        let failed = wholes.iter().filter_map(|Import { path, place, .. }| {
            let problem = self.module(path, *place).err()?;
            let is_item = path.len() > 1 && self.module(&path[..path.len() - 1], *place).is_ok();
            (!is_item).then_some(problem)
        });
        failed.collect()
    }

    pub(super) fn module(&mut self, path: &[String], place: Place) -> Result<usize, Problem> {
        self.library.check_count()?;
        let spelled = path.join("::");
        if let Some(&known) = self.by_import_path.get(&spelled) {
            return Ok(known);
        }
        let Some(file) = self.finder.find(&mut self.library, path, place)? else {
            return match spelled.as_str() {
                "package" => Ok(ROOT),
                "constants" => Err(Problem::at(place, "this constant has no value")
                    .note("your engine sets it; give it in a case's `defines`")),
                _ => Err(Problem::at(place, format!("cannot find the module `{spelled}`"))
                    .note(INCLUDE_ADVICE)),
            };
        };
        match self.by_file.get(&file) {
            Some(&known) => Ok(known),
            None => self.read([file]),
        }
    }
}
