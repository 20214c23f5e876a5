//! Instruction counts of each kernel and each system's tick. `.ci/instructions.py` compares them with
//! `benches/instructions.tsv`.
#![allow(missing_docs)] // The harness's macros make public items.

mod cast;
mod flow;
mod operations;
mod pipes;
mod systems;

use cast::ray_kernels;
use flow::flow_kernels;
use operations::world_operations;
use pipes::pipe_kernels;
use systems::system_ticks;

iai_callgrind::main!(
    library_benchmark_groups = flow_kernels,
    pipe_kernels,
    ray_kernels,
    system_ticks,
    world_operations
);
