//! netpol-ctl: NetworkPolicies that differ from their NetworkPolicySet.

use std::sync::Arc;

use netpol_ctl::{Flags, Netpol, reason};
use outrigger_common::{Command, Fix, Severity, check};

use super::{Rules, Run, Subject, installs::Judged};
use crate::installed::Installs;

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

fn assess(subject @ Subject { finding, .. }: &Subject) -> Option<(Severity, Fix)> {
    let (object, fix) = (&finding.object, finding.reason.fix());
    let fix = match finding.reason {
        write if reason::WRITES.contains(&write) => subject.run_once("netpol-ctl"),
        reason::CONFLICT => fix.inspect(Command::on("get", object).args(&["-o", "yaml", "--show-managed-fields"])),
        failure if reason::FAILURES.contains(&failure) => {
            fix.inspect(Command::kubectl(&["describe", "networkpolicysets.outrigger.dev"]))
        }
        reason::INVALID_SPEC => fix.run(Command::on("edit", object)),
        reason::LEFTOVER_POLICIES | reason::MISSING_LABEL => fix.inspect(Command::on("describe", object)),
        reason::KEPT | reason::ORPHANED => fix.run(Command::on("delete", object)),
        _ => return None,
    };
    Some((finding.severity, fix))
}
