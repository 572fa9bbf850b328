//! An object's labels in eight bytes.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// A Bloom filter. It can mistake a label for one that is there, which keeps a Job, but it never misses one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LabelDigest(u64);

impl LabelDigest {
    pub fn of<'a>(labels: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let hashes = labels.map(|label| BuildHasherDefault::<DefaultHasher>::default().hash_one(label));
        let bits = hashes.flat_map(|hash| hash.to_le_bytes().into_iter().take(4)).map(|byte| 1 << (byte % 64));
        Self(bits.fold(0, |all, bit| all | bit))
    }

    pub fn may_include(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}
