//! Goldens: stored results of the CPU, which show when a case itself has changed.
//!
//! A golden keeps the inputs and the size that it was blessed with, and a case is held to it on
//! those, whatever it is being run on.

mod claim;
mod results;
mod store;

use std::fs;

use lantern_report::{Docket, lock_folder, write_whole};
use lantern_verdict::Moved;

pub(crate) use self::results::Golden;
pub(crate) use self::store::{Entry, Record};
use self::store::{Index, Store};
use crate::Error;
use crate::case::Reading;

/// A case beside its golden.
pub(crate) struct Guard<'a, G> {
    reading: &'a Reading<'a>,
    /// What blessing would record, but for the files.
    now: Record,
    /// Whether the case leaves some of its inputs to Lantern.
    has_made_up_inputs: bool,
    /// Gives the case's result on the size and the inputs of a record.
    replay: &'a dyn Fn(&Record) -> Result<G, Error>,
}

/// What a case's golden says of it.
enum Finding {
    Holds,
    Differs(Moved),
    /// It has no record, and is of some size that was given on the command line.
    OfUnknownSize(Moved),
}

impl<'a, G: Golden> Guard<'a, G> {
    /// `now` has the entry and the launch of a shader.
    pub(crate) fn new(
        reading: &'a Reading,
        now: Record,
        replay: &'a dyn Fn(&Record) -> Result<G, Error>,
    ) -> Self {
        let file = reading.file.path.file_name().unwrap_or_default().to_string_lossy().into();
        Self {
            reading,
            now: Record { file, resized: reading.settings.size, ..now },
            has_made_up_inputs: false,
            replay,
        }
    }

    /// A golden with no record does not keep those, and they differ between releases.
    pub(crate) fn with_made_up_inputs(self, has_made_up_inputs: bool) -> Self {
        Self { has_made_up_inputs, ..self }
    }

    /// Objects if the case differs from its golden, or should have one.
    pub(crate) fn hold(&self, docket: &mut Docket) -> Result<(), Error> {
        let Reading { file, settings, .. } = self.reading;
        let (store, warnings) = (Store::of(file), &mut docket.result.warnings);
        let Some(index) = store.index()? else {
            let name = self.names().into_iter().next().unwrap_or_default();
            let is_there = |ending| matches!(store.read(&format!("{name}.{ending}")), Ok(Some(_)));
            if ["png", "exr", "npy"].into_iter().any(is_there) {
                docket
                    .trial
                    .object(self.advice("the golden has no hash, since hashes.json is missing"));
            }
            return Ok(());
        };
        let found = self.find(&store, &index)?;
        warnings.extend(self.passed_over(&index, found.as_ref().map(|(name, _)| name)));
        // In a blessed folder every case file needs a golden. What only a command line names does not.
        let is_optional = file.is_bare_shader() || settings.entry.is_some();
        match found {
            None if !is_optional => docket.trial.object(self.advice("the golden is missing")),
            None | Some((_, Finding::Holds)) => {}
            Some((name, Finding::OfUnknownSize(_))) => warnings.push(format!(
                "the golden `{name}` was passed over: it has another size, and no record of it. Bless it again"
            )),
            Some((_, Finding::Differs(moved))) => docket.trial.object(self.advice(moved)),
        }
        Ok(())
    }

    /// Rewrites the golden and its record, and says how the old one differed; `None` if it did not.
    pub(crate) fn bless(&self) -> Result<Option<String>, Error> {
        let (result, folder) =
            ((self.replay)(&self.now)?, Store::of(self.reading.file).writable()?);
        let _turn = lock_folder(&folder, || {})?;
        let store = Store::Folder(folder.clone());
        let mut index = store.index()?.unwrap_or_default();
        let (name, why) = match self.find(&store, &index)? {
            Some((name, Finding::Holds)) => (name, None),
            Some((name, Finding::Differs(moved) | Finding::OfUnknownSize(moved))) => {
                (name, Some(moved.to_string()))
            }
            None => {
                let name = self.free_name(&index);
                let is_there = file_names(&name, &result).iter().any(|it| folder.join(it).exists());
                let why = if is_there { "the golden has no hash" } else { "the golden is missing" };
                (name, Some(why.to_owned()))
            }
        };
        let record = Record { files: file_names(&name, &result), ..self.now.clone() };
        // The built-in cases leave nothing open, and never change their names.
        let kept = (!self.reading.file.is_built_in).then_some(&record);
        let hash = result.sha256();
        let is_same = index.hashes.get(&name) == Some(&hash);
        let why = why.or((!is_same).then(|| "its inputs or its size are others".into()));
        if why.is_none() && index.records.get(&name) == kept {
            return Ok(None);
        }

        let known = index.hashes.insert(name.clone(), hash).map(|_| &record);
        let earlier = index.records.remove(&name).or(known.cloned()).unwrap_or_default().files;
        let contents: Vec<_> = (0..record.files.len()).map(|file| result.encode(file)).collect();
        for (file, bytes) in
            record.files.iter().zip(&contents).filter(|(it, _)| !earlier.contains(it))
        {
            if store.read(file)?.is_some_and(|theirs| theirs != *bytes) {
                let cause = "no golden has this file, so it is not replaced. Move it away";
                return Err(Error::in_file(&folder.join(file), cause));
            }
        }
        for (file, bytes) in record.files.iter().zip(&contents) {
            write_whole(&folder.join(file), bytes)?;
        }
        index.records.extend(kept.map(|record| (name, record.clone())));
        index.write(&folder)?;
        for stale in earlier.iter().filter(|file| !record.files.contains(file)) {
            fs::remove_file(folder.join(stale)).ok();
        }
        Ok(why)
    }

