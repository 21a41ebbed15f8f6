//! Holds inputs to the limits on bytes and texels before any of them is read or made.
//!
//! Each count is exact or too low, so nothing is refused that would fit. What is wrong in another
//! way counts as nothing, and is refused when it is read.

use std::collections::BTreeMap;

use super::{elements, texture, whole};
use crate::error::Key;
use crate::reflect::{Interface, Kind, Port};
use crate::shape::Shape;
use crate::{Error, Header, Input, limits};

pub(super) type Headers = BTreeMap<String, Header>;

/// `inputs` are those of the ports, as far as they are known.
pub(crate) fn check_sizes<'a>(
    interface: &Interface,
    inputs: impl Iterator<Item = Option<&'a Input>>,
    headers: &Headers,
) -> Result<(), Error> {
    let bindings = interface.ports.iter().zip(inputs).filter(|(port, _)| port.global().is_some());
    let mut total = 0_usize;
    for (port, input) in bindings {
        let refuse = |cause| Key::of(&port.name).error(cause).at_span(port.span);
        let bytes = input.map_or(Ok(0), |input| port_bytes(port, input, headers));
        total = total.saturating_add(bytes.map_err(refuse)?);
    }
    check_total(total)
}

pub(super) fn check_total(bytes: usize) -> Result<(), Error> {
    limits::check(bytes as u64, "bytes of inputs", limits::TOTAL_BYTES).map_err(Error::new)
}

fn port_bytes(port: &Port, input: &Input, headers: &Headers) -> Result<usize, String> {
    match (&port.kind, elements(port, input)) {
        (Kind::Data(shape), _) => {
            let bytes = shape.bytes(length(shape, input, headers).unwrap_or(1));
            match limits::check(bytes as u64, "bytes", limits::BUFFER_BYTES) {
                Err(cause) if last_part(shape, input).1.file().is_some() => Err(cause),
                // Its `length` is refused by that name.
                Err(_) => Ok(0),
                Ok(()) => Ok(bytes),
            }
        }
        (&Kind::Texture(ty), Some(all)) => {
            all.iter().map(|input| texture::bytes(ty, input, headers)).sum()
        }
        (&Kind::Texture(ty), None) => {
            let variants = whole(input, "variants", &Key::of("")).ok().flatten().unwrap_or(1);
            let different = (variants as usize).min(port.count.unwrap_or(1));
            Ok(different * texture::bytes(ty, input, headers)?)
        }
        (Kind::Sampler { .. }, _) => Ok(0),
    }
}

/// The innermost last member that has an input of its own.
fn last_part<'a>(shape: &'a Shape, input: &'a Input) -> (&'a Shape, &'a Input) {
    let last = shape.members().last().and_then(|it| Some((&it.shape, input.get(&it.name)?)));
    last.map_or((shape, input), |(shape, input)| last_part(shape, input))
}

/// Of the runtime-sized array that a buffer is, or ends with.
fn length(shape: &Shape, input: &Input, headers: &Headers) -> Option<usize> {
    let (shape, input) = last_part(shape, input);
    let (element, stride) = shape.tail()?;
    let Some(name) = input.file() else {
        return input.get("length")?.number().map(|length| length as usize);
    };
    let dimensions = match headers.get(name)? {
        Header::Raw(bytes) => {
            let (start, stride) = shape.stored.tail()?;
            return bytes.checked_sub(start)?.checked_div(stride);
        }
        Header::Image(picture) => &[picture.size.area(), 4][..],
        Header::Array(dimensions) => dimensions,
    };
    // An array may hold each element with its padding.
    let (dense, padded) = (element.scalars(), stride / element.layout.scalar(0).0.bytes());
    let each = if dimensions.last() == Some(&dense) { dense } else { padded.max(dense) };
    dimensions.iter().product::<usize>().checked_sub(shape.scalars())?.checked_div(each)
}
