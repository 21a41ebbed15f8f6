//! The values of scalars, vectors, matrices, arrays and structs.

use super::range::Range;
use super::{Files, whole};
use crate::error::Key;
use crate::shape::{Form, Numbers, Shape, check_limits, checked};
use crate::{Array, Error, File, Input, limits, raw};

/// Reads values of a type, several at a time.
pub(super) struct Reader<'a> {
    pub(super) files: &'a Files<'a>,
    /// Whether a range is swept with its edges, and not only drawn from.
    pub(super) sweeps: bool,
}

/// The one value of a binding or a varying.
pub(super) fn single(
    shape: &Shape,
    input: &Input,
    key: &Key,
    files: &Files,
) -> Result<Vec<f64>, Error> {
    Reader { files, sweeps: false }.values(shape, input, 1, key)
}

/// How many values an input lists for an attribute, if it lists them.
pub(crate) fn rows(
    shape: &Shape,
    input: &Input,
    key: &Key,
    files: &Files,
) -> Result<Option<usize>, Error> {
    Reader { files, sweeps: true }.rows(shape, input, key)
}

/// The first `count` values of an attribute.
pub(crate) fn listed_values(
    shape: &Shape,
    input: &Input,
    count: usize,
    key: &Key,
    files: &Files,
) -> Result<Vec<f64>, Error> {
    let reader = Reader { files, sweeps: false };
    // With two or more, a list is one of values, and not of one value's components.
    let listed = reader.rows(shape, input, key)?.unwrap_or(0).max(count).max(2);
    reader.values(shape, input, listed, key)
}

/// The `u32`s of a list or a file.
pub(crate) fn whole_numbers(input: &Input, files: &Files) -> Result<Vec<u32>, String> {
    let mut values = Vec::new();
    match input.file().map(|name| files.get(name)).transpose()?.as_deref() {
        Some(File::Raw(bytes)) => {
            return Ok(bytes.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).collect());
        }
        Some(File::Array(array)) => values.clone_from(&array.values),
        Some(File::Image(_)) => return Err("a picture holds none".into()),
        None => flattened(input, &mut values)?,
    }
    values
        .into_iter()
        .map(|it| checked(lantern_interp::Scalar::U32, it).map(|it| it as u32))
        .collect()
}

/// The length that a case gives to the runtime-sized array of a type.
pub(crate) fn given_length(
    shape: &Shape,
    input: &Input,
    key: &Key,
    files: &Files,
) -> Result<Option<usize>, Error> {
    if shape.tail().is_none() {
        return Ok(None);
    }
    if let Some(last) = shape.members().last()
        && let Some(inner) = input.get(&last.name)
    {
        return given_length(&last.shape, inner, &key.with(&last.name), files);
    }
    if input.file().is_none() && !matches!(input, Input::List(_)) {
        return length(shape, input, key);
    }
    Ok(shape.length_for(single(shape, input, key, files)?.len()))
}

/// The `length` in a table, which must be within the limit.
fn length(shape: &Shape, table: &Input, key: &Key) -> Result<Option<usize>, Error> {
    let Some(length) = whole(table, "length", key)?.map(|length| length as usize) else {
        return Ok(None);
    };
    let refuse = |cause| key.with("length").error(cause);
    limits::check(shape.bytes(length) as u64, "bytes", limits::BUFFER_BYTES).map_err(refuse)?;
    if length == 0 { Err(refuse("an array cannot be empty".into())) } else { Ok(Some(length)) }
}

/// The numbers in a file. Raw bytes are read in the layout of `shape`.
fn file_values(file: &File, shape: &Shape, is_single: bool) -> Result<Vec<f64>, String> {
    let bytes = match file {
        File::Image(image) => {
            let values = image.values.iter().flatten().map(|&value| value.into()).collect();
            let dimensions = vec![image.size.height as usize, image.size.width as usize, 4];
            return Array { dimensions, values, precision: None }.scalars_of(&shape.layout);
        }
        File::Array(array) => return array.scalars_of(&shape.layout),
        File::Raw(bytes) => bytes,
    };
    let (given, least) = (bytes.len(), shape.stored_bytes);
    let decode = |bytes| raw::decode(&shape.stored, bytes);
    match shape.stored.tail().map(|(_, stride)| stride) {
        Some(stride) if given >= least && (given - least).is_multiple_of(stride) => {
            Ok(decode(bytes))
        }
        Some(stride) => {
            Err(format!("its {given} bytes are no whole number of elements of {stride}"))
        }
        // A host pads a buffer to its alignment, and a uniform one to 16 bytes.
        None if is_single
            && [4, 8, 16].iter().any(|&unit| given == least.next_multiple_of(unit)) =>
        {
            Ok(decode(&bytes[..least]))
        }
        None if given.is_multiple_of(least) => Ok(bytes.chunks(least).flat_map(decode).collect()),
        None => Err(format!("it has {given} bytes, and `{}` takes {least}", shape.name)),
    }
}

