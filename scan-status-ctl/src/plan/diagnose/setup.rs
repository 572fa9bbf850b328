//! Scans that never start: a binding that gives no suite, and profiles that the operator can't use.

use outrigger_common::{
    Command, Diagnosis, Fix, ObjectRef, Readable, Reason, Resource, Source, Store, Stored, text, text::excerpt,
};

use super::trouble;
use crate::{
    objects::{
        BUNDLES, Binding, Content, ContentState, PROFILES, Reference, SCAN_SETTINGS, TAILORED_PROFILES, Workload,
    },
    plan::{
        View,
        changes::{Offer, Plain},
        reason,
        stall::{Stall, since},
    },
    state::beside,
};

pub fn of_binding(view: View, object: &ObjectRef, binding: &Binding) -> Vec<Stall> {
    if binding.is_suspended || object.is_terminating() {
        return Vec::new();
    }
    let lookup = Lookup { view, binding: object };
    let profiles = binding.profiles.iter().filter_map(|profile| lookup.profile(profile));
    let causes = profiles.chain(binding.setting.as_deref().and_then(|setting| lookup.setting(setting)));
    // The operator leaves a binding Ready when an edit of it can't be carried out.
    let (reason, state, time) = if binding.is_ready {
        (reason::BINDING_OUTDATED, "is Ready, but changes no longer reach its suite".to_owned(), None)
    } else {
        (reason::BINDING_NOT_READY, format!("has not been Ready{}", since(binding.since)), binding.since)
    };
    let waiting = Diagnosis::waiting(object, state);
    let with_cause = |(cause, fix)| Stall::new(reason, cause, fix).holding_up(waiting.clone()).since(time);
    let stalls: Vec<_> = causes.map(with_cause).collect();
    if !stalls.is_empty() || binding.is_ready {
        return stalls;
    }
    let says = if binding.message.is_empty() {
        "has no status".to_owned()
    } else {
        format!("says {}", excerpt(&binding.message))
    };
    let unseen = lookup.unseen(binding).map(|unseen| format!(" ({unseen})")).unwrap_or_default();
    let waiting = Diagnosis::waiting(object, format!("{}, and {says}{unseen}", waiting.state));
    vec![waiting_for_operator(view, reason, waiting, binding.since)]
}

pub fn of_bundle(view: View, object: &ObjectRef, bundle: &Content) -> Vec<Stall> {
    let Some(link) = unusable(object, bundle) else { return Vec::new() };
    let reason = reason::PROFILE_BUNDLE_NOT_VALID;
    let parsers = view.state.pods.readable().filter(|pod| pod.workload == Workload::ProfileParser);
    let mut parsers = parsers.filter(|pod| *pod.owner == *object.name() && !pod.object.is_terminating());
    let stall = if bundle.state == ContentState::Invalid {
        let fix = Fix::new("correct its contentImage or contentFile").offer(&Plain::Edit(object));
        Stall::new(reason, link, fix)
    } else if let Some((pod, trouble)) =
        parsers.find_map(|pod| Some((pod.object, pod.value.trouble_at(view.context.now)?.0)))
    {
        Stall::new(reason, trouble::link(pod, trouble), trouble::investigate(pod, trouble)).holding_up(link)
    } else {
        waiting_for_operator(view, reason, link, bundle.since)
    };
    vec![stall.since(bundle.since)]
}

pub fn of_tailored_profile(view: View, object: &ObjectRef, profile: &Content) -> Vec<Stall> {
    let Some(link) = unusable(object, profile) else { return Vec::new() };
    let reason = reason::TAILORED_PROFILE_NOT_READY;
    let stall = match profile.state {
        ContentState::Invalid => Stall::new(reason, link, correct(object)),
        _ => waiting_for_operator(view, reason, link, profile.since),
    };
    vec![stall.since(profile.since)]
}

/// The reason stays that of the object's kind, whatever the cause.
fn waiting_for_operator(view: View, reason: Reason, link: Diagnosis, time: Option<jiff::Timestamp>) -> Stall {
    Stall { reason, ..view.waiting_for_operator(reason, link, time) }
}

fn unusable(object: &ObjectRef, content: &Content) -> Option<Diagnosis> {
    let invalid = if object.resource().is(&BUNDLES) { "is INVALID" } else { "is in ERROR" };
    let state = match content.state {
        _ if object.is_terminating() => return None,
        ContentState::Usable => return None,
        ContentState::Invalid => format!("{invalid}: {}", excerpt(&content.error)),
        ContentState::Pending => format!("has been PENDING{}", since(content.since)),
    };
    Some(Diagnosis::waiting(object, state))
}

