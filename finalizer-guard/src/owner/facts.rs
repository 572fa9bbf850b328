//! Everything that is read to answer one question.
//!
//! Thousands of namespaces can wait for one operator. So every workload is judged once, with the permissions that it
//! has in all namespaces. For one namespace, only those that its RoleBindings name are added.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::Arc,
};

use jiff::Timestamp;
use outrigger_common::{Error, ObjectRef, Source, kinds::LEASES};

use super::{
    Owners,
    access::Accesses,
    class::Class,
    install::{self, Record},
    lease::Lease,
    names::Vocabulary,
    question::{Ignored, Question},
    rbac::Rbac,
    workload::Workload,
    workloads::{Selection, in_namespace},
};

type Leases = BTreeMap<Option<Arc<str>>, Vec<Rc<Lease>>>;

#[derive(Clone)]
pub struct Facts {
    pub question: Question,
    pub class: Option<Class>,
    pub now: Timestamp,
    pub vocabulary: Rc<Vocabulary>,
    pub accesses: Accesses,
    /// By namespace and name, and then the unused ServiceAccounts.
    pub workloads: Vec<Rc<Workload>>,
    /// Those that are named for the resource or the finalizer.
    pub named_leases: Vec<Rc<Lease>>,
    pub crd: Option<Rc<Record>>,
    pub csvs: Vec<Rc<Record>>,
    pub failures: Vec<Error>,
    /// Whether `workloads` lacks some of the least likely.
    pub is_abridged: bool,
    /// By namespace, and without the heartbeats of nodes.
    leases: Rc<Leases>,
    selection: Rc<Selection>,
    unused_accounts: Rc<Vec<Rc<Workload>>>,
}

impl Facts {
    pub async fn read(owners: &Owners, rbac: &Rbac, question: Question, class: Option<Class>) -> Self {
        let (reads, vocabulary) = (&owners.reads, Vocabulary::new(&question.resource, &question.finalizer));
        let (accesses, mut failures) = (Accesses::new(rbac, &question, &vocabulary), rbac.failures.clone());
        let (crd, mut csvs) = install::of_resource(reads, &question.resource, &mut failures).await;
        let leases = Source::all(LEASES).with_fields("metadata.namespace!=kube-node-lease");
        let leases = reads.list(leases, Lease::parse).await;
        failures.extend(leases.error.clone());
        let mut leases = leases.objects.clone();
        let selection = owners.workloads.select(reads, accesses.namespaces()).await;
        failures.extend_from_slice(&selection.failures);
        for ignored in &question.hints.ignored_workloads {
            leases.retain(|lease| !lease.may_belong_to(&ignored.name));
            csvs.retain(|csv| !ignored.is(&csv.id));
        }
        let mut by_namespace = Leases::new();
        for lease in &leases {
            by_namespace.entry(lease.id.key().namespace.clone()).or_default().push(lease.clone());
        }
        let mut named_leases = leases;
        named_leases.retain(|lease| lease.is_named_for(&question));
        let mut workloads = selection.workloads.clone();
        workloads.retain(|workload| !is_ignored(&question, workload));
        let unused_accounts = Rc::new(unused_accounts(&accesses, &workloads));
        workloads.extend_from_slice(&unused_accounts);
        Self {
            question,
            class,
            now: owners.now,
            vocabulary: vocabulary.into(),
            accesses,
            workloads,
            named_leases,
            crd,
            csvs,
            failures,
            is_abridged: false,
            leases: by_namespace.into(),
            selection,
            unused_accounts,
        }
    }

    #[must_use]
    pub fn abridged(&self, namespaces: &BTreeSet<&str>) -> Self {
        let mut facts = self.clone();
        facts.workloads.retain(|workload| workload.id.namespace().is_some_and(|it| namespaces.contains(it)));
        Self { is_abridged: facts.workloads.len() < self.workloads.len(), ..facts }
    }

    /// The same question about an object in `namespace`.
    pub async fn within(&self, owners: &Owners, rbac: &Rbac, namespace: &str) -> Self {
        let mut facts = self.clone();
        facts.question.object.namespace = Some(namespace.into());
        facts.accesses.add_namespace(rbac, &facts.question, &self.vocabulary);
        let Some(affected) = facts.accesses.affected_namespaces() else {
            return Box::pin(Self::read(owners, rbac, facts.question, facts.class)).await;
        };
        let mut accounts = facts.workloads.split_off(self.workloads.partition_point(|it| !it.is_unused_account()));
        for namespace in &affected {
            let mut running =
                owners.workloads.add(&owners.reads, &self.selection, namespace, &mut facts.failures).await;
            running.retain(|workload| !is_ignored(&self.question, workload));
            replace(&mut facts.workloads, namespace, running);
            replace(&mut accounts, namespace, in_namespace(&self.unused_accounts, namespace).to_vec());
        }
        facts.workloads.append(&mut accounts);
        facts
    }

    pub fn is_any_workloads(&self, lease: &Lease) -> bool {
        let beside = in_namespace(&self.selection.workloads, lease.id.namespace().unwrap_or_default());
        let mut running = beside.iter().chain(&self.workloads).filter(|workload| !workload.is_unused_account());
        running.any(|workload| lease.may_belong_to(workload.id.key()) && !is_ignored(&self.question, workload))
    }

    /// Why it is not running, as the end of a sentence.
    pub fn trouble(&self, workload: &Workload) -> Option<String> {
        let beside = self.leases.get(&workload.id.key().namespace).into_iter().flatten();
        let own = beside.filter(|lease| lease.may_belong_to(workload.id.key()));
        let held: Vec<_> = own.map(|lease| lease.is_held(self.now)).collect();
        let has_stopped = !held.is_empty() && !held.contains(&true);
        workload.trouble.clone().or(has_stopped.then(|| "has stopped renewing its Lease".to_owned()))
    }
}

impl Ignored {
    fn is(&self, id: &ObjectRef) -> bool {
        *id.key() == self.name && self.kind.as_ref().is_none_or(|kind| *kind == id.resource().kind)
    }
}

fn is_ignored(question: &Question, workload: &Workload) -> bool {
    question.hints.ignored_workloads.iter().any(|it| it.is(&workload.id) || workload.was_made_by(&it.name))
}

fn replace(sorted: &mut Vec<Rc<Workload>>, namespace: &str, mut new: Vec<Rc<Workload>>) {
    sorted.retain(|it| it.id.namespace() != Some(namespace));
    let mut later = sorted.split_off(sorted.partition_point(|it| it.id.namespace() < Some(namespace)));
    sorted.append(&mut new);
    sorted.append(&mut later);
}

fn unused_accounts(accesses: &Accesses, workloads: &[Rc<Workload>]) -> Vec<Rc<Workload>> {
    let used: BTreeSet<_> = workloads.iter().map(|one| (one.id.namespace(), one.service_account.as_str())).collect();
    let named = accesses
        .general()
        .filter(|(subject, access)| subject.is_service_account() && (access.is_named() || access.is_named_elsewhere));
    let unused = named.filter(|(account, _)| !used.contains(&(Some(&account.namespace), &account.name)));
    unused.map(|(account, _)| Workload::of_unused_account(&account.namespace, &account.name).into()).collect()
}
