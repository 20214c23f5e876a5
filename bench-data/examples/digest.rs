//! Prints the digests of the engine's results. After a deliberate change to a result, pin them with
//! `cargo run -p ullage-bench-data --example digest > bench-data/digests.txt`.

fn main() -> ullage_engine::Result<()> {
    print!("{}", ullage_bench_data::digest::compute_digests()?);
    Ok(())
}
