//! Feeds each reader mutated copies of valid files.
//!
//! Nothing may panic, an error is one line, and whatever loads must save and reload to the same
//! state. A case follows from its number alone. A short run is part of the tests; for a long one:
//!
//! ```text
//! ULLAGE_FUZZ_SECONDS=600 cargo test -p ullage-formats fuzz -- --nocapture
//! ```
//!
//! `ULLAGE_SEED` sets the number of the first case.

use crate::support::*;
use crate::{gltf, gltf_compression, gltf_deformation, ksp1, ksp2, meshes};
use fastrand::Rng;
use serde_json::json;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;
use ullage_formats::{MeshFormat, Options, Result, Scenario};

const NUMBERS: &str = "0 1 2 3 -1 -0.0 0.5 7 255 256 65535 65536 1000000 2147483647 -2147483648 \
    4294967295 4294967296 9223372036854775807 18446744073709551615 1e-9 1e-30 5e-324 1e30 -1e30 \
    1e308 1e999 nan inf null true false [] {} \"\" 5120 5122 5123 5125 4 8 12 -1e-15";

/// The spans of the words and numbers in a text, with their quotes.
fn find_tokens(bytes: &[u8]) -> Vec<std::ops::Range<usize>> {
    let is_token_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"\"_.-+".contains(byte);
    let mut end = 0;
    let runs = bytes.chunk_by(|a, b| is_token_byte(a) == is_token_byte(b)).filter_map(|run| {
        end += run.len();
        is_token_byte(&run[0]).then_some(end - run.len()..end)
    });
    runs.collect()
}

/// Changes one token to a boundary value, or to another token of its kind. Most results still parse.
fn mutate_token(bytes: &mut Vec<u8>, random: &mut Rng) {
    let tokens = find_tokens(bytes);
    let Some(old) = random.choice(&tokens).cloned() else { return };
    let get_kind = |token: &std::ops::Range<usize>| {
        (bytes[token.start] == b'"', bytes.get(token.end) == Some(&b':'))
    };
    let similar: Vec<_> = tokens.iter().filter(|token| get_kind(token) == get_kind(&old)).collect();
    let new = if get_kind(&old).0 || random.bool() {
        bytes[similar[random.usize(..similar.len())].clone()].to_vec()
    } else {
        random.choice(NUMBERS.split(' ').collect::<Vec<_>>()).unwrap().into()
    };
    bytes.splice(old, new);
}

/// Drops, repeats or moves what lies between two commas or two line ends.
fn mutate_entry(bytes: &mut Vec<u8>, random: &mut Rng) {
    let separator = if random.bool() { b',' } else { b'\n' };
    let mut entries: Vec<_> = bytes.split_inclusive(|&byte| byte == separator).collect();
    let (from, to) = (random.usize(..entries.len()), random.usize(..entries.len()));
    match random.u8(..3) {
        0 => _ = entries.remove(from),
        1 => entries.insert(if random.bool() { from } else { to }, entries[from]),
        _ => entries.swap(from, to),
    }
    *bytes = entries.concat();
}

fn mutate_bytes(bytes: &mut Vec<u8>, random: &mut Rng) {
    let offset = random.usize(..bytes.len());
    let word = [
        0,
        1,
        11,
        1 << 16,
        1 << 31,
        u32::MAX,
        f32::NAN.to_bits(),
        f32::MAX.to_bits(),
        random.u32(..),
    ];
    match random.u8(..10) {
        0 => bytes.truncate(offset),
        1 => _ = bytes.remove(offset),
        2 => bytes.insert(offset, random.u8(..)),
        3 | 4 => bytes[offset..]
            .iter_mut()
            .zip(random.choice(word).unwrap().to_le_bytes())
            .for_each(|(old, new)| *old = new),
        5 | 6 => bytes[offset] = random.u8(..),
        _ => bytes[offset] ^= 1 << random.u8(..8),
    }
}

fn mutate(valid: impl AsRef<[u8]>, random: &mut Rng) -> Vec<u8> {
    let mut bytes = valid.as_ref().to_vec();
    let is_text = !bytes.contains(&0);
    for _ in 0..random.choice([1, 1, 1, 2, 2, 3, 6]).unwrap() {
        match random.u8(..8) {
            _ if bytes.is_empty() => break,
            0..=4 if is_text => mutate_token(&mut bytes, random),
            5 | 6 if is_text => mutate_entry(&mut bytes, random),
            _ => mutate_bytes(&mut bytes, random),
        }
    }
    bytes
}

fn run_fuzzer(
    reader: &str,
    make: impl Fn(&mut Rng) -> Vec<u8>,
    read: impl Fn(&[u8]) -> Result<Scenario>,
) {
    let setting = |name| std::env::var(name).map_or(0, |value| value.parse::<u64>().unwrap());
    let (first, seconds, start) =
        (setting("ULLAGE_SEED"), setting("ULLAGE_FUZZ_SECONDS"), Instant::now());
    let (mut cases, mut loaded, mut failed) = (0, 0, Vec::new());
    while (cases < 300 || start.elapsed().as_secs() < seconds) && failed.len() < 10 {
        let number = first + cases;
        let bytes = make(&mut Rng::with_seed(number));
        let check = || match read(&bytes) {
            Ok(mut scenario) => {
                loaded += 1;
                assert_round_trip(&mut scenario, 2);
            }
            Err(error) => assert_eq!(error.to_string().lines().count(), 1),
        };
        if catch_unwind(AssertUnwindSafe(check)).is_err() {
            let path = format!("{}/fuzz-{reader}-{number}", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, bytes).unwrap();
            eprintln!("that was {path}");
            failed.push(number);
        }
        cases += 1;
        if cases % 20_000 == 0 {
            println!("{reader}: {cases} cases so far, and {} failed", failed.len());
        }
    }
    println!("{reader}: {cases} cases in {:.0?}, of which {loaded} loaded", start.elapsed());
    assert!(failed.is_empty(), "{reader} failed on cases {failed:?}");
    assert!(
        0 < loaded && loaded < cases,
        "the mutations must be neither always fatal nor harmless"
    );
}

