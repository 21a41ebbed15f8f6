//! A sampler, from the keys that a scene's map has.

use lantern_core::{Filter, Wrap};
use lantern_sampling::{self as sampling, Compare, Sampler};

use super::choice;
use crate::error::Key;
use crate::{Error, Input};

pub(crate) const SAMPLER_KEYS: [&str; 4] = ["filter", "wrap", "lod", "compare"];

pub(super) fn read(comparison: bool, input: &Input, key: &Key) -> Result<Sampler, Error> {
    key.check_keys(input, &SAMPLER_KEYS)?;
    let filter = choice(input, "filter", key, &Filter::NAMED)?.unwrap_or(Filter::Nearest);
    let address = choice(input, "wrap", key, &Wrap::NAMED)?.unwrap_or_default();
    let mut sampler = Sampler::new(sampling::Filter::linear_if(filter.is_bilinear()), address);
    sampler.mip = sampling::Filter::linear_if(filter.blends_mips());
    sampler.compare = choice(input, "compare", key, &Compare::NAMED)?;
    if sampler.compare.is_some() != comparison {
        return Err(key.with("compare").error("only a `sampler_comparison` compares"));
    }
    match (input.get("lod"), filter.uses_mips()) {
        (None, true) => {}
        (None, false) => sampler.lod_clamp = [0.0; 2],
        (Some(&Input::Number(lod)), true) if (0.0..=32.0).contains(&lod) => {
            sampler.lod_clamp = [lod as f32; 2];
        }
        (Some(_), true) => {
            return Err(key.with("lod").error("it must be a number from 0 to 32"));
        }
        (Some(_), false) => return Err(key.with("lod").error("this filter reads only level 0")),
    }
    Ok(sampler)
}
