//! Compares the workloads, and says who the controller is, or who else could be.

use std::{cmp::Reverse, collections::BTreeSet};

use outrigger_common::{
    Name, ObjectRef, Resource,
    kinds::is_built_in,
    label::{full_label, label},
};

use super::{
    access::Level,
    answer::{Owner, State},
    class::Fit,
    facts::Facts,
    rbac,
    standing::{Candidate, Likeness, Standing},
};

/// Further workloads are only counted.
const MOST_DESCRIBED: usize = 3;

/// An operator can be installed in each of thousands of namespaces. Of the instances that have no permission on an
/// object, only the likeliest can decide its answer.
const MOST_ELSEWHERE: usize = 20;

/// Leaves out the workloads that nothing ties to the question, so that no later question has to judge them again.
pub fn without_unrelated(mut facts: Facts) -> Facts {
    let mut workloads = std::mem::take(&mut facts.workloads);
    workloads.retain(|workload| Candidate::new(&facts, workload).standing > Standing::Unrelated);
    facts.workloads = workloads;
    facts
}

/// The workloads, and the ServiceAccounts that none of them uses. Each has the likeliest first.
fn ranked(facts: &Facts) -> (Vec<Candidate<'_>>, Vec<Candidate<'_>>) {
    let all = facts.workloads.iter().map(|workload| Candidate::new(facts, workload));
    let mut all: Vec<_> = all.filter(|candidate| candidate.standing > Standing::Unrelated).collect();
    all.sort_by_key(|candidate| Reverse(rank(candidate)));
    let (departed, mut found): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.workload.is_unused_account());
    for candidate in &mut found {
        compare_with_departed(candidate, &departed);
    }
    found.sort_by_key(|candidate| Reverse(rank(candidate)));
    (found, departed)
}

/// The namespaces whose workloads could decide the answer for an object in any other.
pub fn telling_namespaces(facts: &Facts) -> BTreeSet<&str> {
    let ((found, departed), mut namespaces) = (ranked(facts), BTreeSet::new());
    let (mut running, mut down, mut unused) = (0, 0, 0);
    for Candidate { workload, access, .. } in found.iter().chain(&departed) {
        let count = match workload {
            _ if workload.is_unused_account() => &mut unused,
            _ if facts.trouble(workload).is_none() => &mut running,
            _ => &mut down,
        };
        *count += usize::from(!access.may_update());
        namespaces.extend(workload.id.namespace().filter(|_| access.may_update() || *count <= MOST_ELSEWHERE));
    }
    namespaces
}

pub fn of(facts: &Facts) -> Owner {
    let (found, departed) = ranked(facts);
    match (controllers(facts, &found), facts.csvs.first()) {
        (Some(controllers), _) => describe(facts, &controllers),
        (None, Some(csv))
            if facts.vocabulary.is_own_finalizer() && found.iter().all(|it| it.standing < Standing::Suspect) =>
        {
            let evidence =
                format!("{} owns the CRD, but its controller's Deployment does not exist.", full_label(&csv.id));
            Owner::new(State::Down, vec![csv.id.clone()], vec![evidence])
        }
        (None, _) => doubts(facts, &found, &departed).unwrap_or_else(|| absence(facts, &found, &departed)),
    }
}

fn rank(candidate: &Candidate) -> impl Ord + use<> {
    let Candidate { standing, fit, access, identities, likeness, .. } = candidate;
    (*standing, *fit == Fit::Serves, access.may_update(), *identities, *likeness)
}

/// A ServiceAccount that no workload uses shows where the controller was. Its siblings do not stand in for it.
fn compare_with_departed(candidate: &mut Candidate, departed: &[Candidate]) {
    let outranks = |account: &&Candidate| {
        let is_better = account.standing == Standing::Identified
            || account.likeness > candidate.likeness
            || (account.likeness.has_role && !candidate.likeness.has_role);
        account.workload.id.namespace() == candidate.workload.id.namespace()
            && account.standing >= Standing::Suspect
            && (is_better || account.standing > candidate.standing.max(Standing::Likely))
    };
    let Some(account) = departed.iter().find(outranks).filter(|_| candidate.identities == 0) else { return };
    let Likeness { is_namesake, has_role, .. } = candidate.likeness;
    let has_other_work = candidate.has_another_job || !has_role || candidate.access.controls_another_group;
    let (access, shares_role) = (&candidate.access, candidate.access.role == account.access.role);
    // With a role of its own for the whole API group, it may be the operator's next install.
    let may_succeed_it =
        is_namesake || access.has_status() || (access.level == Level::Group && has_role && !shares_role);
    let is_sibling =
        has_other_work && !may_succeed_it && (access.is_named() || access.is_named_elsewhere || !access.may_update());
    if is_sibling {
        candidate.standing = candidate.standing.min(Standing::Bystander);
        candidate.evidence.insert(0, format!("the controller ran as {}", label(&account.workload.id)));
    } else if candidate.standing < Standing::Permitted || shares_role {
        candidate.standing = candidate.standing.min(Standing::Suspect);
    }
}

