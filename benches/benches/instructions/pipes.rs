//! The pipes' kernels, on one run of 1,024 pipes.

use iai_callgrind::{library_benchmark, library_benchmark_group};
use std::hint::black_box;
use ullage_kernels::pipes::{self as kernel, BLOCK, Head, PLANES, SCRATCH_PLANES, Transfer};

const PIPES: usize = 1024;
const WINDOW: usize = PIPES + 2 * BLOCK;
const MIDDLE: usize = WINDOW / 2;

/// A run whose pressure falls from each pipe to the next.
struct Run {
    depth: usize,
    heads: Vec<Head>,
    linked: Vec<i32>,
    slopes: Vec<i32>,
    traits: Vec<i32>,
    transfer_order: Vec<[u32; 2]>,
    capacity: Vec<i32>,
    planes: Vec<i32>,
    scratch: Vec<i32>,
}

/// Each pipe holds 30 of each of `depth` fluids.
fn build_run(depth: usize) -> Run {
    let links = BLOCK..BLOCK + PIPES - 1;
    let slopes: Vec<_> = (0..WINDOW).map(|slot| links.contains(&slot).into()).collect();
    let mut planes = vec![0; PLANES * WINDOW];
    for age in 0..depth {
        planes[kernel::amount_plane(age) * WINDOW..][..WINDOW].fill(30);
        planes[kernel::fluid_plane(age) * WINDOW..][..WINDOW].fill(age as i32);
    }
    Run {
        depth,
        heads: (0..WINDOW as i16).map(|slot| [5000 - 2 * slot, 0]).collect(),
        linked: slopes.iter().map(|slope: &i32| -slope).collect(),
        slopes,
        traits: vec![0; WINDOW],
        transfer_order: (0..WINDOW as u32).map(|slot| [slot, slot + 1]).collect(),
        capacity: vec![500; WINDOW],
        planes,
        scratch: vec![0; SCRATCH_PLANES * WINDOW],
    }
}

#[library_benchmark]
#[bench::one_run(build_run(1))]
fn relax(mut run: Run) -> Run {
    let Run { heads, linked, scratch, .. } = &mut run;
    assert!(kernel::relax(heads, linked, black_box(linked), &[], scratch));
    run
}

#[library_benchmark]
#[bench::one_run(build_run(1))]
fn find_slopes(mut run: Run) -> Run {
    let Run { heads, linked, traits, transfer_order, scratch, .. } = &mut run;
    let outputs = scratch.split_at_mut(WINDOW);
    kernel::find_slopes(heads, linked, traits, outputs, (transfer_order, &mut []));
    assert_eq!(scratch[MIDDLE], 1);
    run
}

#[library_benchmark]
#[bench::one_fluid(build_run(1))]
#[bench::three_fluids(build_run(3))]
#[bench::eight_fluids(build_run(8))]
fn transfer_by_links(mut run: Run) -> Run {
    let Run { depth, slopes, capacity, planes, scratch, .. } = &mut run;
    assert!(Transfer::begin(*depth, (planes, WINDOW), capacity, scratch).finish(slopes, capacity));
    run
}

#[library_benchmark]
#[bench::one_fluid(build_run(1))]
#[bench::three_fluids(build_run(3))]
fn transfer_by_list(mut run: Run) -> Run {
    let Run { depth, traits: level, transfer_order, capacity, planes, scratch, .. } = &mut run;
    let mut stores = Transfer::begin(*depth, (planes, WINDOW), capacity, scratch);
    assert_eq!(stores.transfer_listed(&transfer_order[BLOCK..][..PIPES - 1]), PIPES - 1);
    assert!(stores.finish(level, capacity));
    run
}

library_benchmark_group!(
    name = pipe_kernels;
    benchmarks = relax, find_slopes, transfer_by_links, transfer_by_list
);
