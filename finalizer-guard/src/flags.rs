//! This controller's own flags.

use std::path::PathBuf;

/// The flags of `run` and `check`. By default, the guards come from the cluster.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct Flags {
    #[command(flatten)]
    pub files: Files,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct Files {
    /// Take the guards from this file, or - for standard input; repeatable
    #[arg(short, long, value_name = "FILE")]
    pub filename: Vec<PathBuf>,
}
