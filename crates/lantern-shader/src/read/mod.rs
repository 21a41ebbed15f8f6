//! Turns spelled-out inputs into the bytes, texels and arguments of a run.

mod arguments;
mod data;
mod patterns;
mod range;
mod sampler;
mod sizes;
mod texture;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use lantern_interp::{Inputs, Resource};
use lantern_sampling::Texture;

pub(crate) use arguments::{SUBGROUP_SIZE, work};
pub(crate) use data::{given_length, listed_values, one, rows, whole_numbers};
pub(crate) use range::{ends, normalize};
pub(crate) use sampler::SAMPLER_KEYS;
pub(crate) use sizes::check_sizes;
pub(crate) use texture::{format_for, given_size, texel_kind};

use crate::error::{Key, choose};
use crate::make_up::Choices;
use crate::reflect::{Interface, Kind, Port};
use crate::{Error, File, Input, Open};

/// The files of a case, each opened once.
pub(crate) struct Files<'a> {
    open: Open<'a>,
    opened: RefCell<Opened>,
}

/// Files by their names.
pub(crate) type Opened = HashMap<String, Arc<File>>;

impl<'a> Files<'a> {
    pub(crate) fn new(open: Open<'a>) -> Self {
        Self { open, opened: RefCell::default() }
    }

    /// With no others than these.
    pub(crate) fn only(opened: Opened) -> Self {
        Self { open: &|name| Err(format!("{name} is not open")), opened: opened.into() }
    }

    /// Those that some inputs name, which have been read.
    pub(crate) fn named_in<'i>(&self, inputs: impl Iterator<Item = &'i Input>) -> Opened {
        let (opened, texts) = (self.opened.borrow(), inputs.flat_map(Input::texts));
        texts.filter_map(|name| Some((name.to_owned(), opened.get(name)?.clone()))).collect()
    }

    fn get(&self, name: &str) -> Result<Arc<File>, String> {
        if let Some(file) = self.opened.borrow().get(name) {
            return Ok(file.clone());
        }
        let file = Arc::new((self.open)(name)?);
        self.opened.borrow_mut().insert(name.to_owned(), file.clone());
        Ok(file)
    }
}

/// The inputs of a run. Those that are the same in `known` are taken from there.
pub(crate) fn inputs(
    interface: &Interface,
    choices: &Choices,
    files: &Files,
    known: Option<(&Choices, &Inputs)>,
) -> Result<Inputs, Error> {
    let (mut resources, mut total) = (interface.tables.clone(), 0);
    for (index, (port, input)) in interface.ports.iter().zip(&choices.inputs).enumerate() {
        let Some(global) = port.global() else { continue };
        let resource = match known.filter(|(known, _)| known.inputs[index] == *input) {
            Some((_, known)) => known.resources[&global].clone(),
            None => resource(port, input, files).map_err(|error| error.at_span(port.span))?,
        };
        total += bytes(&resource, &mut HashSet::new());
        sizes::check_total(total)?;
        resources.insert(global, resource);
    }
    Ok(Inputs { resources, work: arguments::work(interface, choices, files)? })
}

/// The elements of an array may be one texture, which is `counted` once.
pub(crate) fn bytes(resource: &Resource, counted: &mut HashSet<*const Texture>) -> usize {
    match resource {
        Resource::Buffer(bytes) => bytes.len(),
        Resource::Texture(texture) if counted.insert(Arc::as_ptr(texture)) => {
            texture.levels.iter().map(Vec::len).sum()
        }
        Resource::Array(elements) => elements.iter().map(|it| bytes(it, counted)).sum(),
        Resource::Texture(_) | Resource::Sampler(_) => 0,
    }
}

/// The input of each element of an array of textures, if it lists them.
pub(crate) fn elements<'a>(port: &Port, input: &'a Input) -> Option<&'a [Input]> {
    listed(input).filter(|_| matches!(port.kind, Kind::Texture(_)) && port.count.is_some())
}

/// The textures that an input lists. A list of numbers is one colour.
pub(crate) fn listed(input: &Input) -> Option<&[Input]> {
    match input {
        Input::List(all) if all.iter().all(|it| it.number().is_none()) => Some(all),
        _ => None,
    }
}

pub(crate) fn resource(port: &Port, input: &Input, files: &Files) -> Result<Resource, Error> {
    let key = Key::of(&port.name);
    match (elements(port, input), port.count) {
        (_, None) => one_resource(port, input, &key, files),
        (None, Some(count)) => {
            let variants = variants(input, count, &key)?.into_iter();
            let variants = variants.map(|input| one_resource(port, &input, &key, files));
            let variants = variants.collect::<Result<Vec<_>, _>>()?;
            Ok(Resource::Array(variants.into_iter().cycle().take(count).collect()))
        }
        (Some(all), Some(count)) if all.len() == count => {
            let element = |(index, input): (usize, _)| {
                one_resource(port, input, &key.with(&index.to_string()), files)
            };
            all.iter().enumerate().map(element).collect::<Result<_, _>>().map(Resource::Array)
        }
        (Some(all), Some(count)) => {
            Err(key.error(format!("it lists {} textures, and the array has {count}", all.len())))
        }
    }
}

/// The different elements with which one input fills an array of `count`. Each has the next seed.
fn variants(input: &Input, count: usize, key: &Key) -> Result<Vec<Input>, Error> {
    const MOST: u64 = 256;
    let (Input::Table(table), Some(wanted)) = (input, whole(input, "variants", key)?) else {
        return Ok(vec![input.clone()]);
    };
    if !(1..=MOST).contains(&wanted) {
        return Err(key.with("variants").error(format!("it must be from 1 to {MOST}")));
    }
    let first = whole(input, "seed", key)?.unwrap_or(0) as u32;
    let variant = |step: u32| {
        let mut table = table.clone();
        table.insert("seed".into(), first.wrapping_add(step).into());
        Input::Table(table)
    };
    Ok((0..wanted as u32).take(count).map(variant).collect())
}

fn one_resource(port: &Port, input: &Input, key: &Key, files: &Files) -> Result<Resource, Error> {
    Ok(match &port.kind {
        Kind::Data(_) if port.count.is_some() => {
            return Err(key.error("a binding array of buffers is not supported"));
        }
        Kind::Data(shape) => {
            Resource::Buffer(shape.pack(&data::single(shape, input, key, files)?).into())
        }
        Kind::Texture(ty) => Resource::Texture(Arc::new(texture::read(*ty, input, key, files)?)),
        Kind::Sampler { comparison } => Resource::Sampler(sampler::read(*comparison, input, key)?),
    })
}

/// The whole number under `name`, if the table has that key.
fn whole(table: &Input, name: &str, key: &Key) -> Result<Option<u64>, Error> {
    match table.get(name) {
        None => Ok(None),
        Some(&Input::Number(number)) if number >= 0.0 && number.fract() == 0.0 => {
            Ok(Some(number as u64))
        }
        Some(_) => Err(key.with(name).error("it must be a whole number, and not negative")),
    }
}

/// What the word under `name` stands for, if the table has that key.
fn choice<T: Copy>(
    table: &Input,
    name: &str,
    key: &Key,
    choices: &[(&str, T)],
) -> Result<Option<T>, Error> {
    let word = match table.get(name) {
        None => return Ok(None),
        Some(Input::Text(word)) => word,
        Some(other) => {
            return Err(key.with(name).error(format!("it must be a string, not {}", other.kind())));
        }
    };
    choose(name, word, choices).map(Some).map_err(|message| key.with(name).error(message))
}
