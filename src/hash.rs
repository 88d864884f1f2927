use core::hash::{Hash, Hasher};

/// A hasher that gives the same answer on 32-bit and 64-bit machines. It finds accidents, and is
/// no defence against a cheat.
#[derive(Default)]
pub(crate) struct StateHasher(u64);

impl StateHasher {
    pub fn of(value: impl Hash) -> u64 {
        let mut hasher = Self::default();
        value.hash(&mut hasher);
        hasher.finish()
    }
}

impl Hasher for StateHasher {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            self.write_u64(chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    /// Each step is a bijection, so states that differ in one word never collide.
    #[inline]
    fn write_u64(&mut self, word: u64) {
        let mixed = (self.0 ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.0 = mixed ^ (mixed >> 29);
    }

    #[inline]
    fn write_u8(&mut self, word: u8) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_u16(&mut self, word: u16) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_u128(&mut self, word: u128) {
        self.write(&word.to_le_bytes());
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    #[inline]
    fn write_isize(&mut self, word: isize) {
        self.write_u64(word as i64 as u64);
    }
}

/// Mixes two words with one multiplication. Each lane has its own keys, which are the digits of π.
#[cfg(feature = "serde")]
#[inline]
pub(crate) fn pair<const LANE: usize>(first: u64, second: u64) -> u64 {
    const KEYS: [(u64, u64); 4] = [
        (0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344),
        (0xa409_3822_299f_31d0, 0x082e_fa98_ec4e_6c89),
        (0x4528_21e6_38d0_1377, 0xbe54_66cf_34e9_0c6c),
        (0xc0ac_29b7_c97c_50dd, 0x3f84_d5b5_b547_0917),
    ];
    let product = u128::from(first ^ KEYS[LANE].0) * u128::from(second ^ KEYS[LANE].1);
    product as u64 ^ (product >> 64) as u64
}
