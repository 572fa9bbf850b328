//! `outrigger uninstall`

use std::{path::PathBuf, process::ExitCode, time::Duration};

use outrigger_common::Fatal;

use super::subject::ObjectFlags;
use crate::{
    backup,
    confirmation::Confirmation,
    contexts::ConnectionFlags,
    fleet, output,
    reader::Reader,
    settings::deadline,
    uninstall::{Helm, Objects, Options, uninstall},
};

pub const EXAMPLES: &str = "\
Examples:
  outrigger uninstall deployment/keda-operator -n keda --objects delete --dry-run
  outrigger uninstall subscription/etcd -n operators --objects delete --delete-crds
  outrigger uninstall deployment/source-controller -n flux-system --objects keep --yes

Exit codes:
  0  The operator has gone, and nothing of it is terminating
  1  That is not so, because uninstall refused, a step is left to you, --timeout expired, or this was a dry run
  2  --objects is missing, a flag is wrong, or the cluster can't be reached";

const CHOICE: &str = "\
Choose what happens to the operator's custom resources:

  --objects delete  Deletes them while the operator still runs, so that its cleanup happens.
                    That cleanup can delete data, also outside the cluster.
  --objects keep    Removes the operator and then its finalizers, so that no cleanup runs.
                    What the operator created stays, and nothing manages it any more.

Add --dry-run to see what either would do.";

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Flags {
    #[command(flatten)]
    target: ObjectFlags,
    /// Whether to delete the operator's custom resources or to keep them. There is no default
    #[arg(long, value_name = "CHOICE")]
    objects: Option<Objects>,
    /// Also delete each of its CRDs that has no objects left
    #[arg(long)]
    delete_crds: bool,
    /// Show the preview and the steps, and stop
    #[arg(long)]
    dry_run: bool,
    /// List every object in the preview
    #[arg(short, long)]
    verbose: bool,
    /// Do not ask for confirmation. This is required if there is no terminal
    #[arg(short, long)]
    yes: bool,
    /// How long all the steps together may take
    #[arg(long, default_value = "10m", value_parser = deadline, value_name = "DURATION")]
    timeout: Duration,
    /// Where to back up each object before it is deleted or changed [default: ~/.local/state/outrigger/backups]
    #[arg(long, value_name = "FOLDER")]
    backup_dir: Option<PathBuf>,
}

pub fn run(flags: Flags, connection: &ConnectionFlags) -> Result<ExitCode, Fatal> {
    let Flags { target, objects, delete_crds, dry_run, verbose, yes, timeout, backup_dir } = flags;
    target.parts()?;
    let Some(objects) = objects else {
        output::say(CHOICE)?;
        return Err("pass --objects delete or --objects keep".into());
    };
    let (backup_dir, confirmation) = (backup::folder(backup_dir)?, Confirmation::new(yes));
    let has_gone = fleet::block_on(async {
        let (origin, namespace) = super::connect(connection)?;
        let helm = Helm::find(&origin.cluster_flags, connection.helm_variables());
        let reader = Reader::open(&origin).await?;
        let wanted = target.resolve(&reader.discovery, &namespace)?;
        let options = Options { objects, delete_crds, dry_run, verbose, confirmation, timeout, backup_dir, helm };
        Box::pin(uninstall(&reader, &wanted, &options)).await
    })?;
    Ok(ExitCode::from(u8::from(!has_gone)))
}
