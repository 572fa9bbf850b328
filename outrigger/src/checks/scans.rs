//! scan-status-ctl: compliance scans that hang, or whose status is wrong.

use outrigger_common::Namespaces;
use scan_status_ctl::{Flags, Reason, ScanStatus};

use super::{Options, Rules, Subject};
use crate::{
    fix::Fix,
    report::Severity::{self, Error, Info, Warning},
};

const SCANS: &str = "compliancescans.compliance.openshift.io";

pub const RULES: Rules = Rules {
    installed_with: Some(SCANS),
    has_leftovers: false,
    per_namespace: &[
        SCANS,
        "compliancesuites.compliance.openshift.io",
        "compliancecheckresults.compliance.openshift.io",
    ],
    assess,
};

pub fn controller(namespaces: Namespaces, options: &Options) -> ScanStatus {
    ScanStatus::new(Flags { namespaces, ..flags(options) })
}

fn flags(options: &Options) -> Flags {
    let defaults = Flags::default();
    Flags { operator_namespace: options.operator_namespace.clone().unwrap_or(defaults.operator_namespace), ..defaults }
}

fn assess(Subject { finding, commands, options, .. }: &Subject) -> Option<(Severity, Fix)> {
    let repair = |advice, repair| {
        let home = options.operator_namespace.as_ref().map(|home| format!("--operator-namespace={home}"));
        commands
            .in_namespace(advice, &[&["scan-status-ctl", "run", "--once", repair], home.as_deref().as_slice()].concat())
    };
    // A scan's pods and volume are in the operator's namespace.
    let describe = |advice, resource| {
        let selector = format!("--selector=compliance.openshift.io/scan-name={}", finding.object.name());
        commands.run(advice, &["kubectl", "describe", resource, &selector, "-n", &flags(options).operator_namespace])
    };
    Some(match Reason::parse(finding.reason)? {
        Reason::CheckCountWrong | Reason::SuiteStatusWrong if finding.action.is_none() => {
            (Warning, Fix::advice("It can't be corrected safely now. Resolve what the message names first."))
        }
        Reason::CheckCountWrong => (Warning, repair("Correct the count.", "--repair=check-count")),
        Reason::SuiteStatusWrong => (Warning, repair("Correct the suite's status.", "--repair=suite-status")),
        Reason::ScannerPodFailed | Reason::AggregatorPodFailed | Reason::FailedPod => {
            let advice =
                "Delete the pod if that is safe. A suite that applies remediations does so when the scan ends.";
            (Error, repair(advice, "--repair=failed-pods"))
        }
        Reason::PodUnschedulable => (Error, describe("See why no node takes the pod, and make room for it.", "pods")),
        Reason::ImagePullFailing => {
            (Error, describe("Check the image's name, the pull secret and any mirror.", "pods"))
        }
        Reason::InitContainerStuck => (Error, describe("Read the pod's Events, and that container's log.", "pods")),
        Reason::ResultsVolumePending => {
            (Error, describe("See why the claim gets no volume.", "persistentvolumeclaims"))
        }
        Reason::ResultConfigMapMissing => (
            Error,
            Fix::advice(
                "If the operator runs in another namespace, pass --operator-namespace. Otherwise do as the message says.",
            ),
        ),
        Reason::NodeCordoned => {
            let patch = r#"--patch={"spec":{"strictNodeScan":false}}"#;
            (
                Error,
                commands.kubectl(
                    "Uncordon the node, or let the scan go on without it.",
                    "patch",
                    &["--type=merge", patch],
                ),
            )
        }
        Reason::ScanRemovedWhileRunning => {
            (Error, commands.kubectl("Put the scan back in spec.scans, and remove it once it is DONE.", "edit", &[]))
        }
        Reason::StallsUnknown => (Info, Fix::advice("Check again with the objects that the message names.")),
        Reason::CheckCountCorrect | Reason::NotSettled | Reason::SuiteNotReady | Reason::SuiteStatusCorrect => {
            return None;
        }
    })
}
