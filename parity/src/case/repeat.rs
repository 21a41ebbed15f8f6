//! The case that repeats a hazard, which lies in the report's folder.

use std::path::{Path, absolute};

use lantern_report::{PicturePath, store_case};
use lantern_shader::{Input, Launch, Table, document};

use super::{MAX_CASE_BYTES, Reading};
use crate::Error;

const HEADING: &str = "# Every input is given, so the hazard fails. To keep this as a test, copy it and mend its paths.";

/// The keys, in `[shader]` or in a step, whose texts may name files.
const PATHS: [&str; 7] = ["files", "include", "entry", "vertex", "mesh", "indices", "inputs"];

/// For each step of a case, or for its one entry: a launch, and the calm one.
pub(crate) type Spelling<'a> = &'a [[&'a Launch; 2]];

impl Reading<'_> {
    /// The case as it is written. It has been read once.
    fn as_written(&self) -> Result<Table, Error> {
        if self.file.is_bare_shader() {
            return Ok(Table::new());
        }
        let bytes = self.file.read(&self.file.path, MAX_CASE_BYTES)?;
        Ok(toml::from_str(&String::from_utf8_lossy(&bytes)).unwrap_or_default())
    }

    /// The case of a draw or of steps, with all that was left open written down.
    pub(crate) fn spelled_out(&self, launches: Spelling) -> Result<Table, Error> {
        let mut root = self.as_written()?;
        let spell = |table: &mut Table, [launch, calm]: [&Launch; 2]| {
            if let Input::Table(inputs) =
                table.entry("inputs".into()).or_insert_with(|| Input::Table(Table::new()))
            {
                launch.spell_out(calm, inputs);
            }
            let numbers = |all: &[u32]| Input::List(all.iter().map(|&it| it.into()).collect());
            let dispatch = launch.dispatch().filter(|_| !table.contains_key("indirect"));
            table.extend(dispatch.map(|it| ("dispatch".into(), numbers(&it))));
            table.extend(
                launch.dispatch().is_none().then(|| ("size".into(), numbers(&launch.size()))),
            );
        };
        match root.get_mut("step") {
            Some(Input::List(steps)) => {
                tables(steps).zip(launches).for_each(|(step, &own)| spell(step, own));
            }
            _ => launches.iter().for_each(|&own| spell(&mut root, own)),
        }
        Ok(root)
    }

    /// Stores this case with the inputs of `launches`. None if a shader comes from a `command`, which must run
    /// where the case lies.
    pub(crate) fn store_repeat(
        &self,
        launches: Spelling,
        out: &Path,
    ) -> Result<Option<PicturePath>, Error> {
        let (mut root, [launch, _]) = (self.spelled_out(launches)?, launches[0]);
        let has_command = |it: &Input| matches!(it, Input::Table(it) if it.contains_key("command"));
        let has_any = |it: &Input| {
            has_command(it) || matches!(it, Input::List(all) if all.iter().any(has_command))
        };
        if self.file.is_built_in
            || ["shader", "step"].iter().filter_map(|&it| root.get(it)).any(has_any)
        {
            return Ok(None);
        }
        let mut shader = if let Some(Input::Table(shader)) = root.remove("shader") {
            shader
        } else {
            Table::new()
        };
        if self.file.is_bare_shader() {
            let name = self.file.path.file_name().unwrap_or_default().to_string_lossy();
            shader.insert("files".into(), Input::List(vec![(*name).into()]));
        }
        let folder = absolute(PicturePath::folder_in(out)).unwrap_or_default();
        let moved = |name: &str| {
            let path =
                absolute(self.file.beside(name.replace('\\', "/").as_ref())).unwrap_or_default();
            match name.contains('.') && path.is_file() || path.is_dir() {
                true => pathdiff::diff_paths(&path, &folder)
                    .unwrap_or(path)
                    .to_string_lossy()
                    .into_owned(),
                false => name.to_owned(),
            }
        };
        let move_paths = |table: &mut Table| {
            let paths = table.iter_mut().filter(|it| PATHS.contains(&it.0.as_str()));
            // Only `include` names folders.
            paths.for_each(|(key, it)| {
                *it = it.with_texts(&|name| {
                    if key == "include" || name.contains('.') { moved(name) } else { name.into() }
                });
            });
        };
        move_paths(&mut shader);
        let is_pipeline = root.contains_key("step") || shader.contains_key("vertex");
        root.retain(|key, _| {
            key == "tolerance"
                || is_pipeline && ["pass", "size", "inputs", "step"].contains(&key.as_str())
        });
        if let Some(Input::Table(tolerance)) = root.get_mut("tolerance") {
            tolerance.retain(|key, _| key == "profile");
        }
        let text = if is_pipeline {
            move_paths(&mut root);
            if let Some(Input::List(steps)) = root.get_mut("step") {
                tables(steps).for_each(move_paths);
            }
            root.insert("shader".into(), Input::Table(shader));
            format!("{HEADING}\n{}", document(&root))
        } else {
            format!("{HEADING}\n{}{}", launch.moved_case_text(&shader, &moved), document(&root))
        };
        store_case(out, &self.file.name, &format!("{}\n", text.trim_end())).map(Some)
    }
}

fn tables(list: &mut [Input]) -> impl Iterator<Item = &mut Table> {
    list.iter_mut().filter_map(|it| if let Input::Table(table) = it { Some(table) } else { None })
}
