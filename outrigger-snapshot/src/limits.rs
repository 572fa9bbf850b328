//! The most that a snapshot may hold. docs/outrigger.md states the same figures.

/// Bytes in one YAML or JSON file, once it is decompressed.
pub const FILE: u64 = 256 << 20;
/// Bytes in an archive once it is unpacked, logs included.
pub const ARCHIVE: u64 = 8 << 30;
/// Bytes of YAML and JSON in an archive or in compressed files, which stay in memory.
pub const IN_MEMORY: u64 = 1 << 30;
/// Files and folders.
pub const ENTRIES: usize = 500_000;
/// Folders inside folders.
pub const FOLDER_DEPTH: usize = 32;
/// Room for the YAML parser at the limit on nesting. The main thread has only 1 MiB on Windows.
pub const STACK_SIZE: usize = 64 << 20;
