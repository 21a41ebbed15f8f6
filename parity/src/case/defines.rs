//! The defines of a case that no source reads. Each is likely a slip, and leaves a branch untested.

use std::collections::BTreeSet;

use lantern_shader::nearest;
use lantern_source::{Shader, tokens};

use super::Reader;
use super::toml_value::{Result, Table, Value};

impl Reader<'_> {
    /// A warning for each of the `defines` in `table` that none of `shaders` names.
    pub(super) fn unread_defines(&self, table: Table, shaders: &[&Shader]) -> Result<Vec<String>> {
        let Some(defines) = table.get("defines") else { return Ok(Vec::new()) };
        let texts = shaders.iter().flat_map(|shader| shader.files()).map(|file| file.text());
        let mut words: BTreeSet<_> =
            texts.flat_map(tokens).map(|it| it.text().to_owned()).collect();
        let known: Vec<_> = words.iter().filter(|it| it.len() > 1).cloned().collect();
        // One define may be read by way of another's value.
        let values = defines.entries()?.filter_map(|(_, value)| value.text().ok());
        words.extend(values.flat_map(tokens).map(|it| it.text().to_owned()));
        let unread = defines.entries()?.filter(|(name, _)| !words.contains(*name));
        let warning = |(name, value): (&str, Value)| {
            // A source has thousands of words, so only one of nearly that length is taken for it.
            let near =
                known.iter().map(String::as_str).filter(|it| it.len().abs_diff(name.len()) <= 2);
            let near: Vec<_> = near
                .filter(|it| is_capitals(it) == is_capitals(name) || it.eq_ignore_ascii_case(name))
                .collect();
            let guess = nearest(name, &near).map(|it| format!(": did you mean `{it}`?"));
            let words = format!("nothing reads the define `{name}`{}", guess.unwrap_or_default());
            self.text.warning(&value.remark(words))
        };
        Ok(unread.map(warning).collect())
    }
}

fn is_capitals(word: &str) -> bool {
    !word.contains(char::is_lowercase)
}
