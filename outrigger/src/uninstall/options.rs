//! What the user has chosen.

use std::{path::PathBuf, time::Duration};

use clap::ValueEnum;

use super::helm::Helm;
use crate::confirmation::Confirmation;

pub struct Options {
    pub objects: Objects,
    pub delete_crds: bool,
    pub dry_run: bool,
    pub verbose: bool,
    pub confirmation: Confirmation,
    pub timeout: Duration,
    pub backup_dir: PathBuf,
    /// `None` if there is none that can reach this cluster as we do.
    pub helm: Option<Helm>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Objects {
    /// Delete them while the operator runs, so that its cleanup happens
    Delete,
    /// Keep them, and remove the operator's finalizers once it has gone
    Keep,
}
