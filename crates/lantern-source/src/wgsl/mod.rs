//! WGSL in all its dialects: plain, WESL, and with naga_oil's or C's directives.
//!
//! Everything is done on tokens, each of which keeps the place where the user wrote it:
//!
//! 1. [`preprocess`] follows the `#` directives of a module's files, by the rules of C or of
//!    naga_[`oil`]. Then [`macros`] are expanded, and [`translate`] follows each `@if`.
//! 2. What is left is cut into [`declaration`]s.
//! 3. From the entry on, [`link`] resolves the names that each declaration refers to ([`scope`]),
//!    and reads other [`modules`] as the names lead into them. A call may lead to [`overrides`].
//! 4. naga compiles the declarations that were reached, and no others.
//!
//! The `wesl` and `naga_oil` crates link too, but the first prints its result with no way back to
//! the user's lines, and the second wants every name of every module resolved. The tests hold
//! this module to both. `wgsl-parse` keeps no place for a name, and takes no unfinished code.

mod condition;
mod declaration;
mod defines;
mod find;
mod import;
mod link;
mod macros;
mod modules;
mod oil;
mod overrides;
mod pointers;
mod preprocess;
mod scope;
mod translate;

use std::collections::BTreeSet;

use naga::Span;
use naga::front::wgsl::{ImplementedEnableExtension, parse_str};

use self::declaration::Declaration;
use self::defines::Defines;
use self::link::{demangle, link, link_assertion, write};
use self::modules::{Item, Meaning, Modules, ROOT};
use self::overrides::Chains;
use crate::error::Problem;
use crate::language::is_wgsl;
use crate::library::Library;
use crate::map::Place;
use crate::shader::{no_such_entry, rename};
use crate::token::Token;
use crate::{Error, File, Language, Request, Shader, with_deep_stack};

pub(crate) fn load(request: &Request) -> Result<Shader, Error> {
    let mut modules = open(request)?;
    let linked = linked(&mut modules, request);
    let linked = modules.library.check_count().and(linked);
    let linked = linked.map_err(|it| modules.library.map.error(&it))?;
    let directives = directives(&modules);
    check_assertions(&mut modules, &directives)?;
    modules.library.check_count().map_err(|it| modules.library.map.error(&it))?;
    let text = write(&linked, directives, &mut modules.library.map);
    with_deep_stack(text.len(), move || match parse_str(&text) {
        Ok(mut module) => {
            rename(&mut module, demangle);
            Shader::new(module, Language::Wgsl, modules.library.map)
        }
        Err(error) => {
            let problem = explain(error.into(), &mut modules);
            Err(modules.library.map.error(&problem))
        }
    })?
}

pub(crate) fn entry_points(request: &Request) -> Result<Vec<String>, Error> {
    open(request).map(|modules| own_names(&modules, Declaration::is_entry_point))
}

/// Reads the request's own files.
fn open(request: &Request) -> Result<Modules<'_>, Error> {
    let mut modules = Modules::new(Library::new(request)?, request);
    modules.read(0..modules.library.own).map_err(|it| modules.library.map.error(&it))?;
    check_syntax(&mut modules)?;
    Ok(modules)
}

fn own_names(modules: &Modules, is_wanted: impl Fn(&Declaration) -> bool) -> Vec<String> {
    let wanted = modules.modules[ROOT].declarations.iter().filter(|it| is_wanted(it));
    let mut seen = BTreeSet::new();
    let names = wanted.filter_map(|it| it.name().map(Token::text));
    names.filter(|&name| seen.insert(name)).map(demangle).collect()
}

/// A slip of syntax may hide a declaration, so it is an error even where it is not reached. Only
/// what is not meant to be WGSL yet is let off.
fn check_syntax(modules: &mut Modules) -> Result<(), Error> {
    let directives = directives(modules);
    let Modules { modules, library: Library { map, .. }, .. } = modules;
    let is_checked = |declaration: &&Declaration| {
        let is_foreign = |it: &Token| it.text == "::" || it.text.starts_with(['#', '$']);
        !matches!(declaration.kind(), "import" | "enable" | "requires" | "diagnostic")
            && !declaration.tokens.iter().any(is_foreign)
    };
    let checked: Vec<_> = modules[ROOT].declarations.iter().filter(is_checked).collect();
    let bytes = map.files.iter().map(|file| file.text().len()).sum();
    with_deep_stack(bytes, || {
        for declaration in checked {
            // The stray character stops naga before it looks for names.
            let text = write([declaration], directives.clone(), map) + "$";
            let Err(error) = parse_str(&text) else { continue };
            let mut problem = map.trace(error.into());
            let is_whole =
                problem.message.starts_with("expected global item") && problem.labels.is_empty();
            if problem.message.starts_with("expected") && !is_whole {
                if problem.labels.is_empty() {
                    let last = declaration.tokens[declaration.tokens.len() - 1].place;
                    problem.message =
                        problem.message.replace("\"$\"", "the end of the declaration");
                    problem.labels.push((last, "after this".into()));
                }
                return Err(map.error(&problem));
            }
        }
        Ok(())
    })?
}

