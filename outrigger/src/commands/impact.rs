//! `outrigger impact`

use std::{collections::HashSet, path::PathBuf, process::ExitCode, sync::Arc, time::Duration};

use clap::ValueEnum;
use outrigger_common::{Connection, Fatal, Namespaces, kinds::NAMESPACES, manifest, namespace_name, text::quoted};
use outrigger_impact::{Effect, Files, Inputs, Report};
use outrigger_snapshot::Snapshot;

use super::subject::{self, SnapshotFlags, open_snapshot};
use crate::{
    checks::policies,
    contexts::ConnectionFlags,
    fleet,
    installed::Installed,
    lookup::Lookup,
    output::{self, Format},
    preview::{
        self, Cascade, Preview, Request,
        targets::{self, Found},
    },
    reader::{Origin, Reader},
};

pub const EXAMPLES: &str = "\
Examples:
  outrigger impact -f default-deny.yaml
  helm template shop ./chart -n shop | outrigger impact -f - -n shop
  kustomize build policies/ | outrigger impact -f - --fail-on any -o markdown
  outrigger impact -f default-deny.yaml --from must-gather.local.5421/
  outrigger impact --delete namespace/shop crd/widgets.example.com
  helm get manifest keda -n keda | outrigger impact --delete -f - -n keda

Exit codes:
  0  Everything could be checked, and there is no problem
  1  There is a change of the kind in --fail-on, or a deletion would hang or strand something
  2  There is no such problem, but something could not be read or checked";

const ASSUMED_COMPLETE: &str = "The snapshot is assumed to be complete. If it lacks a workload, rows are missing, and \
    if it lacks a Namespace or a policy, rows may be wrong.";

#[derive(clap::Args)]
#[group(skip)]
pub struct Flags {
    /// Preview the deletion of the objects that you name, or of those in the files
    #[arg(long, requires = "input")]
    delete: bool,
    /// With --delete, the objects, as in kubectl: namespace/shop, or pvc data logs
    #[arg(requires = "delete", group = "input", value_name = "TYPE/NAME")]
    objects: Vec<String>,
    /// With --delete, what happens to their dependents, as in kubectl
    #[arg(long, requires = "delete", default_value = "background", value_name = "POLICY")]
    cascade: Cascade,
    /// A file or directory with manifests, or - for standard input. Can be repeated
    #[arg(short, long, group = "input", required_unless_present = "objects", value_name = "FILE")]
    filename: Vec<PathBuf>,
    /// Also read the subdirectories of each directory that -f names
    #[arg(short = 'R', long)]
    recursive: bool,
    /// The namespace for objects that do not specify one [default: the context's]
    #[arg(short, long, value_parser = namespace_name)]
    namespace: Option<Arc<str>>,
    /// How to print the changes
    #[arg(short, long, default_value = "table", value_name = "FORMAT")]
    output: Format,
    /// Print every row and every deleted object, and list the workloads in each row
    #[arg(short, long)]
    verbose: bool,
    /// Exit with code 1 if there is a change of this kind
    #[arg(long, default_value = "closes", value_name = "CHANGES")]
    fail_on: FailOn,
    #[command(flatten)]
    netpol: netpol_ctl::Flags,
    #[command(flatten)]
    snapshot: SnapshotFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Opens,
    Closes,
    Any,
    Never,
}

pub fn run(flags: Flags, connection: &ConnectionFlags) -> Result<ExitCode, Fatal> {
    if flags.snapshot.from.as_ref().is_some_and(|path| path.as_os_str() == "-" && flags.filename.contains(path)) {
        return Err("-f and --from can't both read standard input".into());
    }
    if flags.delete {
        return fleet::block_on(deletion(&flags, connection));
    }
    let (inputs, own_namespace) = fleet::block_on(async {
        let connection = match &flags.snapshot.from {
            Some(path) => {
                let snapshot = open_snapshot(path, true, connection)?;
                if let Some(error) = snapshot.unidentified_files().next() {
                    return Err(error.into());
                }
                if !flags.snapshot.assume_complete {
                    has_what_every_row_needs(&snapshot)?;
                }
                snapshot.connect(None)
            }
            None => connection.one_target()?.connect(Duration::from_mins(1))?,
        };
        let namespace = flags.namespace.as_deref().unwrap_or(connection.default_namespace());
        let own_namespace = own_namespace(&flags.netpol, &connection).await;
        let mut netpol = flags.netpol;
        netpol.own_namespace.clone_from(&own_namespace);
        let files = Files::read(&flags.filename, flags.recursive, namespace, netpol)?;
        Ok((Inputs::read(&connection, files).await?, own_namespace))
    })?;
    let mut report = inputs.analyse(&own_namespace);
    if flags.snapshot.from.is_some() && !flags.snapshot.assume_complete {
        report.notes.push(ASSUMED_COMPLETE.to_owned());
        report.gaps.extend(inputs.missing_namespaces());
    }
    output::impact::print(&report, flags.output, flags.verbose)?;
    Ok(exit_code(flags.fail_on.applies_to(&report), !report.gaps.is_empty()))
}

