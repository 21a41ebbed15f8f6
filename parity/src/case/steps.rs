//! A case with `[[step]]`s.

use std::sync::Arc;

use lantern_shader::{Chain, DataFile, Draw, Input, Policy, Repeat, Step, Trouble, unknown_name};
use lantern_source::Request;
use lantern_verdict::Halt;
use toml::de::DeTable;

use super::draw::{self, Layers};
use super::shader::{KEYS, SHADER_KEYS, against_keys};
use super::toml_value::{Remark, Result, Table, Value};
use super::{Loaded, MAX_CASE_BYTES, Reader, Reading, rules, sources};
use crate::{CaseFile, Error};

const STEP_KEYS: &[&str] = &["name", "size", "inputs", "repeat", "onto", "indirect"];

/// All that the steps of a case have in common.
pub(crate) struct Plan {
    pub(crate) chain: Chain,
    /// For each step.
    pub(crate) policies: Vec<Policy>,
    /// What messages call the reference, and its steps.
    pub(crate) against: Option<(String, Vec<Step>)>,
    /// By output, or by `STEP.OUTPUT`.
    pub(crate) expected: Vec<(String, DataFile)>,
    pub(crate) warnings: Vec<String>,
}

/// The names of a case's steps, as far as it can be read. One with no `name` goes by its entry, or by its number.
pub(crate) fn step_names(file: &CaseFile) -> Vec<String> {
    let bytes = file.read(&file.path, MAX_CASE_BYTES).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let document = text.contains("step").then(|| DeTable::parse(&text).ok()).flatten();
    let steps = document
        .iter()
        .filter_map(|root| root.get_ref().get("step")?.get_ref().as_array())
        .flatten();
    let mut names = Vec::<String>::new();
    for step in steps {
        let text = |key: &str| {
            step.get_ref()
                .get(key)?
                .get_ref()
                .as_str()
                .filter(|it| is_a_name(it))
                .map(str::to_owned)
        };
        let usual = text("name")
            .or_else(|| text("entry"))
            .or_else(|| text("vertex"))
            .unwrap_or(format!("step{}", names.len() + 1));
        let numbered = (2..).map(|number| format!("{usual}-{number}"));
        names.extend(std::iter::once(usual.clone()).chain(numbered).find(|it| !names.contains(it)));
    }
    names
}

/// It is a part of the names of files.
fn is_a_name(text: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.chars().all(|it| it.is_alphanumeric() || "-_".contains(it))
}

fn tables(root: Table<'_>) -> Result<(Table<'_>, Vec<Table<'_>>)> {
    let keys = sources::keys(&[SHADER_KEYS, draw::KEYS].concat());
    Ok((root.table("shader", &keys)?, root.tables("step", &[&keys, STEP_KEYS].concat())?))
}

impl Reading<'_> {
    pub(crate) fn plan(&self) -> Result<Loaded<Plan>, Error> {
        self.read(KEYS, |reader, root| reader.plan(root))
    }

    /// Points at the key that is at fault: the step's own, or else the shared one.
    pub(crate) fn halt(&self, steps: &[Step], trouble: Trouble) -> Halt {
        match trouble {
            Trouble::Halt(halt) => halt,
            Trouble::Case(step, error) => {
                let blamed =
                    self.read(KEYS, |_, root| Err::<(), _>(blame(root, steps, step, error)?));
                blamed.err().expect("it has been given nothing but an error").into()
            }
        }
    }
}

fn blame(root: Table, steps: &[Step], step: usize, error: lantern_shader::Error) -> Result<Remark> {
    let own = tables(root)?.1.get(step).copied();
    let within = error.key.strip_prefix(&["shader".to_owned()]).unwrap_or(&error.key);
    let is_own = !error.key.get(1).is_some_and(|name| {
        error.key[0] == "inputs" && steps[step].description.shared.contains(name)
    });
    let span = own.filter(|_| is_own).and_then(|it| it.span_of(within)).or_else(|| {
        let is_shared = |first: &String| {
            first != "shader" || tables(root).is_ok_and(|it| it.0.span_of(within).is_some())
        };
        root.span_of(&error.key).filter(|_| error.key.first().is_some_and(is_shared))
    });
    Ok(match (span, own) {
        (Some(span), _) => Remark::new(Some(span), error.message),
        (None, Some(own)) if !error.span.is_defined() => own.remark(error.message),
        _ => error.in_shader(&steps[step].shader).into(),
    })
}

/// `size` takes the place of the case's `own`, or else of its largest step's.
fn keep_proportions(steps: &mut [Step], own: Option<[u32; 2]>, size: Option<[u32; 2]>) {
    let sizes = steps.iter().filter_map(|it| it.description.size);
    let Some(whole) = own.or(sizes.max_by_key(|[width, height]| width * height)) else { return };
    for step in steps {
        let sides = step.description.size.unwrap_or(whole);
        step.proportions = [0, 1].map(|axis| f64::from(sides[axis]) / f64::from(whole[axis]));
        step.resize(size);
    }
}

