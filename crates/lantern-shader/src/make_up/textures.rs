//! Made-up textures and samplers.

use itertools::iproduct;
use lantern_interp::Scalar;
use naga::{ImageClass, ImageDimension, ScalarKind};

use super::name::Name;
use super::{Completion, Cursor, Knob, Meaning, Open, Role, Setting, VOLUME_SIDE};
use crate::limits::SEPARATE_TEXTURES;
use crate::read::{SAMPLER_KEYS, elements};
use crate::reflect::{Kind, Port, TextureType};
use crate::shape::Numbers;
use crate::{Error, Input, Stage, Table};

/// The largest side of a made-up texture that is only sampled.
const SAMPLED_SIDE: u32 = 512;
const LAYERS: u32 = 4;

impl Completion<'_> {
    pub(super) fn texture(
        &mut self,
        ty: TextureType,
        given: Option<&Input>,
        cursor: &Cursor,
    ) -> Input {
        let type_name = self.port(cursor).type_name.clone();
        self.list(cursor, &type_name, given.is_none() && cursor.is_read);
        match given.and_then(|given| elements(self.port(cursor), given)) {
            Some(all) => Input::List(
                (0..)
                    .zip(all)
                    .map(|(index, element): (u32, _)| {
                        let (address, key) = (
                            cursor.address.with(&index.to_string()),
                            cursor.key.with(&index.to_string()),
                        );
                        self.one_texture(
                            ty,
                            Some(element),
                            &Cursor { address, key, ..cursor.clone() },
                        )
                    })
                    .collect(),
            ),
            None => {
                let input = self.one_texture(ty, given, cursor);
                let is_made_up = given.is_none_or(|it| {
                    matches!(it, Input::Table(_))
                        && it.file().is_none()
                        && it.get("pattern").is_none()
                });
                match self.port(cursor).count.filter(|_| is_made_up) {
                    Some(count) => input.or("variants", self.variants(ty).min(count) as u32),
                    None => input,
                }
            }
        }
    }

    /// How many different textures an array gets, so that a wrong index shows. Adapters must be able to bind
    /// those of all arrays one by one. With a prime count, few strides lead back to the same texture.
    fn variants(&self, ty: TextureType) -> usize {
        let textures = self.interface.ports.iter().filter(|it| matches!(it.kind, Kind::Texture(_)));
        let (arrays, singles): (Vec<_>, Vec<_>) = textures.partition(|it| it.count.is_some());
        let room = SEPARATE_TEXTURES.saturating_sub(singles.len()) / arrays.len().max(1);
        match ty.class {
            ImageClass::Storage { .. } => 1,
            _ => [13, 7, 5, 3, 2].into_iter().find(|&count| count <= room).unwrap_or(1),
        }
    }

    fn one_texture(&mut self, ty: TextureType, given: Option<&Input>, cursor: &Cursor) -> Input {
        let mut input = match given {
            None => Input::Table(Table::new()),
            Some(file @ Input::Text(_)) => Input::table([("file", file.clone())]),
            Some(table @ Input::Table(_)) => table.clone(),
            // A colour.
            Some(color) => Input::table([("range", Input::List(vec![color.clone(); 2]))]),
        };
        if input.file().is_some() {
            return input;
        }
        let uses = self.usage.at(self.port(cursor).root, &[]);
        let is_storage = matches!(ty.class, ImageClass::Storage { .. });
        if input.get("size").is_none() && (input.get("pattern").is_none() || is_storage) {
            let size = self.usual_size(ty, uses.loaded || is_storage);
            // At the target's own size, a filter that is written by hand meets a tie at every pixel.
            if let (&[width, height], ImageDimension::D2) = (&size[..], ty.dimension)
                && uses.loaded
                && !is_storage
                && self.interface.stage == Stage::Fragment
            {
                let others = vec![Input::numbers([width, height].map(|side| side * 3 / 2))];
                let address = cursor.address.with("size");
                self.draft.knobs.push(Knob { address, others, role: Role::Other });
            }
            input = input.or("size", Input::numbers(size));
            let may_grow = uses.loaded || is_storage;
            let sizes =
                if may_grow { &mut self.draft.lengths } else { &mut self.draft.tested_lengths };
            sizes.push(cursor.address.with("size"));
        }
        let is_given = input.get("range").is_some();
        if cursor.is_read && (is_given || input.get("pattern").is_none()) {
            let scalar = match crate::read::texel_kind(ty) {
                ScalarKind::Uint => Scalar::U32,
                ScalarKind::Sint => Scalar::I32,
                _ => Scalar::F32,
            };
            self.draft.open.push(Open {
                address: cursor.address.clone(),
                numbers: Numbers { scalar, rows: 4, columns: 1, atomic: false, limits: None },
                setting: Setting::Element { in_kernel: false },
                uses: uses.clone(),
                meaning: if cursor.name.has("lut") { Meaning::Fixed } else { Meaning::Plain },
                place: 0..0,
                is_data: false,
                is_given,
            });
        }
        if input.get("pattern").is_some() {
            return input;
        }
        if self.is_only_written(cursor) && input.get("range").is_none() {
            return input.or("pattern", "blank");
        }
        let range = match (crate::read::texel_kind(ty), cursor.name.has("normal")) {
            (ScalarKind::Float, true) => Input::List(vec![
                Input::numbers([0.25, 0.25, 0.8, 1.0]),
                Input::numbers([0.75, 0.75, 1.0, 1.0]),
            ]),
            (ScalarKind::Float, _) => Input::numbers([0.05, 0.95]),
            (ScalarKind::Uint, _) if uses.bits && !uses.addresses => Input::numbers([0, u32::MAX]),
            _ => Input::numbers([0, uses.fixed_length.map_or(15, |length| length as u32 - 1)]),
        };
        let seed = Name::seed(&cursor.key.0.join("."));
        input.or("pattern", "detail").or("range", range).or("seed", seed)
    }

    fn usual_size(&self, ty: TextureType, is_addressed: bool) -> Vec<u32> {
        let extent = &self.draft.choices.extent;
        let [width, height] =
            extent.size.map(|side| if is_addressed { side } else { side.min(SAMPLED_SIDE) });
        match (ty.dimension, ty.arrayed) {
            (ImageDimension::D1, _) => vec![256],
            (ImageDimension::D2, false) => vec![width, height],
            (ImageDimension::D2, true) => vec![width, height, extent.items[2].max(LAYERS)],
            (ImageDimension::D3, _) => vec![VOLUME_SIDE; 3],
            (ImageDimension::Cube, false) => vec![32, 32],
            (ImageDimension::Cube, true) => vec![32, 32, 2],
        }
    }

    /// A sampler that the case leaves out takes its keys from the table of a texture that it samples.
    pub(super) fn sampler(
        &mut self,
        comparison: bool,
        given: &[Option<Input>],
        cursor: &Cursor,
    ) -> Result<Input, Error> {
        let (sampler, pairs) = (self.port(cursor).global(), &self.code.function().1.sampling_set);
        let is_sampled = |(port, _): &(&Port, _)| {
            pairs.iter().any(|pair| Some((pair.sampler, pair.image)) == sampler.zip(port.global()))
        };
        let textures: Vec<_> = self.interface.ports.iter().zip(given).filter(is_sampled).collect();
        let tables = textures.iter().flat_map(|(port, given)| {
            given
                .iter()
                .flat_map(|given| elements(port, given).unwrap_or(std::slice::from_ref(given)))
        });
        let mut keys = Table::new();
        for (texture, key) in iproduct!(tables, SAMPLER_KEYS) {
            let Some(value) = texture.get(key) else { continue };
            let is_shared = textures.iter().any(|(port, _)| port.count.is_some());
            if keys
                .insert(key.to_owned(), value.clone())
                .is_some_and(|other| other != *value && is_shared)
            {
                return Err(cursor.key.error(format!(
                    "the elements of an array share it, so they must agree on `{key}`"
                )));
            }
        }
        match &given[cursor.address.port] {
            Some(Input::Table(own)) => keys.extend(own.clone()),
            Some(other) => {
                return Err(cursor
                    .key
                    .error(format!("a sampler takes a table, not {}", other.kind())));
            }
            None => {}
        }
        // WebGPU filters neither integers nor, without a comparison, depths.
        let is_filterable = |(port, _): &(&Port, _)| match port.kind {
            Kind::Texture(TextureType { class: ImageClass::Depth { .. }, .. }) => comparison,
            Kind::Texture(ty) => crate::read::texel_kind(ty) == ScalarKind::Float,
            _ => true,
        };
        let is_nearest = cursor.name.has("nearest point") || !textures.iter().all(is_filterable);
        let is_left_out = keys.is_empty() && given[cursor.address.port].is_none();
        let type_name = self.port(cursor).type_name.clone();
        self.list(cursor, &type_name, is_left_out && cursor.is_read);
        let input = Input::Table(keys)
            .or("filter", if is_nearest { "nearest" } else { "trilinear" })
            .or("wrap", if cursor.name.has("clamp") { "clamp" } else { "repeat" });
        Ok(if comparison { input.or("compare", "less") } else { input })
    }
}
