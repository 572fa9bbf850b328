//! `outrigger unstick`

use std::{path::PathBuf, process::ExitCode, time::Duration};

use etcetera::base_strategy::{BaseStrategy, Xdg};
use outrigger_common::Fatal;

use super::subject::{ObjectFlags, deadline};
use crate::{
    contexts::ConnectionFlags,
    fleet,
    reader::Reader,
    unstick::{Options, unstick},
};

pub const EXAMPLES: &str = "\
Examples:
  outrigger unstick namespace/shop
  outrigger unstick crd/widgets.example.com --accept-risk --dry-run
  outrigger unstick widget blue -n shop --yes --backup-dir ~/backups

Exit codes:
  0  The object is gone
  1  It still exists, because unstick refused a step, --timeout expired, or this was a dry run
  2  A flag is wrong, or the cluster can't be reached";

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    object: ObjectFlags,
    /// Do not ask for confirmation. This is required if there is no terminal
    #[arg(short, long)]
    yes: bool,
    /// Send the writes with dryRun=All, so that the API server checks them and stores nothing
    #[arg(long)]
    dry_run: bool,
    /// Allow the steps that can leak something outside the cluster, lose data or affect other objects
    #[arg(long)]
    accept_risk: bool,
    /// The directory in which to back up each object before it is changed [default: ~/.local/state/outrigger/backups]
    #[arg(long, value_name = "FOLDER")]
    backup_dir: Option<PathBuf>,
    /// How long to wait for the object to be deleted
    #[arg(long, default_value = "2m", value_parser = deadline, value_name = "DURATION")]
    timeout: Duration,
}

pub fn run(flags: Flags, connection: &ConnectionFlags) -> Result<ExitCode, Fatal> {
    let Flags { object, yes, dry_run, accept_risk, backup_dir, timeout } = flags;
    object.parts()?;
    // A backup may be a Secret, and `git add .` would pick it up from the working directory.
    let in_state_folder = || Some(Xdg::new().ok()?.state_dir()?.join("outrigger").join("backups"));
    let backup_dir = backup_dir.or_else(in_state_folder).ok_or("there is no home directory; pass --backup-dir")?;
    let is_gone = fleet::block_on(async {
        let (origin, namespace) = super::connect(connection).await?;
        let reader = Reader::open(&origin).await?;
        let wanted = object.resolve(&reader.discovery, &namespace)?;
        unstick(reader, &wanted, &Options { yes, dry_run, accept_risk, backup_dir, timeout }).await
    })?;
    Ok(ExitCode::from(u8::from(!is_gone)))
}