/// One attribute out of raw bytes that hold several side by side, if the input has a `stride`.
fn strided(
    file: &File,
    shape: &Shape,
    (input, key): (&Input, &Key),
) -> Option<Result<File, Error>> {
    let (File::Raw(bytes), Some(_)) = (file, input.get("stride")) else { return None };
    let cut = || {
        let [offset, stride] = ["offset", "stride"]
            .map(|name| whole(input, name, key).map(|it| it.unwrap_or(0) as usize));
        let (offset, stride, size) = (offset?, stride?, shape.stored_bytes);
        if stride < offset.saturating_add(size) {
            return Err(key
                .with("stride")
                .error(format!("{size} bytes at {offset} do not fit in a stride of {stride}")));
        }
        Ok(File::Raw(
            bytes
                .chunks(stride)
                .filter_map(|row| row.get(offset..offset + size))
                .flatten()
                .copied()
                .collect(),
        ))
    };
    Some(cut())
}

fn flattened(input: &Input, into: &mut Vec<f64>) -> Result<(), String> {
    match (input, input.number()) {
        (_, Some(number)) => into.push(number),
        (Input::List(items), _) => items.iter().try_for_each(|item| flattened(item, into))?,
        _ => return Err(format!("expected a number, not {}", input.kind())),
    }
    Ok(())
}

/// One value: a number for all components, a list of them, or a matrix's columns.
pub(crate) fn one(numbers: Numbers, input: &Input) -> Result<Vec<f64>, String> {
    let mut values = Vec::new();
    flattened(input, &mut values)?;
    let Numbers { rows, columns, .. } = numbers;
    let fits = match input {
        Input::List(items) if input.depth() == 2 => {
            items.len() == columns
                && items.iter().all(|it| matches!(it, Input::List(it) if it.len() == rows))
        }
        Input::List(_) => input.depth() == 1,
        _ => return Ok(values.repeat(numbers.count())),
    };
    match (fits && values.len() == numbers.count(), rows, columns) {
        (true, ..) => Ok(values),
        (false, 1, 1) => Err(format!("expected a number, not {}", input.kind())),
        (false, _, 1) => Err(format!("expected a list of {rows} numbers, not {}", input.kind())),
        _ => Err(format!("expected a list of {columns} columns, each a list of {rows} numbers")),
    }
}

