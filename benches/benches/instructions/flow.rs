//! Flow's kernels, on 1,000 containers.

use iai_callgrind::{library_benchmark, library_benchmark_group};
use std::hint::black_box;
use ullage_kernels::flow::{self as kernel, Block};

fn build_blocks(units: f64) -> Vec<Block> {
    vec![[units; 4]; 250]
}

#[library_benchmark]
#[bench::one_pool(build_blocks(1.0))]
fn total(stored: Vec<Block>) -> Vec<Block> {
    assert_eq!(kernel::total(black_box(&stored)), 1000.0);
    stored
}

#[library_benchmark]
#[bench::one_pool(build_blocks(1.0), build_blocks(2.0))]
fn balance(mut stored: Vec<Block>, capacity: Vec<Block>) -> [Vec<Block>; 2] {
    assert_eq!(kernel::balance(&mut stored, &capacity, black_box(0.5), black_box(0.5)), 1500.0);
    [stored, capacity]
}

#[library_benchmark]
#[bench::pools_of_four(build_blocks(1.0), [vec![2.0; 250], vec![4.0; 250]], (0..=250).collect())]
fn drain_pools(
    mut stored: Vec<Block>,
    mut sums: [Vec<f64>; 2],
    first_block: Vec<u32>,
) -> (Vec<Block>, [Vec<f64>; 2], Vec<u32>) {
    let [totals, start] = &mut sums;
    assert!(kernel::drain_pools(totals, start, &first_block, &mut stored).any);
    (stored, sums, first_block)
}

#[library_benchmark]
#[bench::requests(build_blocks(0.0), build_blocks(1.0))]
fn accumulate(mut sums: Vec<Block>, rates: Vec<Block>) -> [Vec<Block>; 2] {
    kernel::accumulate(sums.as_flattened_mut(), rates.as_flattened(), black_box(0.5));
    assert_eq!(sums[249], [0.5; 4]);
    [sums, rates]
}

library_benchmark_group!(name = flow_kernels; benchmarks = total, balance, drain_pools, accumulate);
