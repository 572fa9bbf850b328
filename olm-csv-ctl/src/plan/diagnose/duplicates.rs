//! Two Subscriptions that name one package.

use outrigger_common::{Command, Readable, text::quoted};

use crate::{
    objects::Subscription,
    plan::{Finding, reason, view::View},
};

/// Each Subscription that has no CSV while another names the same package.
pub fn plan(view: &View) -> Vec<Finding> {
    let duplicate = |subscription: &Readable<Subscription>| {
        let twin =
            view.subscribers_of(&subscription.package).into_iter().find(|twin| twin.object != subscription.object)?;
        let has_csv = subscription.link.installed.as_deref().and_then(|name| view.csv_named(name)).is_some();
        let package = quoted(&subscription.package);
        let message = format!("Subscription {} also names package {package}", twin.name());
        let fix = reason::DUPLICATE_SUBSCRIPTIONS.fix().run(Command::on("delete", subscription.object));
        (!has_csv).then(|| view.blocked(subscription.object, reason::DUPLICATE_SUBSCRIPTIONS, &message, fix))
    };
    view.subscriptions.iter().filter_map(duplicate).collect()
}
