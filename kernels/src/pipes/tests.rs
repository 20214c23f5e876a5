use super::*;
use crate::Isa;

/// The window of one run of `len` slots, and its links.
fn build_run(len: usize) -> (usize, Vec<i32>) {
    let window = len.next_multiple_of(BLOCK) + 2 * BLOCK;
    let linked = |slot| -i32::from((BLOCK..BLOCK + len - 1).contains(&slot));
    (window, (0..window).map(linked).collect())
}

#[test]
fn relax_on_ring_of_any_length_fades_with_distance() {
    for len in 3..50 {
        let (window, linked) = build_run(len);
        let (mut heads, mut passive) = (vec![[0; 2]; window], vec![-1; window]);
        (heads[BLOCK], passive[BLOCK]) = ([20, 21], 0);
        (heads[BLOCK - 1], heads[window - BLOCK]) = ([99; 2], [99; 2]);
        let closing = [[BLOCK as u32, (BLOCK + len - 1) as u32]];
        let mut steps = 0;
        while relax(&mut heads, &linked, &passive, &closing, &mut vec![7; window]) {
            steps += 1;
        }
        assert_eq!(steps, (len / 2).min(19));
        for index in 0..len {
            let distance = index.min(len - index) as i16;
            assert_eq!(heads[BLOCK + index], [(20 - distance).max(0), (21 - 2 * distance).max(0)]);
        }
        assert_eq!([heads[BLOCK - 1], heads[window - BLOCK]], [[99; 2]; 2]);
    }
}

#[test]
fn find_slopes_marks_links_that_share_a_sender() {
    for ((_, isa), len) in Isa::available().flat_map(|isa| (3..50).map(move |len| (isa, len))) {
        let (window, linked) = build_run(len);
        let peak = BLOCK + len / 2;
        let heads: Vec<_> = (0..window).map(|slot| [0, slot.abs_diff(peak) as i16]).collect();
        let ranks: Vec<_> = (0..window as u32).map(|slot| [2 * slot, 2 * slot + 1]).collect();
        let [flags, mut slopes, mut raw] = [(); 3].map(|()| vec![0; window]);
        let (mut marks, mut marked) = ([[0; 64]; 3], Vec::new());
        let (outputs, contests) =
            ((&mut slopes[..], &mut raw[..]), (&ranks[..], marks.as_flattened_mut()));
        isa.scope(|| find_slopes(&heads, &linked, &flags, outputs, contests));
        drain_marks(&mut marks, |rank| marked.push(rank));
        assert_eq!((marked, marks), (vec![2 * peak - 1, 2 * peak], [[0; 64]; 3]));
        for slot in 0..window {
            assert_eq!(
                slopes[slot],
                linked[slot] & (i32::from(slot > peak) - i32::from(slot < peak - 1))
            );
        }
    }
}

#[test]
fn transfer_on_run_of_any_length_moves_a_third_of_each_store() {
    let mut rng = fastrand::Rng::with_seed(1);
    for ((_, isa), len) in Isa::available().flat_map(|isa| (1..50).map(move |len| (isa, len))) {
        for (depth, slope) in [(1, 1), (1, -1), (2, 1), (3, -1), (4, 1), (LAYERS, -1)] {
            let (window, linked) = build_run(len);
            let slopes: Vec<_> = linked.iter().map(|link| link & slope).collect();
            let capacity: Vec<_> =
                (0..window).map(|_| [5, 500, 1_000_000_000][rng.usize(..3)]).collect();
            let before: Vec<_> = capacity.iter().map(|&capacity| rng.i32(0..=capacity)).collect();
            let (mut expected, mut planes) = (before.clone(), before.clone());
            for link in BLOCK..BLOCK + len - 1 {
                let (from, to) = if slope > 0 { (link, link + 1) } else { (link + 1, link) };
                let amount = ((before[from] + 2) / 3).min(capacity[to] - before[to]);
                expected[from] -= amount;
                expected[to] += amount;
            }
            planes.resize(PLANES * window, 0);
            let scratch = &mut vec![0; SCRATCH_PLANES * window];
            isa.scope(|| {
                Transfer::begin(depth, (&mut planes, window), &capacity, scratch)
                    .finish(&slopes, &capacity)
            });
            assert_eq!(planes[..window], expected);
        }
    }
}
