use alloc::vec::Vec;
use core::hint::select_unpredictable;

use super::Packed;

/// A bin with more entries than this is sorted on its own.
const MAX_IN_A_BIN: u32 = 24;

/// Sorts entries. Those of one bucket are spread about evenly, over time or else over the indices,
/// so a counting sort all but finishes the job, with none of the mispredicted branches of a
/// comparison sort.
#[derive(Default)]
pub(super) struct Sorter {
    input: Vec<Packed>,
    bins: Vec<u32>,
}

impl Sorter {
    #[inline]
    pub fn sort(&mut self, entries: &mut [Packed]) {
        // Timers that fire together, as in turns, are set again in order.
        if entries.is_sorted() {
            return;
        }
        if entries.len() >= 8 {
            self.distribute(entries);
        }
        insertion_sort(entries);
    }

    /// Puts each entry near its sorted position.
    fn distribute(&mut self, output: &mut [Packed]) {
        if output.len() > self.input.capacity() {
            (self.input, self.bins) =
                (Vec::with_capacity(2 * output.len()), Vec::with_capacity(4 * output.len()));
        }
        self.input.clear();
        self.input.extend_from_slice(output);
        let input = &self.input[..];
        let (low, high) = input.iter().fold((u64::MAX, 0), |(low, high), &entry| {
            (
                select_unpredictable(entry < low, entry, low),
                select_unpredictable(entry > high, entry, high),
            )
        });
        let shift = ((high - low) | 1).ilog2().saturating_sub(input.len().ilog2());
        let bin = |packed: Packed| ((packed - low) >> shift) as usize;
        self.bins.clear();
        self.bins.resize(bin(high) + 1, 0);
        let bins = &mut self.bins[..];
        input.iter().for_each(|&packed| bins[bin(packed)] += 1);
        let fullest = bins.iter().fold(0, |max_len, &count| count.max(max_len));
        bins.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));

        for &packed in input {
            let index = &mut bins[bin(packed)];
            output[*index as usize] = packed;
            *index += 1;
        }
        if fullest > MAX_IN_A_BIN && shift > 0 {
            let bins = output.chunk_by_mut(|&a, &b| bin(a) == bin(b));
            bins.filter(|bin| bin.len() > MAX_IN_A_BIN as usize)
                .for_each(|bin| self.distribute(bin));
        }
    }
}

fn insertion_sort(entries: &mut [Packed]) {
    // A swap with the neighbour needs no branch, and is all that most entries need.
    let mut last = entries[0];
    for next in 1..entries.len() {
        let low = last.min(entries[next]);
        last = last.max(entries[next]);
        let mut index = next - 1;
        while index > 0 && entries[index - 1] > low {
            entries[index] = entries[index - 1];
            index -= 1;
        }
        entries[index] = low;
        entries[next] = last;
    }
}
