//! A launch as the case that gives exactly it, and its inputs in words.

use std::fmt::Write;

use itertools::Itertools;
use lantern_sampling::Format;

use crate::{Input, Launch, Stage, Table};

/// The keys of a table that come first, in the order in which they are best read.
const FIRST_KEYS: [&str; 6] = ["file", "pattern", "length", "size", "range", "filter"];

impl Launch {
    /// The TOML of a case that spells out every input. `file` is the shader's name in it.
    pub fn case_text(&self, file: &str) -> String {
        self.moved_case_text(
            &Table::from([("files".into(), Input::List(vec![file.into()]))]),
            &str::to_owned,
        )
    }

    /// The same with these keys under `[shader]`. `moved` gives the new name of a file that an input names.
    pub fn moved_case_text(&self, shader: &Table, moved: &dyn Fn(&str) -> String) -> String {
        let setup = &self.setup;
        let mut text = "pass = \"shader\"\n".to_owned();
        let mut line = |key: &str, value: Input| _ = writeln!(text, "{key} = {}", inline(&value));
        if self.stage() != Stage::Compute || setup.choices.extent.has_pictures {
            line("size", Input::numbers(self.size()));
        }
        line("\n[shader]\nentry", self.name().into());
        let is_its_own = |key: &str| ["entry", "format", "dispatch"].contains(&key);
        let of_draw = self.vertex.iter().flat_map(|it| &it.draw.made_up).flatten();
        let of_draw = of_draw.map(|(key, it)| {
            (key, it.with_texts(&|name| if name.contains('.') { moved(name) } else { name.into() }))
        });
        shader
            .iter()
            .map(|(key, it)| (key, it.clone()))
            .chain(of_draw)
            .filter(|it| !is_its_own(it.0))
            .for_each(|(key, value)| line(key, value));
        let first_target = setup.interface.targets.iter().flatten().next().copied();
        if let Some(format) = setup.description.format.or(first_target) {
            line("format", Format::name(format).into());
        }
        if let Some(workgroups) = self.dispatch() {
            line("dispatch", Input::numbers(workgroups));
        }
        let inputs = self.inputs_of_all_stages();
        if !inputs.is_empty() {
            text += "\n[inputs]\n";
        }
        for input in inputs {
            let key: Vec<_> = input.key.iter().map(|part| key(part)).collect();
            let type_name = input.type_name.replace(char::is_control, " ");
            let is_file = |name: &str| setup.description.headers.contains_key(name);
            let value =
                input.value.with_texts(&|it| if is_file(it) { moved(it) } else { it.to_owned() });
            let _ = writeln!(text, "{} = {} # {type_name}", key.join("."), inline(&value));
        }
        text
    }
}

/// A whole case as TOML. Its tables and its lists of tables get headings.
pub fn document(root: &Table) -> String {
    let line = |(name, value): (&String, &Input)| format!("{} = {}\n", key(name), inline(value));
    let section = |heading: String, table: &Table| {
        let (inputs, others): (Vec<_>, Vec<_>) = table.iter().partition(|it| it.0 == "inputs");
        let inputs = inputs
            .into_iter()
            .filter_map(|it| if let Input::Table(all) = it.1 { Some(all) } else { None })
            .flatten();
        let others = others.into_iter().sorted_by_key(|it| it.0 != "name").map(line);
        format!(
            "\n{heading}\n{}",
            others.chain(inputs.map(|it| format!("inputs.{}", line(it)))).join("")
        )
    };
    let (mut head, mut sections) = (String::new(), String::new());
    for entry @ (name, value) in root.iter().sorted_by_key(|it| it.0 != "shader") {
        match value {
            Input::Table(table) => sections += &section(format!("[{name}]"), table),
            Input::List(items) if matches!(items.first(), Some(Input::Table(_))) => {
                let tables = items
                    .iter()
                    .filter_map(|it| if let Input::Table(table) = it { Some(table) } else { None });
                sections.extend(tables.map(|table| section(format!("[[{name}]]"), table)));
            }
            _ => head += &line(entry),
        }
    }
    head + &sections
}

/// An input as TOML, on one line.
pub(crate) fn inline(input: &Input) -> String {
    match input {
        Input::Bool(value) => value.to_string(),
        Input::Number(number) if number.is_nan() => "nan".into(),
        Input::Number(number) if *number == 0.0 || (1e-4..1e15).contains(&number.abs()) => {
            number.to_string()
        }
        Input::Number(number) => format!("{number:e}"),
        Input::Text(text) => toml::Value::from(text.as_str()).to_string(),
        Input::List(items) => format!("[{}]", items.iter().map(inline).join(", ")),
        Input::Table(table) if table.is_empty() => "{}".into(),
        Input::Table(table) => {
            let rank =
                |name: &str| FIRST_KEYS.iter().position(|&it| it == name).unwrap_or(usize::MAX);
            let entries = table.iter().sorted_by_key(|(name, _)| rank(name));
            let mut entries = entries.map(|(name, it)| format!("{} = {}", key(name), inline(it)));
            format!("{{ {} }}", entries.join(", "))
        }
    }
}

/// Stores an input as that text.
pub(crate) mod as_toml {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::Input;

    pub(crate) fn serialize<S: Serializer>(input: &Input, into: S) -> Result<S::Ok, S::Error> {
        into.serialize_str(&super::inline(input))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Input, D::Error> {
        let value = String::deserialize(from)?.parse::<toml::Value>();
        value.and_then(toml::Value::try_into).map_err(D::Error::custom)
    }
}

fn key(name: &str) -> String {
    let is_bare = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_bare && !name.is_empty() { name.into() } else { inline(&name.into()) }
}

/// The same input, with the range of an array's numbers beside its length and not under `each`.
pub(crate) fn shortened(input: &Input) -> Input {
    let Input::Table(mut table) = input.clone() else { return input.clone() };
    if let Some(Input::Table(each)) = input.get("each")
        && each.contains_key("range")
        && !["length", "each", "file"].iter().any(|&key| each.contains_key(key))
    {
        table.remove("each");
        table.extend(each.clone());
    }
    Input::Table(table)
}

/// What a shortened input is, for a reader who does not know its keys.
pub(crate) fn words(input: &Input) -> String {
    let length = input.get("length").map(|length| inline(length) + " ").unwrap_or_default();
    match (input.file(), input.get("pattern"), input.get("range"), input.get("each")) {
        (Some(file), ..) => file.to_owned(),
        (_, Some(Input::Text(pattern)), ..) => match input.get("size") {
            Some(Input::List(sides)) => {
                format!("{} texels of {pattern}", sides.iter().map(inline).join("×"))
            }
            _ => pattern.clone(),
        },
        (_, _, Some(Input::List(ends)), _) if ends.len() == 2 => {
            let kind = match (input.get("step"), input.get("unit")) {
                (Some(step), _) => format!("values in steps of {}", inline(step)),
                (_, Some(Input::Bool(true))) => return format!("{length}unit vectors"),
                _ => "values".into(),
            };
            let outliers =
                input.get("outliers").map(|it| format!(", a few {} times that", inline(it)));
            let [low, high] = [&ends[0], &ends[1]].map(inline);
            format!("{length}{kind} from {low} to {high}{}", outliers.unwrap_or_default())
        }
        (.., Some(each)) => format!("{length}elements, each {}", inline(each)),
        _ => inline(input),
    }
}
