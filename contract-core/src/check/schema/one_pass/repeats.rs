//! Finds a repeated item of a set or key of a map, which serde would drop without a word.

/// A 64-bit digest of each item or key so far.
///
/// Equal values have equal digests, so no repeat is missed. If two different values collide, the
/// pass only gives up, and so the hash need not withstand an attacker.
#[derive(Default)]
pub(super) struct Digests(Vec<u64>);

impl Digests {
    /// Notes a text by its FNV-1a hash.
    pub(super) fn note_text(&mut self, text: &str) {
        const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
        const PRIME: u64 = 0x100_0000_01b3;
        let mut hash = OFFSET_BASIS;
        for byte in text.bytes() {
            hash = (hash ^ u64::from(byte)).wrapping_mul(PRIME);
        }
        self.0.push(hash);
    }

    /// Notes an integer, which is its own digest.
    pub(super) fn note_integer(&mut self, value: i64) {
        self.0.push(value.cast_unsigned());
    }

    #[inline]
    pub(super) fn all_differ(&mut self) -> bool {
        if self.0.len() < 2 {
            return true;
        }
        self.0.sort_unstable();
        self.0.windows(2).all(|pair| pair[0] != pair[1])
    }
}
