//! `outrigger why`

use clap::ValueEnum;
use outrigger_common::Fatal;

use super::subject::{ObjectFlags, SnapshotFlags};
use crate::{contexts::ConnectionFlags, deletion, fleet, output, reader::Reader, why};

pub const EXAMPLES: &str = "\
Examples:
  outrigger why namespace/shop
  outrigger why deployment/web -n shop
  outrigger why pod/mail -n shop --probe
  outrigger why pvc data -n shop -o json
  outrigger why subscription/etcd -n operators
  outrigger why compliancescan/ocp4-cis -n openshift-compliance
  outrigger why crd/widgets.example.com -o guard
  outrigger why ns/shop --from must-gather.tar.gz";

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    object: ObjectFlags,
    /// How to print the answer
    #[arg(short, long, default_value = "tree", value_name = "FORMAT")]
    output: Format,
    /// Send the removal of each finalizer with dryRun=All, to see whether admission refuses it
    #[arg(long, conflicts_with = "from")]
    probe: bool,
    #[command(flatten)]
    snapshot: SnapshotFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Tree,
    Json,
    Guard,
}

pub fn run(flags: &Flags, connection: &ConnectionFlags) -> Result<(), Fatal> {
    flags.object.parts()?;
    let diagnosis = fleet::block_on(async {
        let (origin, namespace) = super::open(&flags.snapshot, connection)?;
        let reader = Reader::open(&origin).await?;
        why::explain(&reader, &flags.object.resolve(&reader.discovery, &namespace)?, flags.probe).await
    })?;
    output::print(&match flags.output {
        Format::Tree => output::tree::render(&diagnosis),
        Format::Json => output::diagnosis::json(&diagnosis)?,
        Format::Guard => deletion::guard::manifests(diagnosis.deepest_first())?
            .ok_or("no FinalizerGuard would help, because the object does not wait for the finalizer of an operator in this cluster")?,
    })
}