/// Unless the flag names another, it is the namespace of the installed netpol-ctl.
async fn own_namespace(flags: &netpol_ctl::Flags, connection: &Connection) -> Arc<str> {
    if flags.own_namespace != netpol_ctl::Flags::default().own_namespace {
        return flags.own_namespace.clone();
    }
    let installs = Installed::find(connection, None, &Namespaces::default()).await.of("netpol-ctl");
    policies::own_namespace(&installs).unwrap_or_else(|| flags.own_namespace.clone())
}

/// The output of `kubectl get all` has neither.
fn has_what_every_row_needs(snapshot: &Snapshot) -> Result<(), Fatal> {
    let needed = [NAMESPACES, netpol_ctl::POLICIES].into_iter();
    let missing: Vec<_> = needed.filter(|it| !snapshot.has(&it.into())).map(|it| it.plural.to_string()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let missing = missing.join(" and no ");
    Err(format!("nothing was checked, because the snapshot has no {missing}. Add them, or pass --assume-complete if nothing was left out").into())
}

async fn deletion(flags: &Flags, connection: &ConnectionFlags) -> Result<ExitCode, Fatal> {
    let typed = subject::typed_objects(&flags.objects)?;
    let (references, unread_folders) = manifest::references(&flags.filename, flags.recursive)?;
    let (origin, default_namespace) = super::open(&flags.snapshot, connection)?;
    let (reader, namespace) = (Reader::open(&origin).await?, flags.namespace.as_deref());
    let lookup = Lookup::of_cluster(&reader);
    for folder in unread_folders {
        lookup.note(&format!(
            "the manifests in the subfolder {}: pass -R to read them",
            quoted(&folder.to_string_lossy())
        ));
    }
    let Found { mut objects, notes } = targets::in_manifest(&lookup, &references, namespace, &default_namespace).await;
    for parts in typed {
        let wanted = subject::resolve(&reader.discovery, parts, namespace.unwrap_or(&default_namespace))?;
        objects.push(targets::named(&lookup, &wanted).await?);
    }
    if objects.is_empty() {
        let why = notes.into_iter().chain(lookup.not_checked.take()).collect::<Vec<_>>().join(" ");
        return Err(format!("there is nothing to delete. {why}").into());
    }
    let mut preview = preview::of(&lookup, &Request { cascade: flags.cascade, ..Request::of(objects) }).await;
    preview.losses.notes.extend(notes);
    let inputs = connections(&origin, &mut preview).await;
    let report = match &inputs {
        Some(inputs) => Some(inputs.analyse(&own_namespace(&flags.netpol, &origin.connection).await)),
        None => None,
    };
    output::print(&output::preview::render(&preview, report.as_ref(), flags.output, flags.verbose)?)?;
    let has_harm = !preview.hangs.is_empty() || !preview.stranded.is_empty();
    let has_gaps = !preview.not_checked.is_empty() || report.as_ref().is_some_and(|report| !report.gaps.is_empty());
    Ok(exit_code(has_harm || report.is_some_and(|report| flags.fail_on.applies_to(&report)), has_gaps))
}

/// A policy whose namespace is deleted too has no pod left to protect.
async fn connections(origin: &Origin, preview: &mut Preview) -> Option<Inputs> {
    let of =
        |resource| preview.deleted.iter().chain(&preview.deleted_later).filter(move |it| it.resource().is(&resource));
    let namespaces: HashSet<_> = of(NAMESPACES).map(|namespace| Some(namespace.name())).collect();
    let policies = of(netpol_ctl::POLICIES).filter(|policy| !namespaces.contains(&policy.namespace()));
    let policies: Vec<_> = policies.map(|policy| policy.key().clone()).collect();
    if policies.is_empty() {
        return None;
    }
    let inputs = Inputs::read(&origin.connection, Files::deleting(policies)).await;
    inputs.map_err(|error| preview.not_checked.push(format!("which connections open or close: {error}"))).ok()
}

fn exit_code(fails: bool, has_gaps: bool) -> ExitCode {
    ExitCode::from(if fails { 1 } else { 2 * u8::from(has_gaps) })
}

impl FailOn {
    fn applies_to(self, report: &Report) -> bool {
        match self {
            Self::Opens => report.has(Effect::Opens),
            Self::Closes => report.has(Effect::Closes),
            Self::Any => report.has(Effect::Opens) || report.has(Effect::Closes),
            Self::Never => false,
        }
    }
}
