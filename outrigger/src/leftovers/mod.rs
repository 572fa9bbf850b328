//! What an uninstall has left behind, before anything waits for it.
//!
//! Each rule finds parts, with what ties them to an installation. `uninstalls` joins the parts that share a tie, so
//! that one uninstall is one finding.

mod finalizers;
mod helm_status;
mod installers;
mod servers;
mod subscriptions;
mod uninstalls;

use std::{cell::RefCell, collections::BTreeSet, rc::Rc, sync::Arc, time::Duration};

use jiff::Timestamp;
use outrigger_common::{Diagnosis, ObjectRef, Severity, text::enumerated};

use crate::{label::label, lookup::Lookup, reader::Object};

/// Until then, an install may still be creating its Service or pulling its image.
const INSTALL_TAKES: Duration = Duration::from_mins(10);

pub struct Leftover {
    pub severity: Severity,
    pub diagnosis: Diagnosis,
}

pub struct Leftovers {
    pub found: Vec<Leftover>,
    /// What was not judged, although it could be read.
    pub notes: Vec<String>,
    /// Whether something was left out because it is young.
    pub has_waited: bool,
}

struct Survey<'a> {
    lookup: &'a Lookup<'a>,
    objects: Vec<Rc<Object>>,
    waits_for_installs: bool,
    /// What was left out because it is young.
    young: RefCell<BTreeSet<String>>,
}

/// With no `namespaces`, it looks at the whole cluster. With `waits_for_installs`, what is only minutes old is left out.
pub async fn find(lookup: &Lookup<'_>, namespaces: &[Arc<str>], waits_for_installs: bool) -> Leftovers {
    let mut objects = Vec::new();
    for scope in namespaces.iter().map(|name| Some(&**name)).chain(namespaces.is_empty().then_some(None)) {
        objects.extend_from_slice(&lookup.everything(scope).await.objects);
    }
    let survey = Survey { lookup, objects, waits_for_installs, young: RefCell::default() };
    let (mut parts, down) = servers::find(&survey).await;
    let (abandoned, unknown) = finalizers::find(&survey).await;
    parts.extend(abandoned);
    if namespaces.is_empty() {
        parts.extend(installers::find(&survey).await);
    }
    let others = [down, helm_status::find(&survey), subscriptions::find(&survey).await];
    let found = uninstalls::join(parts).into_iter().chain(others.into_iter().flatten()).collect();
    let young = enumerated(survey.young.take(), 3);
    let has_waited = !young.is_empty();
    let young =
        has_waited.then(|| format!("an install or an upgrade may be in progress, so it is too early to judge {young}"));
    Leftovers { found, notes: unknown.into_iter().chain(young).collect(), has_waited }
}

impl Survey<'_> {
    fn may_be_installing(&self, object: &ObjectRef, since: Option<Timestamp>) -> bool {
        self.waits_for_installs && self.may_be_in_progress(object, INSTALL_TAKES, since)
    }

    fn may_be_in_progress(&self, object: &ObjectRef, takes: Duration, since: Option<Timestamp>) -> bool {
        let may_be = self.lookup.reader.is_within(takes, since);
        self.young.borrow_mut().extend(may_be.then(|| label(object)));
        may_be
    }
}

impl From<Diagnosis> for Leftover {
    fn from(diagnosis: Diagnosis) -> Self {
        Self { severity: diagnosis.reason.severity(), diagnosis }
    }
}
