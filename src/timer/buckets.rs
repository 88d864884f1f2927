//! Unordered lists of entries, in chunks from one pool, so that memory follows their number.

use alloc::{boxed::Box, vec::Vec};

use super::Packed;
use crate::prefetch::prefetch;

pub(super) const BUCKETS: usize = 4096;
const CHUNK_LEN: usize = 16;

/// How many chunks are allocated together: 32 KiB.
const BLOCK_LEN: usize = 256;

/// A list of chunks, all full but the head.
#[derive(Clone, Copy, Default)]
struct List {
    head: u32,
    len: u32,
}

type Chunk = [Packed; CHUNK_LEN];

#[derive(Default)]
pub(super) struct Pool {
    /// The pool grows by blocks, since one array would stall a frame when `realloc` copies it.
    blocks: Vec<Box<[Chunk; BLOCK_LEN]>>,
    /// Each chunk's successor. Apart from the chunks, so that a walk can run ahead of their misses.
    links: Vec<u32>,
    /// Here `len` counts chunks.
    free: List,
}

impl Pool {
    pub fn capacity(&self) -> usize {
        self.links.len() * CHUNK_LEN
    }

    pub fn clear(&mut self) {
        self.links.clear();
        self.free = List::default();
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.reserve_blocks(source.blocks.len());
        self.links.clone_from(&source.links);
        let firsts = (0..source.links.len()).step_by(BLOCK_LEN);
        for ((block, original), first) in self.blocks.iter_mut().zip(&source.blocks).zip(firsts) {
            let used = BLOCK_LEN.min(source.links.len() - first);
            block[..used].copy_from_slice(&original[..used]);
        }
        self.free = source.free;
    }

    fn reserve_blocks(&mut self, count: usize) {
        self.blocks.resize_with(count.max(self.blocks.len()), || Box::new([[0; _]; _]));
        self.links.reserve(self.blocks.len() * BLOCK_LEN - self.links.len());
    }

    #[inline]
    fn chunk(&mut self, number: u32) -> &mut Chunk {
        &mut self.blocks[number as usize / BLOCK_LEN][number as usize % BLOCK_LEN]
    }

    #[inline]
    fn take_chunk(&mut self, successor: u32) -> u32 {
        if self.free.len == 0 {
            self.grow();
        }
        let chunk = self.free.head;
        let next_free = core::mem::replace(&mut self.links[chunk as usize], successor);
        self.free = List { head: next_free, len: self.free.len - 1 };
        chunk
    }

    #[cold]
    fn grow(&mut self) {
        self.reserve_blocks(self.links.len() / BLOCK_LEN + 1);
        self.free = List { head: self.links.len() as u32, len: 1 };
        self.links.push(0);
    }

    /// Returns the chunk's successor.
    #[inline]
    fn free_chunk(&mut self, chunk: u32) -> u32 {
        let successor = core::mem::replace(&mut self.links[chunk as usize], self.free.head);
        self.free = List { head: chunk, len: self.free.len + 1 };
        successor
    }
}

/// Buckets in a circle, with a bit for each that holds anything.
pub(super) struct Ring {
    lists: Box<[List; BUCKETS]>,
    occupied: [u64; BUCKETS / 64],
    occupied_words: u64,
}

impl Ring {
    pub fn new() -> Self {
        Self { lists: Box::new([List::default(); _]), occupied: [0; _], occupied_words: 0 }
    }

    pub fn clear(&mut self) {
        while let Some(distance) = self.first_from(0) {
            self.set_list(distance, List::default());
        }
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.lists.copy_from_slice(&*source.lists);
        (self.occupied, self.occupied_words) = (source.occupied, source.occupied_words);
    }

    #[inline]
    pub fn len(&self, position: usize) -> usize {
        self.lists[position % BUCKETS].len as usize
    }

    /// How far round from `position` the first bucket is that holds anything.
    #[inline]
    pub fn first_from(&self, position: usize) -> Option<usize> {
        let (word, bit) = (position / 64 % 64, position % 64);
        if let Some(in_word) = (self.occupied[word] >> bit).lowest_one() {
            return Some(in_word as usize);
        }
        let words = self.occupied_words.rotate_right(word as u32 + 1).lowest_one()? as usize + 1;
        Some(words * 64 + self.occupied[(word + words) % 64].trailing_zeros() as usize - bit)
    }

    #[inline]
    fn set_list(&mut self, position: usize, list: List) {
        let (word, bit) = (position / 64 % 64, position % 64);
        self.lists[position % BUCKETS] = list;
        self.occupied[word] = self.occupied[word] & !(1 << bit) | u64::from(list.len > 0) << bit;
        self.occupied_words =
            self.occupied_words & !(1 << word) | u64::from(self.occupied[word] != 0) << word;
    }

    #[inline]
    pub fn push(&mut self, position: usize, entry: Packed, pool: &mut Pool) {
        let List { mut head, len } = self.lists[position % BUCKETS];
        let offset = len as usize % CHUNK_LEN;
        if offset == 0 {
            head = pool.take_chunk(head);
            self.set_list(position, List { head, len: len + 1 });
        } else {
            self.lists[position % BUCKETS].len = len + 1;
        }
        pool.chunk(head)[offset] = entry;
    }

    pub fn pop(&mut self, position: usize, pool: &mut Pool) -> Option<Packed> {
        let List { head, len } = self.lists[position % BUCKETS];
        let offset = len.checked_sub(1)? as usize % CHUNK_LEN;
        let entry = pool.chunk(head)[offset];
        let head = if offset == 0 { pool.free_chunk(head) } else { head };
        self.set_list(position, List { head, len: len - 1 });
        Some(entry)
    }

    /// Moves a bucket's entries to `out`, oldest first, replacing its contents.
    #[inline]
    pub fn take(&mut self, position: usize, pool: &mut Pool, out: &mut Vec<Packed>) {
        const LEAD: usize = 8;
        let List { mut head, len } = self.lists[position % BUCKETS];
        self.set_list(position, List::default());
        let (len, count) = (len as usize, (len as usize).div_ceil(CHUNK_LEN));
        if len + CHUNK_LEN > out.capacity() {
            out.clear();
            out.reserve_exact(len + len / 2 + 4 * CHUNK_LEN);
        }
        out.resize(count * CHUNK_LEN, 0);
        let (mut ahead, mut prefetched) = (head, 1);
        for (taken, copy) in out.as_chunks_mut().0.iter_mut().rev().enumerate() {
            while prefetched < count.min(taken + LEAD) {
                ahead = pool.links[ahead as usize];
                let chunk = pool.chunk(ahead);
                [0, CHUNK_LEN / 2, CHUNK_LEN - 1].iter().for_each(|&at| prefetch(&chunk[at]));
                prefetched += 1;
            }
            *copy = *pool.chunk(head);
            head = pool.free_chunk(head);
        }
        out.truncate(len);
    }
}