impl Reader<'_> {
    fn plan(&self, root: Table) -> Result<Plan> {
        super::shader::require_pass(root)?;
        let ((shared, tables), names) = (tables(root)?, step_names(self.file));
        if tables.is_empty() {
            return Err(root.require("step")?.remark("there is no step"));
        }
        let (common, against) =
            (self.request(shared, Request::default())?, root.table("against", &against_keys())?);
        let (mut steps, mut references, mut policies, mut reference) =
            (Vec::new(), Vec::new(), Vec::new(), None);
        for (index, &own) in tables.iter().enumerate() {
            let (keys, request) =
                (Layers { own, shared: Some(shared) }, self.request(own, common.clone())?);
            if request.files.is_empty()
                && request.prelude.is_empty()
                && keys.get("vertex").or(keys.get("entry")).is_none()
            {
                return Err(
                    own.remark("a step needs `files` or `command`, of its own or under [shader]")
                );
            }
            let step = steps.push_mut(self.step((root, keys), request.clone(), (&names, index))?);
            if let Some(theirs) = self.reference_request(root, against, request)? {
                reference = theirs.files.first().map(|it| it.name().to_owned()).or(reference);
                let (shader, entry, vertex) = self.stages(keys, keys.get("vertex"), theirs)?;
                let draw = step.description.draw.as_deref().cloned().zip(vertex);
                let draw = draw.map(|(own, Draw { vertex, entry, .. })| {
                    Arc::new(Draw { vertex, entry, ..own })
                });
                let shared = step.description.inputs.keys().cloned().collect();
                let description =
                    lantern_shader::Description { entry, draw, shared, ..step.description.clone() };
                references.push(Step { shader, description, ..step.clone() });
            }
            let mut policy = self.policy(root, rules::SHADER_TOLERANCE)?;
            policy.work_limit =
                policy.work_limit.or(keys.optional("work_limit", |it| it.whole(1..=u32::MAX))?);
            policy.allowances.iter_mut().for_each(|it| it.is_shared = true);
            policies.push(policy);
        }
        let whole = root.optional("size", super::shader::size)?;
        [&mut steps, &mut references]
            .into_iter()
            .for_each(|it| keep_proportions(it, whole, self.reading.settings.size));
        if let Some(key) = ["entry", "call", "vertex"].into_iter().find_map(|key| against.get(key))
        {
            return Err(
                key.remark("the reference of a case with steps has entries of the same names")
            );
        }
        let all = steps.iter().chain(&references);
        let sources: Vec<_> = all
            .flat_map(|it| {
                [&it.shader].into_iter().chain(it.description.draw.iter().map(|it| &*it.vertex))
            })
            .collect();
        let warnings = [shared]
            .iter()
            .chain(&tables)
            .map(|&it| self.unread_defines(it, &sources))
            .collect::<Result<Vec<_>>>()?
            .concat();
        let options =
            policies.iter().map(Policy::options).max_by_key(|it| it.step_limit).unwrap_or_default();
        let chain = Chain::new(steps.clone(), Vec::new(), options)
            .or_else(|(step, error)| Err(blame(root, &steps, step, error)?))?;
        let expected = self.expected(root)?.map(|it| it.0).unwrap_or_default();
        Ok(Plan {
            chain,
            policies,
            against: reference.map(|name| (name, references)),
            expected,
            warnings,
        })
    }

    /// What `[against]` or `--against` makes of a step's own request, if there is either.
    fn reference_request(
        &self,
        root: Table,
        against: Table,
        own: Request,
    ) -> Result<Option<Request>> {
        match (&self.reading.settings.against, root.get("against")) {
            (Some(path), _) => Ok(Some(Request { files: vec![self.file_on_disk(path)?], ..own })),
            (None, Some(given)) if given.entries()?.next().is_none() => {
                Err(given.remark(super::shader::EMPTY_AGAINST))
            }
            (None, given) => given.map(|_| self.request(against, own)).transpose(),
        }
    }

    fn step(
        &self,
        (root, keys): (Table, Layers),
        request: Request,
        (names, index): (&[String], usize),
    ) -> Result<Step> {
        if let Some(name) = keys.own.get("name")
            && name.text()? != names[index]
        {
            return Err(name.remark("each step needs a name of its own, made of at most 64 letters, digits, `-` and `_`"));
        }
        let step_named = |value: Value, known: &[String]| {
            let (name, all) = (value.text()?, Vec::from_iter(known.iter().map(String::as_str)));
            all.iter()
                .position(|&it| it == name)
                .ok_or_else(|| value.remark(unknown_name("step", name, &all)))
        };
        let repeat = |value: Value| match value.whole(1..=u32::MAX) {
            Ok(times) => Ok(Repeat { first: index, times }),
            Err(_) if value.entries().is_ok() => {
                let table = value.table(&["times", "from"])?;
                let first = table.optional("from", |it| step_named(it, names))?.unwrap_or(index);
                if first > index {
                    return Err(value.remark(format!(
                        "`{}` comes after this step. `repeat` stands in the last step of its loop",
                        names[first]
                    )));
                }
                Ok(Repeat { first, times: table.require("times")?.whole(1..=u32::MAX)? })
            }
            Err(remark) => Err(remark),
        };
        let (shader, entry, draw) = self.stages(keys, keys.get("vertex"), request)?;
        let mut description = self.description(root, keys, (entry, draw))?;
        let own: lantern_shader::Table =
            keys.own.optional("inputs", Value::deserialize)?.unwrap_or_default();
        description.headers.extend(self.reading.headers(own.values()));
        description.shared =
            description.inputs.keys().filter(|name| !own.contains_key(*name)).cloned().collect();
        for (name, input) in own {
            let input = description
                .inputs
                .get(&name)
                .map_or_else(|| input.clone(), |shared| input.over(shared));
            description.inputs.insert(name, input);
        }
        if let Some(both) = keys.own.get("indirect").and(keys.own.get("dispatch")) {
            return Err(both.remark("a step has `dispatch` or `indirect`, not both"));
        }
        Ok(Step {
            name: names[index].clone(),
            shader,
            description,
            onto: keys
                .own
                .optional("onto", |it| step_named(it, names))?
                .map(|it| names[it].clone()),
            indirect: keys.own.optional("indirect", |it| {
                it.table(&["from", "offset"]).and_then(|_| it.deserialize::<Input>())
            })?,
            repeat: keys.own.optional("repeat", repeat)?,
            proportions: [1.0; 2],
        })
    }
}
