//! Small algorithms on indices, which the systems' compilers share.

use std::ops::Range;

/// The range that a column stores as `[start, end]`.
#[inline]
pub(crate) fn to_range<T: Into<u32>>([start, end]: [T; 2]) -> Range<usize> {
    start.into() as usize..end.into() as usize
}

/// Union-find: the root of the set that holds `member`. It halves the path on the way.
pub(crate) fn find_root(parents: &mut [u32], mut member: usize) -> usize {
    while parents[member] as usize != member {
        parents[member] = parents[parents[member] as usize];
        member = parents[member] as usize;
    }
    member
}

/// Union-find: merges the sets of two members, under the lower root.
pub(crate) fn merge_sets(parents: &mut [u32], members: [usize; 2]) {
    let [first, second] = members.map(|member| find_root(parents, member));
    parents[first.max(second)] = first.min(second) as u32;
}
