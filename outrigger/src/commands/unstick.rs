//! `outrigger unstick`

use std::{path::PathBuf, process::ExitCode, time::Duration};

use outrigger_common::{Fatal, duration};

use super::subject::ObjectFlags;
use crate::{
    backup,
    confirmation::Confirmation,
    contexts::ConnectionFlags,
    fleet,
    reader::Reader,
    settings::deadline,
    unstick::{Options, unstick},
};

pub const EXAMPLES: &str = "\
Examples:
  outrigger unstick namespace/shop
  outrigger unstick crd/widgets.example.com --accept-risk --dry-run
  outrigger unstick widget blue -n shop --yes --accept-risk --backup-dir ~/backups
  outrigger unstick namespace/fleet --controller-gone controller.cattle.io/namespace-auth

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
    /// Accept what each step skips or risks. A yes at the prompt does that only for the removal of a finalizer
    #[arg(long)]
    accept_risk: bool,
    /// Remove this finalizer although its controller is unknown, because you know that it is gone. Can be repeated
    #[arg(long, value_name = "FINALIZER", value_delimiter = ',')]
    controller_gone: Vec<String>,
    /// Leave an object alone until it has been terminating for this long
    #[arg(long, default_value = "5m", value_parser = duration::parse, value_name = "DURATION")]
    min_age: Duration,
    /// With guard, end with the FinalizerGuard that would have removed the same finalizers
    #[arg(short, long, value_name = "FORMAT", value_parser = ["guard"])]
    output: Option<String>,
    /// Where to back up each object before it is changed [default: ~/.local/state/outrigger/backups]
    #[arg(long, value_name = "FOLDER")]
    backup_dir: Option<PathBuf>,
    /// How long to wait for the object to be deleted
    #[arg(long, default_value = "2m", value_parser = deadline, value_name = "DURATION")]
    timeout: Duration,
}

pub fn run(flags: Flags, connection: &ConnectionFlags) -> Result<ExitCode, Fatal> {
    let Flags { object, yes, dry_run, accept_risk, controller_gone, min_age, output, backup_dir, timeout } = flags;
    object.parts()?;
    let (backup_dir, confirmation) = (backup::folder(backup_dir)?, Confirmation::new(yes));
    let prints_guard = output.is_some();
    let options =
        Options { confirmation, dry_run, accept_risk, backup_dir, timeout, min_age, controller_gone, prints_guard };
    let is_gone = fleet::block_on(async {
        let (origin, namespace) = super::connect(connection)?;
        let reader = Reader::open(&origin).await?;
        let wanted = object.resolve(&reader.discovery, &namespace)?;
        unstick(reader, &wanted, &options).await
    })?;
    Ok(ExitCode::from(u8::from(!is_gone)))
}
