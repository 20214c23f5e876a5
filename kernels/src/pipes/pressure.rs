//! One step of spreading pressure and suction. The two are interleaved, so that one vector
//! operation serves both.

use super::{BLOCK, iter_vector_starts};
use bytemuck::{cast, cast_slice, cast_slice_mut, pod_read_unaligned};
use wide::i16x8;

/// A node's pressure and suction, neither negative.
pub type Head = [i16; 2];

/// What pressure and suction lose from one node to the next.
pub const FADE: Head = [1, 2];

/// Nodes in a vector.
const LANES: usize = 4;

#[inline(always)]
fn load(nodes: &[Head], index: usize) -> i16x8 {
    pod_read_unaligned(cast_slice(&nodes[index..index + LANES]))
}

/// Gives each passive node of a window the highest head among its neighbours less [`FADE`], and
/// returns whether any changed.
///
/// `linked` and `passive` are masks of 0 or −1 by slot. `crossings` are the pairs of connected
/// slots that are not linked. `next` is scratch of the window's length.
pub fn relax(
    heads: &mut [Head],
    linked: &[i32],
    passive: &[i32],
    crossings: &[[u32; 2]],
    next: &mut [i32],
) -> bool {
    let len = heads.len();
    let (linked, passive): (&[Head], &[Head]) =
        (cast_slice(&linked[..len]), cast_slice(&passive[..len]));
    let next: &mut [Head] = cast_slice_mut(&mut next[..len]);
    let fade: i16x8 = cast([FADE; LANES]);
    for index in iter_vector_starts(len, LANES) {
        let behind = load(heads, index - 1) & load(linked, index - 1);
        let ahead = load(heads, index + 1) & load(linked, index);
        let faded = behind.max(ahead).max(fade) - fade;
        let head = load(passive, index).bitselect(faded, load(heads, index));
        next[index..index + LANES].copy_from_slice(&cast::<_, [Head; LANES]>(head));
    }
    let widen = |head: Head| cast::<_, i16x8>([head, [0; 2], [0; 2], [0; 2]]);
    for crossing in crossings {
        let [first, second] = crossing.map(|slot| slot as usize);
        for (from, to) in [(first, second), (second, first)] {
            let offered = (widen(heads[from]) - fade) & widen(passive[to]);
            next[to] = cast::<_, [Head; LANES]>(offered.max(widen(next[to])))[0];
        }
    }
    let (heads, next) = (&mut heads[BLOCK..len - BLOCK], &next[BLOCK..len - BLOCK]);
    let changed = heads != next;
    heads.copy_from_slice(next);
    changed
}
