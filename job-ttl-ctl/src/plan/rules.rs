//! The flags, and the tables that follow from them.

use crate::{
    flags::Flags,
    objects::{finish::Kind, keys::KnownKeys, manager::Markers},
};

pub struct Rules {
    pub flags: Flags,
    pub job_markers: Markers,
    pub pod_markers: Markers,
    pub known_keys: KnownKeys,
}

impl Rules {
    pub fn new(flags: Flags) -> Self {
        Self {
            job_markers: flags.markers(Kind::Job),
            pod_markers: flags.markers(Kind::Pod),
            known_keys: flags.known_keys(),
            flags,
        }
    }
}