fn correct(object: &ObjectRef) -> Fix {
    Fix::new(format!("correct the {}", object.resource().kind)).offer(&Plain::Edit(object))
}

/// Follows the references of one binding, as the operator does.
#[derive(Clone, Copy)]
struct Lookup<'a> {
    view: View<'a>,
    binding: &'a ObjectRef,
}

impl<'a> Lookup<'a> {
    fn profile(self, Reference { kind, name }: &Reference) -> Option<(Diagnosis, Fix)> {
        let state = self.view.state;
        match &**kind {
            "TailoredProfile" => match self.get(&state.tailored_profiles, name) {
                Some(profile) => Some((unusable(profile.object, &profile)?, correct(profile.object))),
                None => self.missing(TAILORED_PROFILES, &state.tailored_profiles, name),
            },
            "Profile" => {
                // A bundle names its profiles after itself, and creates none until it has been parsed.
                let label = self.get(&state.profiles, name).and_then(|profile| profile.value.bundle.as_deref());
                let is_source = |bundle: &str| label.map_or(name.starts_with(&format!("{bundle}-")), |it| it == bundle);
                let bundles = state.bundles.in_namespace(self.namespace()).filter_map(Stored::readable);
                let broken = bundles.filter(|bundle| is_source(bundle.name())).find_map(|it| unusable(it.object, &it));
                let broken = broken.filter(|_| !self.is_ready()).map(|link| {
                    let fix = Fix::new("fix the ProfileBundle first").inspect(Command::on("describe", &link.object));
                    (link, fix)
                });
                broken.or_else(|| self.missing(PROFILES, &state.profiles, name))
            }
            _ => {
                let state =
                    format!("lists {name} as a {}, and not as a Profile or TailoredProfile", text::quoted(kind));
                Some((Diagnosis::waiting(self.binding, state), correct(self.binding)))
            }
        }
    }

    fn setting(self, name: &str) -> Option<(Diagnosis, Fix)> {
        let settings = &self.view.state.scan_settings;
        let Some(setting) = self.get(settings, name) else { return self.missing(SCAN_SETTINGS, settings, name) };
        let state = match setting.invalid_role()? {
            "@all" => "has both @all and another entry in roles".to_owned(),
            role => format!("has {} in roles, which allows 1 to 39 letters, digits and dashes", text::quoted(role)),
        };
        Some((Diagnosis::waiting(setting.object, state), correct(setting.object)))
    }

    fn missing<T>(self, kind: Resource, store: &Store<T>, name: &str) -> Option<(Diagnosis, Fix)> {
        let object = ObjectRef::named(kind.clone(), beside(self.binding, name));
        let list = Command::kubectl(&["get", &kind.to_string(), "-n", self.namespace()]);
        let fix = Fix::new("create it, or correct its name in the binding")
            .inspect(list)
            .note("To correct the name:")
            .offer(&Plain::Edit(self.binding));
        (self.can_read(kind) && store.get(object.key()).is_none())
            .then(|| (Diagnosis::waiting(&object, "does not exist"), fix))
    }

    /// Names the first kind that we can't read, and the binding's references to it.
    fn unseen(self, binding: &Binding) -> Option<String> {
        let profiles = binding.profiles.iter().map(|profile| (&*profile.kind, &*profile.name));
        let references = profiles.chain(binding.setting.as_deref().map(|name| ("ScanSetting", name)));
        let mut unread =
            [PROFILES, TAILORED_PROFILES, SCAN_SETTINGS].into_iter().filter(|it| !self.can_read(it.clone()));
        unread.find_map(|resource| {
            let of_kind = references.clone().filter(|(kind, _)| *kind == &*resource.kind);
            let names: Vec<_> = of_kind.map(|(_, name)| name).collect();
            let (kind, names) = (&resource.kind, names.join(" or "));
            (!names.is_empty()).then(|| format!("{resource} cannot be read, so {kind} {names} may not exist"))
        })
    }

    fn can_read(self, kind: Resource) -> bool {
        self.view.context.status(&Source::in_namespace(kind, self.namespace())).is_synced()
    }

    /// A bundle is PENDING again during each upgrade, which does not harm a binding that has its suite.
    fn is_ready(self) -> bool {
        self.get(&self.view.state.bindings, self.binding.name()).is_some_and(|binding| binding.is_ready)
    }

    fn get<T>(self, store: &'a Store<T>, name: &str) -> Option<Readable<'a, T>> {
        store.get(&beside(self.binding, name))?.readable()
    }

    fn namespace(self) -> &'a str {
        self.binding.namespace().unwrap_or_default()
    }
}
