//! What the engine is told of a source.

use crate::{
    Error,
    types::{RawMetadata, RawObject},
};

pub(crate) enum Update {
    /// Comes before the list's request is sent.
    ListStarted,
    Listed(RawObject),
    ListDone,
    Applied(RawObject),
    Deleted(RawMetadata),
    Broken(Error),
    /// The watch works again, and has missed nothing.
    Resumed,
}