    /// The name of the case's golden, if it has one, and what that says.
    fn find(&self, store: &Store, index: &Index) -> Result<Option<(String, Finding)>, Error> {
        let finding = |moved: Option<Moved>| moved.map_or(Finding::Holds, Finding::Differs);
        if let Some((name, record)) = self.recorded(index) {
            let moved = self.difference(store, (name, index.hashes.get(name)), record)?;
            let is_guessed = self.reading.file.entry.is_some() && record.entry != self.now.entry;
            let is_anothers = moved.is_some()
                && is_guessed
                && self.holds_for_a_sibling(index.hashes.get(name), record);
            return Ok((!is_anothers).then(|| (name.clone(), finding(moved))));
        }
        let is_unrecorded =
            |name: &String| index.hashes.contains_key(name) && !index.records.contains_key(name);
        let Some(name) = self.names().into_iter().find(is_unrecorded) else { return Ok(None) };
        let hash = index.hashes.get(&name);
        let at = |resized| {
            self.difference(store, (&name, hash), &Record { resized, ..Record::default() })
        };
        let found = match at(None)? {
            Some(Moved::Size(_)) if self.now.resized.is_some() => match at(self.now.resized)? {
                Some(moved @ Moved::Size(_)) => Finding::OfUnknownSize(moved),
                moved => finding(moved),
            },
            moved => finding(moved),
        };
        // The golden of a file's only entry point does not say which that was, once there are more.
        let file = self.reading.file;
        let is_shared =
            file.entry.as_ref().is_some_and(|entry| !name.contains(&format!("-{entry}")));
        let holds_for_another = || {
            let at =
                |resized| self.holds_for_a_sibling(hash, &Record { resized, ..Record::default() });
            at(None) || at(self.now.resized)
        };
        let found = match found {
            Finding::Differs(Moved::Store(_)) if is_shared => return Ok(None),
            Finding::Differs(_) | Finding::OfUnknownSize(_) if is_shared && holds_for_another() => {
                return Ok(None);
            }
            Finding::Differs(moved @ Moved::Size(_)) if is_shared => Finding::OfUnknownSize(moved),
            Finding::Differs(moved @ (Moved::Values(_) | Moved::Size(_)))
                if self.has_made_up_inputs =>
            {
                Finding::Differs(Moved::Values(format!(
                    "the made-up inputs have changed since the golden was stored without them, so it must be \
                     blessed again: {moved}"
                )))
            }
            found => found,
        };
        Ok(Some((name, found)))
    }

    fn holds_for_a_sibling(&self, hash: Option<&String>, record: &Record) -> bool {
        self.siblings().any(|case| {
            let result = case
                .snapshot((record.resized, record.launch.as_ref()), None, &|name| Err(name.into()));
            result.is_ok_and(|it| Some(&it.sha256()) == hash)
        })
    }

    /// How the result differs from the golden that was made as `record` says.
    fn difference(
        &self,
        store: &Store,
        (name, hash): (&str, Option<&String>),
        record: &Record,
    ) -> Result<Option<Moved>, Error> {
        let result = match (self.replay)(record) {
            Ok(result) => result,
            Err(cause) => {
                return Ok(Some(Moved::Values(format!(
                    "it cannot be run on its golden's inputs ({cause})"
                ))));
            }
        };
        let files =
            if record.files.is_empty() { file_names(name, &result) } else { record.files.clone() };
        if files.len() != result.endings().len() {
            return Ok(Some(Moved::Size("it has other outputs than its golden".into())));
        }
        for (index, file) in files.iter().enumerate() {
            let damaged = |cause| Some(Moved::Store(format!("the golden is damaged ({cause})")));
            let difference = match store.read(file)? {
                None => Some(Moved::Store("the golden is missing".to_owned())),
                Some(bytes) => result.difference(index, file, bytes).unwrap_or_else(damaged),
            };
            if difference.is_some() {
                return Ok(difference);
            }
        }
        let moved =
            || Moved::Values("the reference has moved: its hash is not the golden one".into());
        Ok((hash != Some(&result.sha256())).then(moved))
    }

    /// Some file systems take names that differ only in their letters' case for the same.
    fn free_name(&self, index: &Index) -> String {
        let numbered = (2..).map(|number| format!("{}-{number}", self.now.file));
        let is_free =
            |name: &String| index.hashes.keys().all(|taken| !taken.eq_ignore_ascii_case(name));
        self.names().into_iter().chain(numbered).find(is_free).unwrap_or_default()
    }

    fn advice(&self, difference: impl std::fmt::Display) -> String {
        let Reading { file, settings, .. } = self.reading;
        let command = match file.is_built_in {
            true => "cargo xtask lantern bless".to_owned(),
            false => settings.command("bless", file, &[]),
        };
        format!("{difference}. If the new reference is right, run `{command}`")
    }
}

fn file_names(name: &str, result: &impl Golden) -> Vec<String> {
    result.endings().iter().map(|ending| format!("{name}.{ending}")).collect()
}
