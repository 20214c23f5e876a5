//! The JSON of a glTF file.

use super::extensions::is_supported;
use crate::error::{Error, Result, bail, quote};
use crate::json::{self, UnknownKeys};
use gltf_json::{self as spec, Index, Node};
use serde::Deserialize;

/// The keys that determine whether the rest can be read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    asset: Asset,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
struct Asset {
    version: String,
}

/// The geometry alone, so that no error in a material, an image or an animation matters.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub(super) accessors: Vec<spec::Accessor>,
    pub(super) buffers: Vec<spec::Buffer>,
    pub(super) buffer_views: Vec<spec::buffer::View>,
    pub(super) meshes: Vec<spec::Mesh>,
    pub(super) nodes: Vec<Node>,
    pub(super) scene: Option<Index<Scene>>,
    pub(super) scenes: Vec<Scene>,
    pub(super) skins: Vec<Skin>,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub(super) nodes: Vec<Index<Node>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Skin {
    pub(super) joints: Vec<Index<Node>>,
    pub(super) inverse_bind_matrices: Option<Index<spec::Accessor>>,
}

impl Document {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        // Some exporters write names in a legacy encoding.
        let text = crate::disk::decode(bytes).0;
        let Header { asset, extensions_required } = json::parse(&text, UnknownKeys::Skip)?;
        if asset.version.split('.').next() != Some("2") {
            bail!("this is glTF {}, and only version 2 can be read", quote(&asset.version));
        }
        if let Some(name) = extensions_required.iter().find(|name| !is_supported(name)) {
            bail!(
                "the file needs the extension {}, which cannot be read; export it without",
                quote(name)
            );
        }
        json::parse(&text, UnknownKeys::Skip)
    }

    pub(super) fn get_skin(&self, index: Index<spec::Skin>) -> Result<&Skin> {
        get_element("skin", &self.skins, Index::new(index.value() as u32))
    }
}

pub(super) fn get_element<'a, T>(kind: &str, list: &'a [T], index: Index<T>) -> Result<&'a T> {
    let (index, count) = (index.value(), list.len());
    list.get(index).ok_or_else(|| {
        Error::invalid(format_args!(
            "{kind} {index} is out of range: there are {count}, counted from 0"
        ))
    })
}

/// A number in an extension that is an index into one of the document's lists.
pub(super) fn parse_index<T>(value: &serde_json::Value) -> Option<Index<T>> {
    Some(Index::new(value.as_u64()?.try_into().ok()?))
}

pub(super) fn format_label(kind: &str, index: usize, name: &Option<String>) -> String {
    match name {
        Some(name) => format!("{kind} {index} ({})", quote(name)),
        None => format!("{kind} {index}"),
    }
}

pub(super) fn to_usize(number: spec::validation::USize64) -> usize {
    number.0.try_into().unwrap_or(usize::MAX)
}
