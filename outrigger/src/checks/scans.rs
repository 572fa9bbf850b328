//! scan-status-ctl: compliance scans that hang, fail or never start, or whose status is wrong.

use std::sync::Arc;

use outrigger_common::{Connection, Due, Name, Namespaces, ObjectRef, Resource, Source, check, namespace_name};
use scan_status_ctl::{Flags, Reason, ScanStatus, Step};
use serde::Deserialize;

use super::{Rules, Run, Subject, installs::Judged};
use crate::{
    fix::{Commands, Fix},
    installed::Installs,
    report::Severity::{self, Error, Info, Warning},
};

const SCANS: &str = "compliancescans.compliance.openshift.io";

pub(super) const RULES: Rules = Rules {
    installed_with: Some(SCANS),
    // A dump that has a binding and no scan does not show that scans are served.
    has_leftovers: true,
    per_namespace: &[
        SCANS,
        "compliancesuites.compliance.openshift.io",
        "compliancecheckresults.compliance.openshift.io",
    ],
    assess,
};

pub(super) async fn judge(run: &Run<'_>, installs: &Installs<Flags>) -> Judged {
    let default = Flags::default().operator_namespace;
    let installed =
        installs.found.iter().map(|install| &install.flags.operator_namespace).find(|home| **home != default);
    let home = match run.options.operator_namespace.as_ref().or(installed) {
        Some(home) => home.clone(),
        None => operator_namespace(run.connection, &run.namespaces).await.unwrap_or(default.clone()),
    };
    let check = async |flags: Flags, namespaces| {
        let flags = Flags { namespaces, operator_namespace: home.clone(), ..flags };
        check(&ScanStatus::new(flags), run.connection, run.now).await
    };
    let judged = Judged::by_namespace(installs, |flags| &flags.namespaces, &run.namespaces, check).await;
    Judged { flags: (home != default).then(|| format!("--operator-namespace={home}")).into_iter().collect(), ..judged }
}