/// No name leads to a module's `const_assert`, so each is compiled on its own. One that cannot be
/// worked out is let off, as is all that the entry does not reach.
fn check_assertions(modules: &mut Modules, directives: &str) -> Result<(), Error> {
    for module in 0..modules.modules.len() {
        let declarations = modules.modules[module].declarations.iter();
        let assertions: Vec<_> =
            declarations.filter(|it| it.kind() == "const_assert").cloned().collect();
        for assertion in assertions {
            let Ok(linked) = link_assertion(modules, assertion, module) else { continue };
            let text = write(&linked, directives.into(), &mut modules.library.map);
            let problem =
                with_deep_stack(text.len(), || parse_str(&text).err().map(Problem::from))?;
            if let Some(failure) = problem.filter(|it| it.message.contains("const_assert")) {
                let problem = explain(failure, modules);
                return Err(modules.library.map.error(&problem));
            }
        }
    }
    Ok(())
}

/// Enables what any module does and naga knows; any other extension is an error only where it is
/// used. wgpu's own are always on, since its older versions had no directive for them. `requires`
/// and `diagnostic` change no value.
fn directives(modules: &Modules) -> String {
    let declarations = modules.modules.iter().flat_map(|module| &module.declarations);
    let enables = declarations.filter(|declaration| declaration.kind() == "enable");
    let enabled: BTreeSet<_> = enables.flat_map(|it| &it.tokens).map(Token::text).collect();
    let known = ImplementedEnableExtension::all().iter();
    (known.map(|&extension| naga::front::wgsl::EnableExtension::Implemented(extension).to_ident()))
        .filter(|name| enabled.contains(name) || name.starts_with("wgpu_"))
        .map(|name| format!("enable {name};\n"))
        .collect()
}

fn linked(modules: &mut Modules, request: &Request) -> Result<Vec<Declaration>, Problem> {
    let names = match &request.entry {
        Some(entry) => vec![entry.clone()],
        None => own_names(modules, Declaration::is_entry_point),
    };
    let chains = Chains::gather(modules)?;
    let mut entries: Vec<Item> = Vec::new();
    for name in names.into_iter().filter(|_| modules.library.own > 0).collect::<Vec<_>>() {
        let file = modules.library.own - 1;
        let end = modules.library.map.files[file].text().len();
        let meaning = match modules.declared(ROOT, &name) {
            Some(item) => Some(Meaning::Item(item)),
            None => modules.resolve(ROOT, &[name], Place { file, start: end, end })?,
        };
        if let Some(Meaning::Item(item)) = meaning
            && modules.is_function(&item)
        {
            entries.push(chains.redirect(item, None));
        }
    }
    if entries.is_empty() {
        let functions = own_names(modules, |declaration| declaration.kind() == "fn");
        let problem = no_such_entry(request.entry.as_deref(), modules.library.name(), &functions);
        let declaration = format!("fn {}(", request.entry.as_deref().unwrap_or_default());
        return Err(match request.files.iter().any(|file| file.text().contains(&declaration)) {
            true => problem
                .note("if it is declared under a condition, a case's `defines` can turn that on"),
            false => problem,
        });
    }
    Ok(pointers::specialise(link(modules, entries, &chains)?))
}

/// naga's problem in the user's names and files, with the likely reason for an unknown name.
fn explain(problem: Problem<Span>, modules: &mut Modules) -> Problem {
    let mut problem = modules.library.map.trace(problem);
    let labels = problem.labels.iter_mut().map(|(_, label)| label);
    for text in labels.chain(&mut problem.notes).chain([&mut problem.message]) {
        *text = demangle(text);
    }
    let unknown =
        problem.labels.first().filter(|_| problem.message.starts_with("no definition in scope"));
    let Some(&(place, _)) = unknown else { return problem };
    let name = modules.library.map.text(place).to_owned();
    if let Some(failed) = modules.failed_imports().into_iter().next() {
        return failed.note(format!("`{name}` is not declared anywhere else"));
    }
    let skipped = modules.modules.iter().flat_map(|module| &module.skipped);
    let mentions = |directive: &&Place| {
        modules
            .library
            .map
            .text(**directive)
            .split_whitespace()
            .skip(1)
            .any(|word| name.starts_with(word))
    };
    if let Some(&directive) = skipped.into_iter().find(mentions) {
        problem.labels.push((directive, "only your engine knows this directive".into()));
        return problem.note("a case's `defines` or `prelude` can give what it would");
    }
    match neighbour_declaring(&name, place.file, &mut modules.library) {
        Some(file) => problem.note(format!(
            "{file} declares it; if your engine joins the two, list both in a case's `files`"
        )),
        None => problem,
    }
}

fn neighbour_declaring(name: &str, file: usize, library: &mut Library) -> Option<String> {
    let neighbours = library.nearby(file).into_iter().filter(|path| is_wgsl(path));
    let neighbours = neighbours.filter_map(|path| File::read(&path).ok());
    let mut unread =
        neighbours.filter(|it| !library.map.files.iter().any(|read| read.text() == it.text()));
    let declares = |file: &File| {
        file.text().contains(name)
            && (declaration::declarations(&crate::tokens(file.text())).iter())
                .any(|it| it.name().is_some_and(|declared| declared.text == name))
    };
    unread.find(declares).map(|file| file.name().into())
}
