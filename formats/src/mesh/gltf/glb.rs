//! The GLB container: a header, a JSON chunk and an optional binary chunk.

use crate::error::{Result, bail};

const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

fn read_u32(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

/// Returns the JSON and the embedded buffer. Chunks of other types are skipped, as the specification
/// requires. A file without the GLB signature is all JSON.
pub(super) fn split_chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let (Some(version), Some(declared)) = (read_u32(bytes, 4), read_u32(bytes, 8)) else {
        bail!("the file is cut off within its header");
    };
    let Some(mut rest) = bytes.get(HEADER_BYTES..declared) else {
        bail!(
            "the file is cut off or damaged: its header claims {declared} bytes, and it has {}",
            bytes.len()
        );
    };
    if version != 2 {
        bail!("this is GLB version {version}, and only version 2 can be read");
    }
    let (mut json, mut binary) = (None, None);
    while let Some((header, body)) = rest.split_first_chunk::<CHUNK_HEADER_BYTES>()
        && (json.is_none() || binary.is_none())
    {
        let length = read_u32(header, 0).unwrap_or_default();
        let Some((chunk, tail)) = body.split_at_checked(length) else {
            bail!(
                "the file is cut off or damaged: the chunk at byte {} claims {length} bytes, and \
                 {} are left",
                declared - rest.len(),
                body.len()
            );
        };
        match &header[4..] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = tail;
    }
    match json {
        Some(json) => Ok((json, binary)),
        None => bail!("the GLB file has no JSON chunk"),
    }
}
