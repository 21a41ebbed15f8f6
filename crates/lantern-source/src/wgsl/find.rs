//! From the path of a module to its file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::File;
use crate::error::Problem;
use crate::language::is_wgsl;
use crate::library::Library;
use crate::map::Place;
use crate::token::{Tokens, spelled};

const EXTENSIONS: [&str; 2] = ["wesl", "wgsl"];
/// The stems of the module that a folder itself stands for.
const FOLDER_MODULES: [&str; 3] = ["package", "lib", "mod"];

#[derive(Default)]
pub(super) struct Finder {
    /// The index of each file that was looked for, by the importing file and the path.
    found: HashMap<(usize, Vec<String>), Option<usize>>,
    /// For each folder that was looked at, the first file under it with each `#define_import_path`.
    declaring: HashMap<PathBuf, HashMap<String, PathBuf>>,
}

impl Finder {
    /// Reads the file of the module that is imported at `place`, if there is one.
    pub(super) fn find(
        &mut self,
        library: &mut Library,
        path: &[String],
        place: Place,
    ) -> Result<Option<usize>, Problem> {
        let key = (place.file, path.to_vec());
        if let Some(&known) = self.found.get(&key) {
            return Ok(known);
        }
        let found = match path {
            [quoted] if quoted.starts_with('"') => {
                Some(library.include(quoted.trim_matches('"'), place)?)
            }
            _ => (self.search(library, path, place.file))
                .map(|file| library.open(&file, place))
                .transpose()?,
        };
        self.found.insert(key, found);
        Ok(found)
    }

    fn search(&mut self, library: &mut Library, path: &[String], from: usize) -> Option<PathBuf> {
        let (first, rest) = path.split_first()?;
        match first.as_str() {
            "package" => library.first_file(under(&library.own_package(from), rest)),
            "super" => {
                let further = rest.iter().take_while(|segment| *segment == "super").count();
                let folder = above(&library.folder(from)?, further)?;
                library.first_file(under(&[folder], &rest[further..]))
            }
            _ => {
                let package = library.package(first, from);
                let mut nearby = library.nearby_folders(from);
                nearby.extend(package.last().cloned());
                let (spelled, relative) = (path.join("::"), path.iter().collect::<PathBuf>());
                let names = EXTENSIONS.map(|it| relative.with_extension(it));
                (nearby.iter().find_map(|folder| self.declaring(library, folder, &spelled)))
                    .or_else(|| library.first_file(under(&library.starts(from), path)))
                    .or_else(|| library.first_file(under(&package, rest)))
                    .or_else(|| {
                        let mut folders = nearby.into_iter();
                        folders.find_map(|it| library.shaders_under(it).ending_with(&names))
                    })
            }
        }
    }

    fn declaring(&mut self, library: &mut Library, folder: &Path, path: &str) -> Option<PathBuf> {
        let files = self.declaring.entry(folder.to_owned()).or_insert_with(|| {
            let shaders = library.shaders_under(folder.to_owned());
            // Of two with one path, the map keeps the one that it gets last.
            let files = shaders.all.iter().rev().filter(|file| is_wgsl(file));
            files.filter_map(|file| Some((import_path(file)?, file.clone()))).collect()
        });
        files.get(path).cloned()
    }
}

/// What `#define_import_path` says in a file.
fn import_path(file: &Path) -> Option<String> {
    let file = File::read(file).ok()?;
    // The last one counts, unless it is in a comment.
    let (text, start) = (file.text(), file.text().rfind("define_import_path")?);
    let end = text[start..].find('\n').map_or(text.len(), |length| start + length);
    let tokens = crate::tokens(&text[..end]);
    let named =
        tokens.lines().filter(|line| line.text(0) == "#" && line.text(1) == "define_import_path");
    let path = spelled(&named.last()?[2..]);
    Some(path.split_whitespace().next()?.trim_end_matches(';').to_owned())
}

/// The folder that is `count` levels up. The path ends in its name, since its own module may be a
/// file of that name beside it.
fn above(folder: &Path, count: usize) -> Option<PathBuf> {
    match folder.ancestors().take_while(|it| it.file_name().is_some()).nth(count) {
        Some(above) => Some(above.to_owned()),
        None => {
            let whole = Path::new(".").join(folder).canonicalize().ok()?;
            whole.ancestors().nth(count).map(Path::to_owned)
        }
    }
}

/// Where the file of the module at `path` may be, under each of `roots`.
fn under(roots: &[PathBuf], path: &[String]) -> impl Iterator<Item = PathBuf> {
    let stems = roots.iter().flat_map(|root| {
        let folder = root.join(path.iter().collect::<PathBuf>());
        let inside = FOLDER_MODULES.map(|stem| folder.join(stem));
        [folder].into_iter().chain(inside)
    });
    stems.flat_map(|stem| EXTENSIONS.map(|it| stem.with_extension(it)))
}
