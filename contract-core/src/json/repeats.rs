//! Shows quickly that no item of a set, or key of an object, is repeated.

/// A 64-bit digest of each item or key so far.
///
/// Equal values have equal digests, so no repeat is missed. If two different values collide, a
/// slower search decides, and so the hash need not withstand an attacker.
#[derive(Default)]
pub(crate) struct Digests(Vec<u64>);

impl Digests {
    /// Notes a text by its FNV-1a hash.
    #[inline]
    pub(crate) fn note_text(&mut self, text: &str) {
        const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
        const PRIME: u64 = 0x100_0000_01b3;
        let mut hash = OFFSET_BASIS;
        for byte in text.bytes() {
            hash = (hash ^ u64::from(byte)).wrapping_mul(PRIME);
        }
        self.0.push(hash);
    }

    /// Notes an integer, which is its own digest.
    pub(crate) fn note_integer(&mut self, value: i64) {
        self.0.push(value.cast_unsigned());
    }

    #[inline]
    pub(crate) fn all_differ(&mut self) -> bool {
        if self.0.len() < 2 {
            return true;
        }
        if self.0.len() > 16 {
            self.drop_loners();
        }
        self.0.sort_unstable();
        self.0.windows(2).all(|pair| pair[0] != pair[1])
    }

    /// Drops each digest that has its slot of a table to itself, which leaves few to sort.
    fn drop_loners(&mut self) {
        let slots = self.0.len().next_power_of_two() * 8;
        let slot =
            |digest: u64| (digest.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & (slots - 1);
        let mut counts = vec![0_u8; slots];
        for &digest in &self.0 {
            counts[slot(digest)] = counts[slot(digest)].saturating_add(1);
        }
        self.0.retain(|&digest| counts[slot(digest)] > 1);
    }
}
