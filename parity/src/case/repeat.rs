//! The case that repeats a hazard, which lies in the report's folder.

use std::path::{Path, absolute};

use lantern_report::{PicturePath, store_case};
use lantern_shader::{Input, Launch, Table};

use super::{MAX_CASE_BYTES, Reading};
use crate::Error;

const HEADING: &str = "# Every input is given, so the hazard fails. To keep this as a test, copy it and mend its paths.";

impl Reading<'_> {
    /// Stores this case with the inputs of `launch`. None if its shader comes from a `command`, which must run
    /// where the case lies.
    pub(crate) fn store_repeat(
        &self,
        launch: &Launch,
        out: &Path,
    ) -> Result<Option<PicturePath>, Error> {
        let mut root = toml::Table::new();
        if !self.file.is_bare_shader() {
            let bytes = self.file.read(&self.file.path, MAX_CASE_BYTES)?;
            root = String::from_utf8_lossy(&bytes).parse().unwrap_or_default();
        }
        let mut shader: Table =
            root.remove("shader").and_then(|it| it.try_into().ok()).unwrap_or_default();
        if shader.contains_key("command") || self.file.is_built_in {
            return Ok(None);
        }
        if self.file.is_bare_shader() {
            let name = self.file.path.file_name().unwrap_or_default().to_string_lossy();
            shader.insert("files".into(), Input::List(vec![(*name).into()]));
        }
        let folder = absolute(PicturePath::folder_in(out)).unwrap_or_default();
        let moved = |name: &str| {
            let path =
                absolute(self.file.beside(name.replace('\\', "/").as_ref())).unwrap_or_default();
            pathdiff::diff_paths(&path, &folder).unwrap_or(path).to_string_lossy().into_owned()
        };
        for (_, paths) in
            shader.iter_mut().filter(|(key, _)| ["files", "include"].contains(&key.as_str()))
        {
            *paths = paths.with_texts(&moved);
        }
        root.retain(|key, _| key == "tolerance");
        if let Some(toml::Value::Table(tolerance)) = root.get_mut("tolerance") {
            tolerance.retain(|key, _| key == "profile");
        }
        let text = format!("{HEADING}\n{}\n{root}", launch.moved_case_text(&shader, &moved));
        store_case(out, &self.file.name, &format!("{}\n", text.trim_end())).map(Some)
    }
}
