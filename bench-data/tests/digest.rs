//! The engine's results have the bits that `digests.txt` pins. `examples/digest.rs` rewrites it.

use ullage_bench_data::digest::compute_digests;
use ullage_kernels::Isa;

#[test]
fn digests_at_every_simd_level_match_pinned_values() -> ullage_engine::Result<()> {
    let expected = include_str!("../digests.txt");
    assert_eq!(compute_digests()?, expected);
    for (name, isa) in Isa::available() {
        assert_eq!(isa.scope(compute_digests)?, expected, "at SIMD level {name}");
    }
    Ok(())
}
