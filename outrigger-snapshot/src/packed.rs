//! Keeps the JSON of objects compressed. Neighbours in a list are much alike, so they are compressed together.

use std::{
    io,
    ops::Range,
    sync::{Arc, OnceLock},
};

/// LZ4 looks back this far, and reading one object decompresses its whole block.
const BLOCK: usize = 64 << 10;

type Block = Arc<OnceLock<Box<[u8]>>>;

/// It can be read once its [`Packer`] has been dropped.
pub(crate) struct Packed {
    block: Block,
    range: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Packer {
    block: Block,
    bytes: Vec<u8>,
}

/// Remembers the last block, so that reading a list decompresses each block once.
#[derive(Default)]
pub(crate) struct Unpacker {
    block: Block,
    bytes: Vec<u8>,
}

impl Packer {
    pub fn add(&mut self, bytes: &[u8]) -> Packed {
        if self.bytes.len() >= BLOCK {
            *self = Self::default();
        }
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        Packed { block: self.block.clone(), range: start..self.bytes.len() }
    }
}

impl Drop for Packer {
    fn drop(&mut self) {
        // A copy, because the compressor's buffer has room for the worst case.
        self.block.get_or_init(|| lz4_flex::block::compress_prepend_size(&self.bytes).as_slice().into());
    }
}

impl Unpacker {
    pub fn read(&mut self, Packed { block, range }: &Packed) -> io::Result<&[u8]> {
        if !Arc::ptr_eq(&self.block, block) {
            let compressed = block.get().map_or(&[][..], |bytes| bytes);
            self.bytes = lz4_flex::block::decompress_size_prepended(compressed).map_err(io::Error::other)?;
            self.block = block.clone();
        }
        self.bytes.get(range.clone()).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
    }
}
