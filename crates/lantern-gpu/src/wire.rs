//! A job on its way to another process. Buffers and texels go as they are, with no copy between.

use std::collections::{BTreeMap, HashMap};
use std::io::{Error, ErrorKind, Read, Result, Write};
use std::sync::Arc;

use lantern_sampling::{Dimension, Format, Sampler, Texture};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Job, Resource, Variant, Work};

/// A resource without its bytes or its elements, which follow it.
#[derive(Serialize, Deserialize)]
enum Outline {
    Buffer,
    Texture {
        dimension: Dimension,
        format: Format,
        size: [u32; 3],
        samples: u32,
        levels: usize,
    },
    /// The texture that was sent as this one in order.
    SameTexture(usize),
    Sampler(Sampler),
    Array(usize),
}

impl Job {
    /// Writes what [`Self::read_from`] reads, in the same build of Lantern.
    ///
    /// # Errors
    ///
    /// If `output` fails, or the job is a scene's: meshes, variants and maps are not sent.
    pub fn write_to(&self, output: &mut dyn Write) -> Result<()> {
        let is_plain = |it: &Variant| it.overrides.is_empty() && it.bindings.is_empty();
        if let Work::Draw(draw) = &self.work
            && (draw.mesh.is_some() || !matches!(&draw.variants[..], [only] if is_plain(only)))
        {
            return Err(ErrorKind::Unsupported.into());
        }
        let mut writer = Writer { output, textures: HashMap::new() };
        let keys = (Vec::from_iter(self.bindings.keys()), Vec::from_iter(self.feeds.keys()));
        writer.value(&(&self.work, &self.immediates, keys))?;
        self.bindings
            .values()
            .chain(self.feeds.values())
            .try_for_each(|resource| writer.resource(resource))
    }

    /// The next job in `input`.
    ///
    /// # Errors
    ///
    /// If `input` fails, ends or holds something else.
    pub fn read_from(input: &mut dyn Read) -> Result<Self> {
        let mut reader = Reader { input, textures: Vec::new() };
        let (work, immediates, (slots, feeds)) = reader.value()?;
        Ok(Self {
            work,
            immediates,
            bindings: reader.resources(slots)?,
            feeds: reader.resources(feeds)?,
        })
    }
}

struct Writer<'a> {
    output: &'a mut dyn Write,
    /// The order in which they were sent. A binding array may hold one texture many times.
    textures: HashMap<*const Texture, usize>,
}

impl Writer<'_> {
    fn resource(&mut self, resource: &Resource) -> Result<()> {
        match resource {
            Resource::Buffer(bytes) => {
                self.value(&Outline::Buffer)?;
                self.bytes(bytes)
            }
            Resource::Texture(texture) => self.texture(texture),
            Resource::Sampler(sampler) => self.value(&Outline::Sampler(*sampler)),
            Resource::Array(elements) => {
                self.value(&Outline::Array(elements.len()))?;
                elements.iter().try_for_each(|element| self.resource(element))
            }
            Resource::Map(..) => Err(ErrorKind::Unsupported.into()),
        }
    }

    fn texture(&mut self, texture: &Arc<Texture>) -> Result<()> {
        if let Some(&index) = self.textures.get(&Arc::as_ptr(texture)) {
            return self.value(&Outline::SameTexture(index));
        }
        self.textures.insert(Arc::as_ptr(texture), self.textures.len());
        let Texture { dimension, format, size, samples, ref levels } = **texture;
        self.value(&Outline::Texture { dimension, format, size, samples, levels: levels.len() })?;
        levels.iter().try_for_each(|level| self.bytes(level))
    }

    fn value(&mut self, value: &impl Serialize) -> Result<()> {
        self.bytes(&postcard::to_allocvec(value).map_err(Error::other)?)
    }

    /// What a shader writes to mostly starts as zeros, of which the length is enough.
    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        static ZEROS: [u8; 4096] = [0; 4096];
        let is_zero = bytes.chunks(ZEROS.len()).all(|chunk| ZEROS.starts_with(chunk));
        self.output.write_all(&bytes.len().to_le_bytes())?;
        self.output.write_all(&[is_zero.into()])?;
        self.output.write_all(if is_zero { &[] } else { bytes })
    }
}

struct Reader<'a> {
    input: &'a mut dyn Read,
    textures: Vec<Arc<Texture>>,
}

impl Reader<'_> {
    fn resources<K: Ord>(&mut self, keys: Vec<K>) -> Result<BTreeMap<K, Resource>> {
        keys.into_iter().map(|key| Ok((key, self.resource()?))).collect()
    }

    fn resource(&mut self) -> Result<Resource> {
        Ok(match self.value::<Outline>()? {
            Outline::Buffer => Resource::Buffer(self.bytes()?.into()),
            Outline::Texture { dimension, format, size, samples, levels } => {
                let levels = (0..levels).map(|_| self.bytes()).collect::<Result<_>>()?;
                let texture = Arc::new(Texture { dimension, format, size, samples, levels });
                self.textures.push(texture.clone());
                Resource::Texture(texture)
            }
            Outline::SameTexture(index) => {
                Resource::Texture(self.textures.get(index).ok_or(ErrorKind::InvalidData)?.clone())
            }
            Outline::Sampler(sampler) => Resource::Sampler(sampler),
            Outline::Array(length) => {
                Resource::Array((0..length).map(|_| self.resource()).collect::<Result<_>>()?)
            }
        })
    }

    fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        postcard::from_bytes(&self.bytes()?).map_err(Error::other)
    }

    fn bytes(&mut self) -> Result<Vec<u8>> {
        let mut head = [0; size_of::<usize>() + 1];
        self.input.read_exact(&mut head)?;
        let [length @ .., is_zero] = head;
        let mut bytes = vec![0; usize::from_le_bytes(length)];
        if is_zero == 0 {
            self.input.read_exact(&mut bytes)?;
        }
        Ok(bytes)
    }
}
