//! Randomness as a function of position, so that no result depends on the order of work.

/// A family of random numbers, indexed by position.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Key(pub u64);

impl Key {
    /// The family that `seed` gives to one purpose.
    pub fn new(seed: u64, purpose: &str) -> Self {
        purpose.bytes().fold(Self(seed), |key, byte| key.child(byte.into()))
    }

    /// An independent family for each `index`.
    #[inline]
    pub fn child(self, index: usize) -> Self {
        Self(self.bits(index))
    }

    /// 64 random bits: the SplitMix64 output at `index`.
    #[inline]
    pub fn bits(self, index: usize) -> u64 {
        let step = (index as u64).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut z = self.0.wrapping_add(step);
        z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ (z >> 31)
    }

    /// Uniform on [0, 1).
    #[inline]
    pub fn uniform(self, index: usize) -> f64 {
        (self.bits(index) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform on the whole numbers below `bound`.
    #[inline]
    pub fn below(self, index: usize, bound: usize) -> usize {
        ((u128::from(self.bits(index)) * bound as u128) >> 64) as usize
    }

    /// Fills `values` from -1 to 1, with four of them from each index.
    #[inline]
    pub(crate) fn fill(self, values: &mut [f32]) {
        for (index, four) in values.chunks_mut(4).enumerate() {
            let draws: [i16; 4] = bytemuck::cast(self.bits(index));
            for (value, draw) in four.iter_mut().zip(draws) {
                *value = f32::from(draw) / 32768.0;
            }
        }
    }

    /// A random permutation of the whole numbers below `count`, of which any place can be worked out alone.
    pub fn permuted(self, count: usize) -> impl Fn(usize) -> usize + Sync {
        let mask = count.next_power_of_two() as u64 - 1;
        let shift = mask.count_ones() / 2 + 1;
        let rounds = [0, 1, 2].map(|round| self.bits(round));
        // Each round is one-to-one below the power of two, so going on from a number that is too large ends.
        move |place| {
            let mut place = place as u64;
            loop {
                for bits in rounds {
                    place = place.wrapping_add(bits >> 7).wrapping_mul(bits | 1) & mask;
                    place ^= place >> shift;
                }
                if place < count as u64 {
                    return place as usize;
                }
            }
        }
    }

    /// Puts `items` in a random order that depends only on which they are.
    pub fn shuffle(self, items: &mut [u32]) {
        items.sort_by_cached_key(|&item| self.bits(item as usize));
    }
}
