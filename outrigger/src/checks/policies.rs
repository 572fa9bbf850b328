//! netpol-ctl: NetworkPolicies that differ from their NetworkPolicySet.

use std::sync::Arc;

use netpol_ctl::{Flags, Netpol, Reason};
use outrigger_common::check;

use super::{Rules, Run, Subject, installs::Judged};
use crate::{
    fix::Fix,
    installed::Installs,
    report::Severity::{self, Error, Info, Warning},
};

pub(super) const RULES: Rules = Rules {
    installed_with: Some("networkpolicysets.outrigger.dev"),
    has_leftovers: true,
    per_namespace: &["networkpolicies.networking.k8s.io", "namespaces"],
    assess,
};

pub(super) async fn judge(run: &Run<'_>, installs: Installs<Flags>) -> Judged {
    let own = own_namespace(&installs);
    let flags = own.iter().map(|own| format!("--own-namespace={own}")).collect();
    let controller = Netpol::new(own.map(|own_namespace| Flags { own_namespace }).unwrap_or_default());
    Judged::by_first(check(&controller, run.connection, run.now).await, installs, flags)
}

/// The namespace of the installed controller, unless that is the default.
pub fn own_namespace(installs: &Installs<Flags>) -> Option<Arc<str>> {
    let (install, default) = (installs.found.first()?, Flags::default().own_namespace);
    let named = Some(install.flags.own_namespace.clone()).filter(|own| *own != default);
    named.or(install.workload.key().namespace.clone()).filter(|own| *own != default)
}

fn assess(subject @ Subject { finding, commands, .. }: &Subject) -> Option<(Severity, Fix)> {
    let apply = || {
        subject
            .run_once("netpol-ctl", "Apply every set, in all of its namespaces. With -v, this report shows the diffs.")
    };
    let list_sets = |advice| commands.run(advice, &["kubectl", "describe", "networkpolicysets.outrigger.dev"]);
    Some(match Reason::parse(finding.reason)? {
        Reason::Missing | Reason::Drifted | Reason::LabelChanged => (Error, apply()),
        Reason::Unmanaged | Reason::Undeclared | Reason::Deselected => (Warning, apply()),
        Reason::Conflict => {
            let advice = "Find out who manages this policy. Then delete it, rename the policy in the set, or give the set adopt: true.";
            (Error, commands.kubectl(advice, "get", &["-o", "yaml", "--show-managed-fields"]))
        }
        Reason::WriteFailed => (Error, list_sets("Resolve the failure that the set's status names.")),
        Reason::PruneHeld | Reason::WriteHeld => {
            (Warning, list_sets("Fix the other policy in this namespace, which could not be written."))
        }
        Reason::NothingSelected => {
            (Warning, list_sets("Correct the set's namespaceSelector, or give it policies: []."))
        }
        Reason::InvalidSpec => (Error, commands.kubectl("Correct the field that the message names.", "edit", &[])),
        Reason::LeftoverPolicies => (
            Warning,
            commands.kubectl("Delete the policies that it left behind, or set onDeselect: Delete.", "describe", &[]),
        ),
        Reason::MissingLabel => {
            (Warning, commands.kubectl("Label the namespaces that status.missingLabels lists.", "describe", &[]))
        }
        Reason::Kept | Reason::Orphaned => (
            Info,
            commands.kubectl(
                "The policy still applies to traffic. Delete it only if the namespace no longer needs it.",
                "delete",
                &[],
            ),
        ),
        Reason::Unreadable => subject.unreadable(),
        Reason::AsDeclared
        | Reason::NotOurs
        | Reason::Reconciled
        | Reason::Progressing
        | Reason::Suspended
        | Reason::Terminating
        | Reason::FieldOmitted
        | Reason::AmbiguousCidr
        | Reason::Events
        | Reason::Status => return None,
    })
}
