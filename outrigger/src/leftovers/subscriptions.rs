//! ClusterServiceVersions that no Subscription names. They run, and get no upgrades.

use olm_csv_ctl::{CSVS, SUBSCRIPTIONS};
use outrigger_common::{Diagnosis, Source};

use super::{Leftover, Survey};
use crate::{fix, olm::Subscription, reason::leftover::NO_SUBSCRIPTION};

pub async fn find(survey: &Survey<'_>) -> Vec<Leftover> {
    let mut found = Vec::new();
    for csv in survey.objects.iter().filter(|it| it.id.resource().is(&CSVS) && !it.id.is_terminating()) {
        // OLM installs its own package server without a Subscription.
        if csv.metadata.label("olm.copiedFrom").is_some() || csv.id.name() == "packageserver" {
            continue;
        }
        let subscriptions =
            survey.lookup.listing::<Subscription>(Source::within(SUBSCRIPTIONS, csv.id.namespace())).await;
        // A Subscription that has lost its link is for the olm check.
        let may_have_one = subscriptions.error.is_some()
            || subscriptions.objects.iter().any(|it| it.installs(csv) || it.fields.status.installed.is_none());
        if !may_have_one && !survey.may_be_installing(&csv.id, csv.metadata.creation_timestamp) {
            let fix = NO_SUBSCRIPTION.fix().inspect(fix::outrigger("uninstall").object(&csv.id));
            found.push(
                Diagnosis::new(&csv.id, NO_SUBSCRIPTION, "no Subscription names it, so it gets no upgrades")
                    .fix(fix)
                    .into(),
            );
        }
    }
    found
}
