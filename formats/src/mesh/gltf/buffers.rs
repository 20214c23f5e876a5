//! Buffers and buffer views, each loaded or decompressed when it is first needed.

use super::document::{Document, get_element, to_usize};
use super::extensions::MESHOPT;
use crate::disk::{Inputs, resolve_relative_path};
use crate::error::{Context, Error, Result, add_within_limit, bail, quote};
use crate::limits::{MAX_DECODED_BYTES, MAX_FILE_BYTES};
use base64::Engine;
use draco_gltf::meshopt::{self, MeshoptFilter, MeshoptMode};
use gltf_json::{self as spec, Index};
use serde::Deserialize;
use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::path::Path;

/// A document's buffers. One that holds only images, animations or the fallback of compressed data
/// may be missing.
pub(super) struct Buffers<'a> {
    pub(super) document: &'a Document,
    embedded: Option<&'a [u8]>,
    directory: &'a Path,
    loaded: Vec<OnceCell<Cow<'a, [u8]>>>,
    /// By buffer view.
    decompressed: Vec<OnceCell<Vec<u8>>>,
    decoded_bytes: Cell<usize>,
    /// With the bytes read from other files so far.
    inputs: RefCell<(&'a mut Inputs, usize)>,
}

/// The meshopt extension of a buffer view.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CompressedView {
    buffer: Index<spec::Buffer>,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(
        document: &'a Document,
        embedded: Option<&'a [u8]>,
        directory: &'a Path,
        inputs: &'a mut Inputs,
    ) -> Self {
        let loaded = vec![OnceCell::new(); document.buffers.len()];
        let decompressed = vec![OnceCell::new(); document.buffer_views.len()];
        let decoded_bytes = Cell::new(0);
        Self {
            document,
            embedded,
            directory,
            loaded,
            decompressed,
            decoded_bytes,
            inputs: RefCell::new((inputs, 0)),
        }
    }

    fn get_buffer(&self, index: Index<spec::Buffer>) -> Result<&[u8]> {
        let buffer = get_element("buffer", &self.document.buffers, index)?;
        let cell = &self.loaded[index.value()];
        if let Some(bytes) = cell.get() {
            return Ok(bytes);
        }
        let bytes = match (&buffer.uri, self.embedded) {
            (Some(uri), _) => self.load_uri(uri).with_context(|| format!("buffer {index}"))?.into(),
            (None, Some(embedded)) if index.value() == 0 => embedded.into(),
            (None, _) => bail!("buffer {index} has no data and no uri"),
        };
        Ok(cell.get_or_init(|| bytes))
    }

    fn load_uri(&self, uri: &str) -> Result<Vec<u8>> {
        if let Some((_, data)) =
            uri.strip_prefix("data:").and_then(|uri| uri.split_once(";base64,"))
        {
            let bytes =
                base64::engine::general_purpose::STANDARD_NO_PAD.decode(data.trim_end_matches('='));
            return bytes
                .map_err(|error| Error::invalid(error).add_context("its data is no base64"));
        } else if uri.contains("://") || uri.starts_with("data:") {
            bail!("only base64 data and paths can be read, not {}", quote(uri));
        }
        let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let (inputs, total) = &mut *self.inputs.borrow_mut();
        let bytes =
            inputs.read(&resolve_relative_path(self.directory, &path), |bytes, _| Ok(bytes))?;
        add_within_limit("bytes in a model's buffers", total, bytes.len(), MAX_FILE_BYTES)?;
        Ok(bytes)
    }

    fn get_range(&self, index: Index<spec::Buffer>, start: usize, length: usize) -> Result<&[u8]> {
        let buffer = self.get_buffer(index)?;
        match buffer.get(start..).and_then(|rest| rest.get(..length)) {
            Some(bytes) => Ok(bytes),
            None => bail!(
                "it takes {length} bytes from byte {start}, but buffer {index} is cut off at {}",
                buffer.len()
            ),
        }
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub(super) fn get_view(
        &self,
        index: Index<spec::buffer::View>,
    ) -> Result<(&[u8], Option<usize>)> {
        let view = get_element("buffer view", &self.document.buffer_views, index)?;
        let (start, length) = (view.byte_offset.map_or(0, to_usize), to_usize(view.byte_length));
        let find_extension = |name| Some((name, view.extensions.as_ref()?.others.get(name)?));
        let cell = &self.decompressed[index.value()];
        let bytes = match (cell.get(), MESHOPT.into_iter().find_map(find_extension)) {
            (Some(bytes), _) => Ok(&bytes[..]),
            (None, Some((name, extension))) => {
                let bytes = self.decompress(extension, length).with_context(|| name);
                bytes.map(|bytes| &cell.get_or_init(|| bytes)[..])
            }
            (None, None) => self.get_range(view.buffer, start, length),
        };
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0);
        Ok((bytes.with_context(|| format!("buffer view {index}"))?, stride))
    }

    fn decompress(&self, extension: &serde_json::Value, length: usize) -> Result<Vec<u8>> {
        let CompressedView { buffer, byte_offset, byte_length, byte_stride, count, mode, filter } =
            CompressedView::deserialize(extension).map_err(Error::invalid)?;
        let decoded_length = count.saturating_mul(byte_stride);
        self.add_decoded_bytes(decoded_length)?;
        if decoded_length != length {
            bail!(
                "count {count} times byteStride {byte_stride} is not the view's byteLength {length}"
            );
        }
        let source = self.get_range(buffer, byte_offset, byte_length)?;
        let mode = MeshoptMode::from_name(&mode).map_err(Error::invalid)?;
        let filter = MeshoptFilter::from_name(filter.as_deref().unwrap_or("NONE"))
            .map_err(Error::invalid)?;
        let mut bytes = vec![0; length];
        meshopt::decode_buffer_view(&mut bytes, source, mode, filter, count, byte_stride)
            .map_err(Error::invalid)?;
        Ok(bytes)
    }

    /// Counts memory for decompressed data, before it is allocated.
    pub(super) fn add_decoded_bytes(&self, byte_count: usize) -> Result<()> {
        let mut total = self.decoded_bytes.get();
        add_within_limit(
            "decompressed bytes in a model",
            &mut total,
            byte_count,
            MAX_DECODED_BYTES,
        )?;
        self.decoded_bytes.set(total);
        Ok(())
    }
}
