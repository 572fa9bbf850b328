//! olm-csv-ctl: Subscriptions that are stuck. One that is stuck blocks every upgrade in its namespace.

use olm_csv_ctl::{Flags, OlmCsv, reason};
use outrigger_common::{Diagnosis, FailedWatch, Finding, Step, check, kinds};

use super::{Rules, Run, installs::Judged};
use crate::installed::Installs;

const SUBSCRIPTIONS: &str = "subscriptions.operators.coreos.com";
const CSVS: &str = "clusterserviceversions.operators.coreos.com";

pub(super) const RULES: Rules = Rules {
    installed_with: Some(SUBSCRIPTIONS),
    has_leftovers: false,
    per_namespace: &[SUBSCRIPTIONS, CSVS],
    assess: |_| None,
};

pub(super) async fn judge(run: &Run<'_>, installs: &Installs<Flags>) -> Judged {
    let check = async |flags: Flags, namespaces| {
        let backup_namespace = run.options.backup_namespace.clone().or(flags.backup_namespace);
        check(&OlmCsv::new(Flags { namespaces, backup_namespace, ..flags }), run.connection, run.now).await
    };
    Judged::by_namespace(installs, |flags| &flags.namespaces, &run.namespaces, check).await
}

/// The controller leaves a pending approval and a condition that has only just become stale alone, so that they change
/// no exit code. Here they are `info`.
pub fn is_worth_showing(left_alone: &Finding<()>) -> bool {
    matches!(left_alone.reason, reason::APPROVAL_PENDING | reason::STALE_CONDITION)
}

/// The backups matter only for a delete. Each of the other watches can reveal a fault that no other does.
pub fn only_serves_a_repair(watch: &FailedWatch) -> bool {
    watch.source.resource().is(&kinds::CONFIG_MAPS)
}

/// The report has the fix in a field of its own, so of that only the commands that read are repeated.
pub(super) fn detail(mut diagnosis: Diagnosis) -> Vec<String> {
    if let Some(fix) = &mut diagnosis.root_cause_mut().fix {
        fix.advice.clear();
        fix.steps.retain(|step| matches!(step, Step::Inspect(_)));
    }
    olm_csv_ctl::detail(&diagnosis)
}
