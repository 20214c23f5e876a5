//! Reading numbers from glTF's buffers, with every index and length checked.
//!
//! The `gltf` crate's readers panic on an invalid offset and take only float positions.

use super::buffers::Buffers;
use super::document::{get_element, to_usize};
use crate::error::{Context, Result, bail};
use gltf_json::accessor::ComponentType;
use gltf_json::accessor::sparse::Sparse;
use gltf_json::validation::Checked;
use gltf_json::{self as spec, Index};

fn require_valid<T>(description: &str, checked: Checked<T>) -> Result<T> {
    match checked {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => bail!("its {description} is not one of glTF's"),
    }
}

fn get_component_type(accessor: &spec::Accessor) -> Result<ComponentType> {
    Ok(require_valid("component type", accessor.component_type)?.0)
}

/// How an accessor's stored numbers become its values.
#[derive(Clone, Copy)]
pub(super) struct Normalization(Option<f64>);

pub(super) fn get_normalization(accessor: &spec::Accessor) -> Result<Normalization> {
    let max_value = match get_component_type(accessor)? {
        ComponentType::I8 => Some(i8::MAX.into()),
        ComponentType::U8 => Some(u8::MAX.into()),
        ComponentType::I16 => Some(i16::MAX.into()),
        ComponentType::U16 => Some(u16::MAX.into()),
        ComponentType::U32 => Some(u32::MAX.into()),
        ComponentType::F32 => None,
    };
    Ok(Normalization(max_value.filter(|_| accessor.normalized)))
}

impl Normalization {
    pub(super) fn apply(self, stored: f64) -> f64 {
        self.0.map_or(stored, |max_value| (stored / max_value).max(-1.0))
    }
}

/// Elements that are known to lie within their bytes.
struct Elements<'a> {
    bytes: &'a [u8],
    count: usize,
    stride: usize,
    kind: ComponentType,
}

impl<'a> Elements<'a> {
    fn new(
        buffers: &'a Buffers,
        view: Index<spec::buffer::View>,
        start: usize,
        count: usize,
        kind: ComponentType,
        components: usize,
    ) -> Result<Self> {
        let (bytes, stride) = buffers.get_view(view)?;
        let width = kind.size() * components;
        let stride = stride.unwrap_or(width);
        let needed =
            count.saturating_sub(1).saturating_mul(stride).saturating_add(width * count.min(1));
        match bytes.get(start..).and_then(|rest| rest.get(..needed)) {
            Some(bytes) => Ok(Self { bytes, count, stride, kind }),
            None => bail!("it claims {count} elements, which do not fit in buffer view {view}"),
        }
    }

    fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        std::array::from_fn(|component| {
            let bytes = &self.bytes[index * self.stride + component * self.kind.size()..];
            match self.kind {
                ComponentType::I8 => bytes[0].cast_signed().into(),
                ComponentType::U8 => bytes[0].into(),
                ComponentType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
                ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
                ComponentType::U32 => {
                    u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into()
                }
                ComponentType::F32 => {
                    f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into()
                }
            }
        })
    }

    /// The index of `target` among scalars in ascending order.
    fn binary_search(&self, target: f64) -> Option<usize> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            if self.get::<1>(middle)[0] < target { low = middle + 1 } else { high = middle }
        }
        Some(low).filter(|&index| index < self.count && self.get(index) == [target])
    }
}

/// Reads on demand, since many primitives may each use a little of one long accessor.
pub(super) struct Accessor<'a> {
    pub(super) count: usize,
    normalization: Normalization,
    dense: Option<Elements<'a>>,
    /// The indices of the replaced elements, and their values.
    sparse: Option<(Elements<'a>, Elements<'a>)>,
}

impl<'a> Accessor<'a> {
    /// Opens an accessor, which must have `components` numbers in each element.
    pub(super) fn open(
        buffers: &'a Buffers,
        index: Index<spec::Accessor>,
        components: usize,
    ) -> Result<Self> {
        match Self::open_unless_zero(buffers, index, components)? {
            Some(accessor) => Ok(accessor),
            None => bail!("accessor {index}: it has no data"),
        }
    }

    /// `None` for an accessor without data, which stands for all zeros.
    pub(super) fn open_unless_zero(
        buffers: &'a Buffers,
        index: Index<spec::Accessor>,
        components: usize,
    ) -> Result<Option<Self>> {
        let definition = get_element("accessor", &buffers.document.accessors, index)?;
        let accessor = Self::new(buffers, definition, components)
            .with_context(|| format!("accessor {index}"))?;
        Ok((accessor.dense.is_some() || accessor.sparse.is_some()).then_some(accessor))
    }

    fn new(buffers: &'a Buffers, accessor: &spec::Accessor, components: usize) -> Result<Self> {
        let actual = require_valid("type", accessor.type_)?.multiplicity();
        if actual != components {
            bail!("it has {actual} components to an element, where {components} are needed");
        }
        let (kind, count) = (get_component_type(accessor)?, to_usize(accessor.count));
        let open_values =
            |view, start, count| Elements::new(buffers, view, start, count, kind, components);
        let start = accessor.byte_offset.map_or(0, to_usize);
        let dense = accessor.buffer_view.map(|view| open_values(view, start, count)).transpose()?;
        let open_sparse = |Sparse { count, indices, values, .. }: &Sparse| -> Result<_> {
            let (count, start) = (to_usize(*count), to_usize(indices.byte_offset));
            let kind = require_valid("type of indices", indices.component_type)?.0;
            let indices = Elements::new(buffers, indices.buffer_view, start, count, kind, 1)?;
            Ok((indices, open_values(values.buffer_view, to_usize(values.byte_offset), count)?))
        };
        let sparse = accessor.sparse.as_ref().map(open_sparse).transpose()?;
        Ok(Self { count, normalization: get_normalization(accessor)?, dense, sparse })
    }

    /// `N` is the number of components that it was opened with.
    pub(super) fn get<const N: usize>(&self, index: usize) -> Result<[f64; N]> {
        check_index(index, self.count)?;
        let replaced = self.sparse.as_ref().and_then(|(indices, values)| {
            indices.binary_search(index as f64).map(|position| values.get(position))
        });
        let stored = replaced.or_else(|| self.dense.as_ref().map(|dense| dense.get(index)));
        Ok(stored.unwrap_or([0.0; N]).map(|number| self.normalization.apply(number)))
    }
}

fn check_index(index: usize, count: usize) -> Result<()> {
    if index >= count {
        bail!("the index {index} is out of range: there are {count}, counted from 0");
    }
    Ok(())
}

/// An accessor's value as an index.
pub(super) fn to_index(value: f64) -> Result<usize> {
    if !(value >= 0.0 && value.fract() == 0.0) {
        bail!("an index must be a whole number from 0, not {value}");
    }
    Ok(value as usize)
}

/// A vertex attribute with `N` components.
pub(super) enum Attribute<'a, const N: usize> {
    Stored(Accessor<'a>),
    /// From a Draco stream. Integers have a normalization.
    Decoded(Vec<f32>, Option<Normalization>),
}

impl<const N: usize> Attribute<'_, N> {
    pub(super) fn get(&self, index: usize) -> Result<[f64; N]> {
        match self {
            Self::Stored(accessor) => accessor.get(index),
            Self::Decoded(values, normalization) => {
                let elements = values.as_chunks::<N>().0;
                check_index(index, elements.len())?;
                let normalization = normalization.unwrap_or(Normalization(None));
                Ok(elements[index].map(|stored| normalization.apply(stored.into())))
            }
        }
    }
}
