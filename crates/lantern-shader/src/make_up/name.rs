//! An input's name, as words.

/// The words of a name, in lower case, and those of the names that enclose it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    pub(crate) words: Vec<String>,
    outer: Vec<String>,
}

impl Name {
    /// The name of a member of this one. `iResolution`, `u_resolution` and `RESOLUTION0` are alike.
    pub(crate) fn member(&self, name: &str) -> Self {
        let (mut spaced, mut before) = (String::new(), ' ');
        for letter in name.chars() {
            if !letter.is_alphabetic() || (letter.is_uppercase() && before.is_lowercase()) {
                spaced.push(' ');
            }
            spaced.extend(letter.to_lowercase().filter(|it| it.is_alphabetic()));
            before = letter;
        }
        // `qmin` and `tmax` are two words.
        let parts = spaced.split_whitespace().flat_map(|word| match word.split_at_checked(1) {
            Some((letter, limit @ ("min" | "max"))) => vec![letter, limit],
            _ => vec![word],
        });
        let mut words: Vec<_> = parts.map(str::to_owned).collect();
        let is_prefix = |word: &str| ["a", "f", "g", "i", "u", "v"].contains(&word);
        if words.len() > 1 && is_prefix(&words[0]) && words[1] != "dot" {
            words.remove(0);
        }
        Self { words, outer: [&self.outer[..], &self.words].concat() }
    }

    /// Whether it has one of the words in a list, or its plural. `delta+time` asks for both words.
    pub(crate) fn has(&self, list: &str) -> bool {
        let has = |word| self.words.iter().any(|own| is_word(own, word));
        list.split(' ').any(|words| words.split('+').all(has))
    }

    /// Whether it is just one of the words in a list.
    pub(crate) fn is(&self, list: &str) -> bool {
        self.words.len() == 1 && self.has(list)
    }

    /// Whether it, or a name that encloses it, has one of the words in a list.
    pub(crate) fn is_within(&self, list: &str) -> bool {
        let has = |word| self.outer.iter().any(|own| is_word(own, word));
        self.has(list) || list.split(' ').any(has)
    }

    /// The enclosing name, if this one says nothing: `normals.data` holds normals.
    pub(crate) fn telling(&self) -> Self {
        match self.words.is_empty() || self.is("data value item element") {
            true => Self { words: self.outer.clone(), outer: Vec::new() },
            false => self.clone(),
        }
    }

    /// A seed that no other input's coming or going changes: FNV-1a, cut to three digits.
    pub(crate) fn seed(text: &str) -> u32 {
        let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        text.bytes().fold(0x811c_9dc5, step) % 1000
    }
}

fn is_word(own: &str, word: &str) -> bool {
    own == word || (word.len() > 2 && own.strip_suffix('s') == Some(word))
}
