//! Which golden is a case's own. It follows the file and the entry, whatever else is there.

use lantern_shader::ShaderCase;

use super::Guard;
use super::store::{Entry, Index, Record};
use crate::case::Reading;
use crate::{CaseFile, command};

impl<G> Guard<'_, G> {
    /// The golden that has a record of this case or, if its entry was renamed, of that.
    pub(super) fn recorded<'i>(&self, index: &'i Index) -> Option<(&'i String, &'i Record)> {
        let of_file = || index.records.iter().filter(|(_, it)| it.file == self.now.file);
        let name = |record: &Record| record.entry.as_ref().map(|it| it.name.clone());
        let was_this = |record: &Record| match (&record.entry, &self.now.entry) {
            _ if self.reading.file.has_steps() => false,
            (Some(then), Some(now)) if then.needs_flag || now.needs_flag => false,
            (Some(then), Some(now)) if self.reading.file.is_bare_shader() => {
                then.stage == now.stage && !self.reading.file.entry_points().contains(&then.name)
            }
            // A case file has one result, whatever it has become.
            (then, now) => then.iter().chain(now).all(|it| !it.needs_flag),
        };
        of_file()
            .find(|(_, it)| name(it) == name(&self.now))
            .or_else(|| of_file().find(|(_, it)| was_this(it)))
    }

    /// The names that its golden may have, the best first. A shader alone leaves its stem to a case
    /// of that name, and takes its entry's name where that tells it from others.
    pub(super) fn names(&self) -> Vec<String> {
        let file = self.reading.file;
        let (stem, extension) = (file.stem(), format!(".{}", file.extension()));
        let entry = self.now.entry.as_ref().map_or(String::new(), |it| format!("-{}", it.name));
        let needs_flag = self.now.entry.as_ref().is_some_and(|it| it.needs_flag);
        let bare = match (needs_flag, file.is_bare_shader(), &file.entry) {
            _ if file.has_steps() => {
                vec![format!("{stem}{entry}"), format!("{stem}{entry}{extension}")]
            }
            (true, _, None) => vec![format!("{stem}{entry}"), format!("{stem}{extension}{entry}")],
            (true, ..) => vec![format!("{stem}{entry}"), format!("{stem}{entry}{extension}")],
            (false, false, _) => vec![stem.to_string(), format!("{stem}{extension}")],
            (false, true, several) => {
                let mut stems = [stem.to_string(), format!("{stem}{entry}")];
                stems.rotate_left(several.is_some().into());
                stems.into_iter().flat_map(|it| [it.clone(), it + &extension]).collect()
            }
        };
        let is_anothers = |name: &String| {
            let case = format!("{name}.toml");
            file.is_bare_shader() && file.folder().join(case).exists()
        };
        bare.into_iter().filter(|name| !is_anothers(name)).collect()
    }

    /// A warning for each golden that no case will be held to, and that this one may have had.
    pub(super) fn passed_over(&self, index: &Index, own: Option<&String>) -> Vec<String> {
        let (file, settings) = (self.reading.file, self.reading.settings);
        let exists = |name: &String| file.folder().join(name).exists();
        // Of the cases that have a golden, the first tells of the files that are gone.
        let first = index.records.iter().find(|(_, it)| exists(&it.file)).map(|(name, _)| name);
        let speaks_for_folder = own.is_none() || own == first;
        let why = |Record { file: name, entry, .. }: &Record| match entry {
            _ if *name != self.now.file => {
                (speaks_for_folder && !exists(name)).then(|| format!("{name} is gone"))
            }
            _ if settings.entry.is_some() && own.is_some() => None,
            Some(Entry { name, needs_flag: true, .. }) => Some(format!(
                "it needs `{}`",
                command::line(&["run", &file.argument(), "--entry", name])
            )),
            Some(Entry { name, .. }) if file.entry_points().contains(name) => None,
            Some(Entry { name, stage, .. }) => {
                let of_file = index.records.values().filter(|it| it.file == self.now.file);
                let blessed: Vec<_> =
                    of_file.flat_map(|it| &it.entry).map(|it| &*it.name).collect();
                let is_heir = |it: ShaderCase| {
                    it.launch.stage() == *stage && !blessed.contains(&it.launch.name())
                };
                (!self.siblings().any(is_heir)).then(|| format!("the entry point `{name}` is gone"))
            }
            None => None,
        };
        let others = index.records.iter().filter(|(name, _)| Some(*name) != own);
        let others = others.filter_map(|(name, it)| Some((name.clone(), why(it)?)));
        let (stem, case) = (file.stem().into_owned(), format!("{}.toml", file.stem()));
        let is_unrecorded = index.hashes.contains_key(&stem) && !index.records.contains_key(&stem);
        let taken = (own.is_none() && is_unrecorded && file.is_bare_shader() && exists(&case))
            .then(|| {
                (stem, format!("it does not say whose it is, and is taken for that of {case}"))
            });
        others
            .chain(taken)
            .map(|(name, why)| format!("the golden `{name}` was passed over: {why}"))
            .collect()
    }

    /// The entry points of a shader alone, this one too.
    pub(super) fn siblings(&self) -> impl Iterator<Item = ShaderCase> {
        let Reading { file, settings, .. } = self.reading;
        file.entry_points().into_iter().filter_map(|entry| {
            let sibling = CaseFile { entry: Some(entry), ..(*file).clone() };
            Some(Reading::new(&sibling, settings).shader().ok()?.case)
        })
    }
}
