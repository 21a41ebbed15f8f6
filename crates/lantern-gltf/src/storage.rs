//! The bytes behind a document: its binary chunk, data URIs, files beside it and meshopt streams.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use data_url::DataUrl;
use gltf::json::{self, Index};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use crate::codec::meshopt;
use crate::document::{Binary, Document, element};
use crate::error::{Error, Result, Within, broken};
use crate::extension::{Extended, MESHOPT, QUANTIZATION};
use crate::limits;

/// A document with its buffers in memory.
pub(crate) struct Storage<'a> {
    pub(crate) document: &'a Document,
    /// Whether vertex attributes may be small integers.
    pub(crate) is_quantized: bool,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The content of each buffer view that is compressed.
    decoded_views: Vec<Option<Vec<u8>>>,
    folder: Option<&'a Path>,
}

impl<'a> Storage<'a> {
    pub(crate) fn open(
        document: &'a Document,
        mut binary: Binary<'a>,
        folder: Option<&'a Path>,
    ) -> Result<Self> {
        let streams = each(&document.buffer_views, "buffer view", meshopt_stream)?;
        let lengths = each(&document.buffers, "buffer", needed_length)?;
        let decoded_lengths = streams.iter().flatten().map(meshopt::Stream::decoded_length);
        let total =
            lengths.into_iter().flatten().chain(decoded_lengths).fold(0, u64::saturating_add);
        limits::BUFFER_BYTES.check(total)?;

        let read = |buffer: &json::Buffer| {
            let Some(length) = needed_length(buffer)? else { return Ok(Cow::default()) };
            let length = length as usize;
            let bytes = match &buffer.uri {
                Some(uri) => resolve(uri, folder)?.into(),
                None => binary.take().ok_or_else(|| broken!("it has no uri and no GLB chunk"))?,
            };
            match bytes {
                _ if bytes.len() < length => {
                    Err(broken!("it is cut off: it has {} of its {length} bytes", bytes.len()))
                }
                Cow::Borrowed(bytes) => Ok(bytes[..length].into()),
                Cow::Owned(mut bytes) => {
                    bytes.truncate(length);
                    bytes.shrink_to_fit();
                    Ok(bytes.into())
                }
            }
        };
        let buffers = each(&document.buffers, "buffer", read)?;
        let is_quantized = document.extensions().any(|name| name == QUANTIZATION);
        let mut storage =
            Self { document, is_quantized, buffers, decoded_views: Vec::new(), folder };
        storage.decoded_views = each(&streams, "buffer view", |stream| {
            let Some(stream) = stream else { return Ok(None) };
            let bytes =
                span(storage.buffer(stream.buffer)?, stream.byte_offset, stream.byte_length)
                    .ok_or_else(|| broken!("its meshopt stream runs past the end of its buffer"))?;
            stream.decode(bytes).map(Some)
        })?;
        Ok(storage)
    }

    fn buffer(&self, index: Index<json::Buffer>) -> Result<&[u8]> {
        element(&self.document.buffers, "buffer", index).map(|_| &*self.buffers[index.value()])
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub(crate) fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = element(&self.document.buffer_views, "buffer view", index)?;
        let offset = view.byte_offset.unwrap_or_default().0;
        let bytes = match &self.decoded_views[index.value()] {
            Some(decoded) => &decoded[..],
            None => span(self.buffer(view.buffer)?, offset, view.byte_length.0)
                .ok_or_else(|| broken!("buffer view {index} runs past the end of its buffer"))?,
        };
        Ok((bytes, view.byte_stride.map(|stride| stride.0)))
    }

    /// An image, still encoded.
    pub(crate) fn image(&self, index: Index<json::Image>) -> Result<Cow<'_, [u8]>> {
        let image = element(&self.document.images, "image", index)?;
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => self.view(view).map(|(bytes, _)| bytes.into()),
            (None, Some(uri)) => resolve(uri, self.folder).map(Cow::from),
            (None, None) => Err(broken!("it has neither a uri nor a buffer view")),
        }
        .within(format_args!("image {index}"))
    }

    /// How a message refers to an image that exists.
    pub(crate) fn image_name(&self, index: Index<json::Image>) -> String {
        let uri = self.document.images[index.value()].uri.as_ref();
        match uri.filter(|uri| DataUrl::process(uri).is_err()) {
            Some(file) => format!("image {index}, {file:?},"),
            None => format!("image {index}"),
        }
    }

    /// The images that lie in files of their own.
    pub(crate) fn image_files(&self) -> Vec<PathBuf> {
        let uris = self.document.images.iter().filter_map(|image| image.uri.as_ref());
        uris.filter_map(|uri| locate(uri, self.folder).ok()).collect()
    }
}

/// Reads each item of a list, and names the one that fails.
fn each<T, U>(list: &[T], kind: &str, mut read: impl FnMut(&T) -> Result<U>) -> Result<Vec<U>> {
    list.iter().enumerate().map(|(i, item)| read(item).within(format_args!("{kind} {i}"))).collect()
}

fn meshopt_stream(view: &json::buffer::View) -> Result<Option<meshopt::Stream>> {
    let (stream, declared) = (view.extension::<meshopt::Stream>(&MESHOPT)?, view.byte_length.0);
    match stream.as_ref().map(meshopt::Stream::decoded_length) {
        Some(length) if length != declared => {
            Err(broken!("it has {declared} bytes, but its meshopt stream declares {length}"))
        }
        _ => Ok(stream),
    }
}

/// `None` for a buffer that is only there for readers without meshopt.
fn needed_length(buffer: &json::Buffer) -> Result<Option<u64>> {
    #[derive(Deserialize)]
    struct Role {
        #[serde(default)]
        fallback: bool,
    }
    let is_fallback = buffer.extension::<Role>(&MESHOPT)?.is_some_and(|role| role.fallback);
    Ok((!is_fallback).then_some(buffer.byte_length.0))
}

/// `length` bytes from `offset`, if they are all there.
pub(crate) fn span(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

fn resolve(uri: &str, folder: Option<&Path>) -> Result<Vec<u8>> {
    if let Ok(data) = DataUrl::process(uri) {
        let decoded = data.decode_to_vec().map_err(|cause| broken!("its data URI: {cause}"))?;
        return Ok(decoded.0);
    }
    let path = locate(uri, folder)?;
    let metadata = fs::metadata(&path).map_err(|cause| refuse(uri, cause))?;
    if !metadata.is_file() {
        return Err(refuse(uri, "it is not a regular file"));
    }
    limits::FILE_BYTES.check(metadata.len())?;
    fs::read(&path).map_err(|cause| refuse(uri, cause))
}

fn locate(uri: &str, folder: Option<&Path>) -> Result<PathBuf> {
    let path = percent_decode_str(uri).decode_utf8().map_err(|cause| refuse(uri, cause))?;
    let path = path.replace('\\', "/");
    // A colon in the first segment ends a scheme (RFC 3986, section 4.2) or a drive letter.
    if path.split('/').next().is_some_and(|first| first.is_empty() || first.contains(':')) {
        return Err(refuse(uri, "only relative paths and data URIs are read; nothing is fetched"));
    }
    Ok(folder.ok_or_else(|| refuse(uri, "this model must be self-contained"))?.join(path))
}

fn refuse(uri: &str, cause: impl Display) -> Error {
    Error::Refused(format!("cannot read {uri:?}, which the model names: {cause}"))
}