/// The operator keeps a scan's volume in its own namespace, and records that in the scan's status. Until it has, the
/// best guess is its usual namespace if it is there, and otherwise that of a scan.
pub async fn operator_namespace(connection: &Connection, namespaces: &Namespaces) -> Option<Arc<str>> {
    #[derive(Deserialize)]
    struct Scan {
        status: Status,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Status {
        results_storage: Storage,
    }

    #[derive(Deserialize)]
    struct Storage {
        namespace: String,
    }

    let (mut recorded, mut homes) = (None, Vec::new());
    for source in
        namespaces.sources(&Resource::new("compliance.openshift.io", "v1alpha1", "ComplianceScan", "compliancescans"))
    {
        let each = |scan: ObjectRef, json: &str| {
            let storage = serde_json::from_str::<Scan>(json).map(|scan| scan.status.results_storage);
            recorded = recorded.take().or(storage.ok().and_then(|it| namespace_name(&it.namespace).ok()));
            homes.extend(scan.key().namespace.clone());
        };
        // The check lists the scans again, and reports a failure.
        let _ = connection.read_json(&source, each).await;
    }
    if recorded.is_some() {
        return recorded;
    }
    let (usual, mut is_there) = (Flags::default().operator_namespace, false);
    let deployments = Resource::new("apps", "v1", "Deployment", "deployments");
    let operator = Source::one(deployments, Name::namespaced(usual.clone(), "compliance-operator"));
    let _ = connection.read_json(&operator, |_, _| is_there = true).await;
    if is_there || homes.contains(&usual) { Some(usual) } else { homes.into_iter().next() }
}

fn assess(Subject { finding, commands, judged, .. }: &Subject) -> Option<(Severity, Fix)> {
    let repair = |advice, repair| {
        let words =
            ["scan-status-ctl", "run", "--once", repair].into_iter().chain(judged.flags.iter().map(String::as_str));
        commands.in_namespace(advice, &words.collect::<Vec<_>>())
    };
    let (severity, advice) = match Reason::parse(finding.reason)? {
        Reason::CheckCountWrong if finding.action.is_some() => {
            return Some((Warning, repair("Correct the count.", "--repair=check-count")));
        }
        Reason::SuiteStatusWrong if finding.action.is_some() => {
            return Some((Warning, repair("Correct the suite's status.", "--repair=suite-status")));
        }
        Reason::CheckCountWrong | Reason::SuiteStatusWrong => {
            (Warning, "It can't be corrected safely now, for the reason in the message.")
        }
        Reason::OrphanedPod => (Info, "Delete the pod. It can never run."),
        Reason::NoMatchingNodes => (Warning, "Make the scan match a node, and rescan."),
        Reason::BindingOutdated => (Warning, "Correct what the binding refers to, so that changes reach its suite."),
        Reason::StallsUnknown => (Info, "Check again with the objects that the message names."),
        Reason::ScanFailed => (Error, "Remove the cause of the error, and rescan."),
        Reason::BindingNotReady | Reason::ProfileBundleNotValid | Reason::TailoredProfileNotReady => {
            (Error, "Correct what the message names. No scan is created from it until then.")
        }
        Reason::ScannerPodFailed | Reason::AggregatorPodFailed | Reason::FailedPod => {
            (Error, "Have the operator replace the pod, in the way that the message says is safe.")
        }
        Reason::ContainerOOMKilled => {
            (Error, "Keep the container within its memory, as the message says, and replace its pod.")
        }
        Reason::ContainerCrashLooping | Reason::InitContainerStuck => {
            (Error, "Find out why the container can't finish.")
        }
        Reason::ContainerNotCreated => (Error, "See what the pod waits for."),
        Reason::ImagePullFailing => (Error, "Check the image's name, the pull secret and any mirror."),
        Reason::PodUnschedulable => (Error, "Give the pod a node that it can run on."),
        Reason::PodRefused => (Error, "Change the quota or the policy that refuses the pod."),
        Reason::PodMissing => (Error, "Find out why the pod is not created."),
        Reason::ResultsVolumePending => (Error, "Set a StorageClass that works, and replace the claim."),
        Reason::ResultsVolumeMissing => (Error, "Have the operator create the claim again."),
        Reason::ResultConfigMapMissing => (Error, "Restart the scan, unless the operator runs in another namespace."),
        Reason::NodeCordoned => (Error, "Uncordon the node, or let the scan continue without it."),
        Reason::NodeNotReady => (Error, "Bring the node back, or delete it."),
        Reason::NodeMissing => {
            (Error, "Get the scan going without the node, in the way that the message says is safe.")
        }
        Reason::PodNotRunning => (Error, "Find out why the kubelet does not run the pod."),
        Reason::PodTerminating => (Error, "Find out what keeps the pod from being deleted."),
        Reason::UploadStuck => (Error, "Find out why the scanner pod can't upload its report."),
        Reason::InvalidSetting => (Error, "Correct the setting."),
        Reason::ScanRemovedWhileRunning => (Error, "Put the scan back in spec.scans, and remove it once it is DONE."),
        Reason::OperatorUnavailable => (Error, "Get the operator running again."),
        Reason::NoProgress if matches!(finding.due, Due::After(_)) => (
            Warning,
            "This may have only just begun. If it is the same in a few minutes, see what the operator is doing.",
        ),
        Reason::NoProgress | Reason::DeletionStuck => (Error, "See what the operator is doing."),
        Reason::CheckCountCorrect
        | Reason::NothingToCount
        | Reason::NotSettled
        | Reason::SuiteNotReady
        | Reason::SuiteStatusCorrect => return None,
    };
    let steps: Vec<_> = finding.detail.iter().filter_map(|line| Step::parse(line)).collect();
    Some((severity, fix(advice, &steps, commands)))
}

/// The plan's commands as one line, up to the first that has to wait for a person. The notes join the advice.
pub fn fix(advice: &str, steps: &[Step], commands: &Commands) -> Fix {
    let cluster_flags = commands.run("", &[]).command.unwrap_or_default();
    let shown = |step: &Step| match step {
        Step::Kubectl(_) => format!("{step} {cluster_flags}").trim_end().to_owned(),
        Step::Note(note) => note.clone(),
        Step::Warning(warning) => format!("Warning: {warning}"),
    };
    let is_note = |step: &&Step| !matches!(step, Step::Kubectl(_));
    let (notes, rest) = steps.split_at(steps.iter().take_while(is_note).count());
    let (now, later) = rest.split_at(rest.iter().take_while(|step| !is_note(step)).count());
    let later = later.chunk_by(|one, other| !is_note(&one) && !is_note(&other));
    let line = |steps: &[Step]| steps.iter().map(shown).collect::<Vec<_>>().join(" && ");
    let sentences = [advice.to_owned()].into_iter().chain(notes.iter().map(shown)).chain(later.map(line));
    Fix { advice: sentences.collect::<Vec<_>>().join(" "), command: (!now.is_empty()).then(|| line(now)) }
}
