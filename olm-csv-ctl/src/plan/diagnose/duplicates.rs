//! Two Subscriptions that name one package.

use outrigger_common::{Command, Fix, Readable, text::quoted};

use crate::{
    objects::Subscription,
    plan::{Finding, changes::Change, reason, view::View},
};

/// Each Subscription that has no CSV while another names the same package.
pub fn plan(view: &View) -> Vec<Finding> {
    let duplicate = |subscription: &Readable<Subscription>| {
        let all = view.subscribers_of(&subscription.package);
        let twin = all.iter().find(|twin| twin.object != subscription.object)?;
        let message = format!("Subscription {} also names package {}", twin.name(), quoted(&subscription.package));
        let fix = match view.kept_instead_of(subscription) {
            None => Fix::new("Keep this one, which is the oldest, and delete the other.")
                .inspect(Command::on("describe", twin.object)),
            Some(kept) => {
                let fix = Fix::new(format!("Delete this one, and keep Subscription {}.", kept.name()));
                view.offer(fix, &Change::DeleteDuplicate { surplus: subscription, kept })
                    .caution("First make sure that the one that you keep has the channel and the source that you want.")
            }
        };
        (!view.has_installed_csv(subscription))
            .then(|| view.blocked(subscription.object, reason::DUPLICATE_SUBSCRIPTIONS, &message, fix))
    };
    view.subscriptions.iter().filter_map(duplicate).collect()
}
