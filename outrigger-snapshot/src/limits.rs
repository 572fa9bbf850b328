//! The most that a snapshot may hold. docs/outrigger.md states the same figures.

use std::io;

/// Bytes that are held at once: a YAML file, a file in an archive, or one object in JSON.
pub const WHOLE: u64 = 256 << 20;
/// Bytes that are read as a stream, once they are decompressed: a JSON file, or an archive with its logs.
pub const STREAM: u64 = 8 << 30;
/// Bytes of YAML and JSON in an archive or in compressed files, which stay in memory.
pub const IN_MEMORY: u64 = 1 << 30;
/// Objects in one file.
pub const OBJECTS: usize = 2_000_000;
/// Files and folders.
pub const ENTRIES: usize = 500_000;
/// Folders inside folders.
pub const FOLDER_DEPTH: usize = 32;
/// Room for the YAML parser at the limit on nesting. The main thread has only 1 MiB on Windows.
pub const STACK_SIZE: usize = 64 << 20;

pub fn beyond_stream() -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} GiB", STREAM >> 30))
}