/// The best candidates, the running ones first. `None` if the evidence does not tell them from others.
fn controllers<'a>(facts: &Facts, found: &'a [Candidate<'a>]) -> Option<Vec<&'a Candidate<'a>>> {
    let best = found.first().filter(|best| best.standing >= Standing::Likely)?;
    let is_running = |candidate: &Candidate| facts.trouble(candidate.workload).is_none();
    // Two installs of one operator are both its controller, even if less is known of the one that runs.
    let is_peer = |other: &&Candidate| {
        let is_another_install = other.standing == Standing::Identified && other.access.may_update();
        rank(other) == rank(best)
            || (is_another_install && other.fit == best.fit && !is_running(best) && is_running(other))
    };
    let (mut peers, rest): (Vec<_>, Vec<_>) = found.iter().partition(is_peer);
    // Others can run the same program as a sidecar.
    peers.sort_by_key(|peer| (!is_running(peer), !facts.vocabulary.names_the_controller(peer.workload.id.name())));
    let running = peers.iter().filter(|peer| is_running(peer)).count();
    let may_replace_it = |other: &&Candidate| {
        other.standing >= Standing::Permitted
            && other.access.has_status()
            && other.access.role != best.access.role
            && is_running(other)
    };
    let is_certain = match best.standing {
        Standing::Likely => peers.len() == 1,
        Standing::Permitted => running == 0 || running == peers.len(),
        _ => true,
    };
    (is_certain && (running > 0 || !rest.iter().any(may_replace_it))).then_some(peers)
}

fn describe(facts: &Facts, controllers: &[&Candidate]) -> Owner {
    let troubles: Vec<_> = controllers.iter().map(|it| facts.trouble(it.workload)).collect();
    let sentences = controllers.iter().zip(&troubles).take(MOST_DESCRIBED).map(|(candidate, trouble)| {
        let state = trouble.as_deref().unwrap_or("is ready");
        format!("{} {state}: {}.", full_label(&candidate.workload.id), candidate.evidence.join("; "))
    });
    let state = if troubles.contains(&None) { State::Running } else { State::Down };
    let mut owner =
        Owner::new(state, controllers.iter().map(|it| it.workload.id.clone()).collect(), sentences.collect());
    owner.lacks_permission = facts.failures.is_empty() && !controllers.iter().any(|it| it.access.may_update());
    owner.evidence.extend(
        owner.lacks_permission.then(|| format!("No RBAC rule lets it update {} here.", facts.question.resource)),
    );
    owner
}

/// `None` if nothing suggests a controller that was not found.
fn doubts(facts: &Facts, found: &[Candidate], departed: &[Candidate]) -> Option<Owner> {
    let (hints, mut owner) = (&facts.question.hints, Owner::new(State::Unknown, Vec::new(), Vec::new()));
    let workloads = found.iter().filter(|it| it.standing >= Standing::Suspect).map(|suspect| {
        let id = &suspect.workload.id;
        (id.clone(), format!("{} could be the controller: {}.", full_label(id), suspect.evidence.join("; ")))
    });
    for (place, (id, sentence)) in workloads.chain(users(facts)).enumerate() {
        owner.workloads.push(id);
        owner.evidence.extend((place < MOST_DESCRIBED).then_some(sentence));
    }
    let rest = owner.workloads.len().saturating_sub(MOST_DESCRIBED);
    let bound = if facts.is_abridged { "at least " } else { "" };
    owner.evidence.extend((rest > 0).then(|| format!("So could {bound}{rest} more.")));
    if let Some(lease) = facts.named_leases.iter().find(|it| it.is_held(facts.now) && !facts.is_any_workloads(it)) {
        owner.evidence.push(format!("{} is still being renewed, by {}.", full_label(&lease.id), lease.holder()));
    }
    let ran_here = departed.iter().any(|account| account.standing == Standing::Identified);
    if hints.may_run_outside && !ran_here {
        let class = facts.class.as_ref().map(|class| format!(" for {}", class.name)).unwrap_or_default();
        owner
            .evidence
            .push(format!("No workload of {}{class} was found, but it can run outside the cluster.", hints.operator));
    }
    let Owner { evidence, failure, .. } = Owner::unread(facts.failures.clone());
    owner.evidence.extend(evidence);
    owner.failure = failure;
    (!owner.evidence.is_empty()).then_some(owner)
}

/// A controller outside the cluster logs in as a user, who may have its permissions through a group. People are
/// seldom allowed to write a status.
fn users(Facts { question, accesses, .. }: &Facts) -> impl Iterator<Item = (ObjectRef, String)> {
    accesses.of_users_and_groups().filter_map(|(subject, access)| {
        let is_like_a_controller = if is_built_in(&question.resource.group) {
            access.may_update() && access.has_related_group
        } else {
            access.names_subresource || access.level == Level::Group
        };
        let is_outside = !subject.name.starts_with("system:serviceaccounts");
        if !is_outside || !is_like_a_controller || question.hints.ignored_users.contains(&subject.name) {
            return None;
        }
        let (kind, role) = (subject.kind.to_lowercase(), label(access.role.as_ref()?));
        let resource = Resource::discovered(rbac::GROUP, "v1", &subject.kind, &format!("{kind}s"));
        let sentence = format!(
            "The {kind} {} could be a controller outside the cluster: {role} gives it a controller's permissions on {}.",
            subject.name, question.resource
        );
        Some((ObjectRef::named(resource, Name::cluster(&*subject.name)), sentence))
    })
}

fn absence(facts: &Facts, found: &[Candidate], departed: &[Candidate]) -> Owner {
    let mut evidence = vec!["No workload, user or Lease is tied to this finalizer.".to_owned()];
    if let Some(account) = departed.first().filter(|account| account.standing >= Standing::Likely) {
        evidence.push(format!("{} may update the object, but no workload uses it.", full_label(&account.workload.id)));
    }
    if let Some(package) = facts.crd.as_ref().and_then(|crd| crd.install.package()).filter(|_| facts.csvs.is_empty()) {
        evidence.push(format!("The CRD came with the OLM package {package}, and no CSV owns it any more."));
    }
    evidence.extend(found.iter().take(MOST_DESCRIBED).filter_map(|bystander| {
        Some(format!("{} only has permission: {}.", full_label(&bystander.workload.id), bystander.evidence.first()?))
    }));
    Owner::new(State::Missing, Vec::new(), evidence)
}