fn read_json(bytes: &[u8]) -> Result<Scenario> {
    Scenario::from_bytes(bytes, None, &Options::default())
}

#[test]
fn load_mutated_scenario_fails_or_round_trips() {
    let valid =
        [ALL_KEYS, ALL_KEYS, FORMAT_1_SAVE, FORMAT_1_SAVE, SAMPLES[0], SAMPLES[1], SAMPLES[2]];
    run_fuzzer("scenario", |random| mutate(random.choice(valid).unwrap(), random), read_json);
}

#[test]
fn load_mutated_export_fails_or_round_trips() {
    run_fuzzer("export", |random| mutate(ksp2::EXPORT, random), read_json);
}

#[test]
fn load_mutated_resource_list_fails_or_round_trips() {
    let directory = TestDirectory::new();
    let read = |list: &[u8]| {
        let options = Options { resources: Some(directory.write("list.json", list)), folder: None };
        Scenario::from_text(ksp2::EXPORT, &options)
    };
    run_fuzzer("resources", |random| mutate(ksp2::RESOURCES, random), read);
}

#[test]
fn load_mutated_ksp1_file_fails_or_round_trips() {
    let make =
        |random: &mut Rng| mutate(random.choice([ksp1::SAMPLE, ksp1::SAVE]).unwrap(), random);
    run_fuzzer("ksp1", make, |bytes| ksp1::read(bytes));
}

#[test]
fn load_mutated_ksp1_config_fails_or_round_trips() {
    let directory = TestDirectory::new();
    let read = |config: &[u8]| {
        directory.write("parts.cfg", config);
        ksp1::read_with_game_data(ksp1::MOD_CRAFT, directory.path())
    };
    run_fuzzer("ksp1-config", |random| mutate(ksp1::MOD_CONFIG, random), read);
}

#[test]
fn load_mutated_gltf_fails_or_round_trips() {
    let (document, buffer) = gltf::build_full_document();
    let (json, text) = (document.to_string(), gltf::embed_data_uri(document, &buffer));
    let make = |random: &mut Rng| match random.u8(..6) {
        0 => mutate(&text, random),
        1 => mutate(gltf::build_glb(json.as_bytes(), &buffer), random),
        _ => mutate_glb_chunk(json.as_bytes(), &buffer, random),
    };
    run_fuzzer("gltf", make, |bytes| read_mesh(bytes, MeshFormat::Gltf));
}

fn mutate_glb_chunk(json: &[u8], buffer: &[u8], random: &mut Rng) -> Vec<u8> {
    if random.bool() {
        gltf::build_glb(json, &mutate(buffer, random))
    } else {
        gltf::build_glb(&mutate(json, random), buffer)
    }
}

#[test]
fn load_mutated_compressed_gltf_fails_or_round_trips() {
    let make = |random: &mut Rng| {
        let Some(bytes) = gltf_compression::BOOMS.get(random.usize(..4)) else {
            return mutate(gltf_compression::PANEL, random);
        };
        let (json, buffer) = gltf_compression::split_glb(bytes);
        let mut json = String::from_utf8(json.to_vec()).unwrap();
        if random.bool() {
            // The files use only some of the filters.
            let filter =
                random.choice(["OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"]).unwrap();
            json = json.replacen(
                r#""ATTRIBUTES","#,
                &format!(r#""ATTRIBUTES","filter":"{filter}","#),
                random.usize(1..4),
            );
        }
        mutate_glb_chunk(json.as_bytes(), buffer, random)
    };
    run_fuzzer("compressed-gltf", make, |bytes| read_mesh(bytes, MeshFormat::Gltf));
}

#[test]
fn load_mutated_deformed_gltf_fails_or_round_trips() {
    let (mut document, buffer) = gltf_deformation::build_document();
    document["meshes"][0]["weights"] = json!([0.5, 1, 1, 1]);
    document["nodes"][0]["skin"] = json!(0);
    document["nodes"][1]["extensions"] = json!({"KHR_node_visibility": {"visible": true}});
    document["nodes"][2] = json!({"mesh": 0, "weights": [0, 2, 0, 0]});
    let json = document.to_string();
    let make = |random: &mut Rng| mutate_glb_chunk(json.as_bytes(), &buffer, random);
    run_fuzzer("deformed-gltf", make, |bytes| read_mesh(bytes, MeshFormat::Gltf));
}

#[test]
fn load_mutated_obj_fails_or_round_trips() {
    run_fuzzer(
        "obj",
        |random| mutate(meshes::OBJ, random),
        |bytes| read_mesh(bytes, MeshFormat::Obj),
    );
}

#[test]
fn load_mutated_stl_fails_or_round_trips() {
    let valid = [meshes::STL.into(), meshes::build_binary_stl("solid square")];
    let make = |random: &mut Rng| mutate(random.choice(&valid).unwrap(), random);
    run_fuzzer("stl", make, |bytes| read_mesh(bytes, MeshFormat::Stl));
}
