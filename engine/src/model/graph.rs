//! Strongly connected components, for the systems' compilers.

use bumpalo::{Bump, collections::Vec as BumpVec};

/// Tarjan's algorithm, over the nodes that `starts` reach. Each component is visited after all that it
/// reaches, and straight after those that it found first. Its members are in depth-first preorder.
pub(crate) fn visit_strong_components<Targets: Iterator<Item = usize>>(
    (node_count, starts): (usize, impl Iterator<Item = usize>),
    iter_targets: impl Fn(usize) -> Targets,
    scratch: &Bump,
    mut visit: impl FnMut(&[usize]),
) {
    const UNSEEN: u32 = u32::MAX;
    /// Above every depth, so that an edge into a finished component lowers nothing.
    const FINISHED: u32 = u32::MAX - 1;
    let low = scratch.alloc_slice_fill_copy(node_count, UNSEEN);
    let mut open = BumpVec::with_capacity_in(node_count, scratch);
    let mut path = BumpVec::new_in(scratch);
    for start in starts {
        let mut entering = (low[start] == UNSEEN).then_some(start);
        loop {
            if let Some(node) = entering.take() {
                low[node] = open.len() as u32;
                path.push((node, open.len(), iter_targets(node)));
                open.push(node);
            }
            let Some((node, depth, targets)) = path.last_mut() else { break };
            let (node, depth) = (*node, *depth);
            match targets.next() {
                Some(next) if low[next] == UNSEEN => entering = Some(next),
                Some(next) => low[node] = low[node].min(low[next]),
                None => {
                    path.pop();
                    if low[node] as usize == depth {
                        visit(&open[depth..]);
                        open.drain(depth..).for_each(|member| low[member] = FINISHED);
                    } else if let Some(&(parent, ..)) = path.last() {
                        low[parent] = low[parent].min(low[node]);
                    }
                }
            }
        }
    }
}