impl Reader<'_> {
    /// How many values of a parameter's type the input lists, if it lists them one by one.
    pub(super) fn rows(
        &self,
        shape: &Shape,
        input: &Input,
        key: &Key,
    ) -> Result<Option<usize>, Error> {
        match (&shape.form, input) {
            (Form::Struct { members, .. }, Input::Table(table)) if input.file().is_none() => {
                let rows = members.iter().filter_map(|member| {
                    self.rows(&member.shape, table.get(&member.name)?, &key.with(&member.name))
                        .transpose()
                });
                Ok(rows.collect::<Result<Vec<_>, _>>()?.into_iter().max())
            }
            _ if input.file().is_some() => {
                Ok(Some(self.file(shape, input, key, false)?.len() / shape.scalars()))
            }
            (Form::Numbers(numbers), Input::List(rows)) if input.depth() > numbers.depth() => {
                Ok(Some(rows.len()))
            }
            _ => Ok(whole(input, "length", key)?
                .filter(|_| matches!(shape.form, Form::Numbers(_)))
                .map(|it| it as usize)),
        }
    }

    /// `count` values, one after another.
    pub(super) fn values(
        &self,
        shape: &Shape,
        input: &Input,
        count: usize,
        key: &Key,
    ) -> Result<Vec<f64>, Error> {
        let is_members = input.get("file").is_some() && shape.has_member("file");
        let values = match (&shape.form, input) {
            _ if input.file().is_some() && !is_members => {
                self.file(shape, input, key, count == 1)?
            }
            (Form::Numbers(numbers), Input::Table(_)) => {
                return Ok(Range::read(*numbers, input, key)?.values(count, self.sweeps));
            }
            (Form::Numbers(numbers), Input::List(rows))
                if count > 1 && input.depth() > numbers.depth() =>
            {
                let rows: Result<Vec<_>, _> = rows.iter().map(|row| one(*numbers, row)).collect();
                rows.map_err(|cause| key.error(cause))?.concat()
            }
            (Form::Numbers(numbers), _) => {
                one(*numbers, input).map_err(|cause| key.error(cause))?
            }
            (Form::Struct { members, .. }, Input::Table(table)) => {
                shape.check_members(table.keys(), key)?;
                let parts = members.iter().map(|member| {
                    let key = key.with(&member.name);
                    let input =
                        table.get(&member.name).ok_or_else(|| key.error("it is missing"))?;
                    self.values(&member.shape, input, count, &key)
                });
                return Ok(interleaved(&parts.collect::<Result<Vec<_>, _>>()?, count));
            }
            (Form::Array { element, length: fixed, .. }, Input::Table(table)) => {
                key.check_keys(input, &["length", "each"])?;
                let given = length(shape, input, key)?;
                let length = fixed.or(given).ok_or_else(|| key.error("it needs a `length`"))?;
                if given.is_some_and(|given| given != length) {
                    let cause = format!("the shader fixes it at {length}");
                    return Err(key.with("length").error(cause));
                }
                let each = table.get("each").ok_or_else(|| key.error("it needs `each`"))?;
                return self.values(element, each, count * length, key);
            }
            (Form::Array { element, .. }, Input::List(items))
                if input.depth() > 1 || items.iter().any(|it| it.number().is_none()) =>
            {
                let item = |(index, item): (usize, _)| {
                    self.values(element, item, 1, &key.with(&index.to_string()))
                };
                items.iter().enumerate().map(item).collect::<Result<Vec<_>, _>>()?.concat()
            }
            (Form::Array { .. }, Input::List(items)) => {
                items.iter().filter_map(Input::number).collect()
            }
            (_, Input::Number(number))
                if shape.tail().is_none() && (*number == 0.0 || shape.members().is_empty()) =>
            {
                vec![*number; shape.scalars()]
            }
            _ => {
                let (name, kind) = (&shape.name, input.kind());
                return Err(key.error(format!("`{name}` cannot be given as {kind}")));
            }
        };
        repeated(shape, values, count).map_err(|cause| key.error(cause))
    }

    fn file(
        &self,
        shape: &Shape,
        input: &Input,
        key: &Key,
        is_single: bool,
    ) -> Result<Vec<f64>, Error> {
        key.check_keys(input, &["file", "length", "offset", "stride"])?;
        let name = input.file().unwrap_or_default();
        let file = self.files.get(name).map_err(|cause| key.error(cause))?;
        let rows = strided(&file, shape, (input, key)).filter(|_| !is_single).transpose()?;
        let values = file_values(rows.as_ref().unwrap_or(&file), shape, is_single)
            .map_err(|cause| key.error(format!("{name}: {cause}")))?;
        match (whole(input, "length", key)?, shape.length_for(values.len())) {
            (Some(wanted), Some(length)) if length > 0 && wanted != length as u64 => {
                Err(key.with("length").error(format!("{name} has {length} elements, not {wanted}")))
            }
            _ => Ok(values),
        }
    }
}

/// Whole values of a type, checked against it and repeated until there are `count`.
fn repeated(shape: &Shape, mut values: Vec<f64>, count: usize) -> Result<Vec<f64>, String> {
    let (given, name) = (values.len(), &shape.name);
    let each = match (shape.tail(), shape.length_for(given)) {
        (Some(_), Some(length)) => {
            limits::check(shape.bytes(length) as u64, "bytes", limits::BUFFER_BYTES)?;
            given
        }
        (Some((element, _)), None) => {
            let each = element.scalars();
            return Err(format!(
                "its {given} numbers do not fill `{name}`, whose elements hold {each}"
            ));
        }
        (None, _) => shape.scalars(),
    };
    if given == 0 || !given.is_multiple_of(each) || given > each * count {
        return Err(format!("it has {given} numbers, and `{name}` holds {each}"));
    }
    // One element of a runtime-sized array has the types of all.
    let (head, element) =
        (shape.scalars(), shape.tail().map_or(0, |(element, _)| element.scalars()));
    let mut widths = Vec::new();
    shape.stored.scalars(element.min(1), &mut |scalar, _| widths.push(scalar));
    let types: Vec<_> = shape.layout_for(head + element).types().into_iter().zip(widths).collect();
    let one = types[..head].iter().chain(types[head..].iter().cycle()).take(each);
    for (value, &(scalar, stored)) in values.iter_mut().zip(one.cycle()) {
        check_limits(crate::shape::limits(stored), *value)?;
        *value = checked(scalar, *value)?;
    }
    Ok(if given == each * count {
        values
    } else {
        values.into_iter().cycle().take(each * count).collect()
    })
}

/// `count` structs, from `count` values of each member.
fn interleaved(members: &[Vec<f64>], count: usize) -> Vec<f64> {
    let mut values = Vec::with_capacity(members.iter().map(Vec::len).sum());
    for index in 0..count {
        for member in members {
            let each = member.len() / count;
            values.extend_from_slice(&member[index * each..][..each]);
        }
    }
    values
}
