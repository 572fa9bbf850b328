//! Everything that is read to answer one question.

use std::{collections::BTreeSet, rc::Rc};

use jiff::Timestamp;
use outrigger_common::{CachedReads, Error, ObjectRef, Source, kinds::LEASES};

use super::{
    access::Accesses,
    class::Class,
    install::{self, Record},
    lease::Lease,
    names::Vocabulary,
    question::{Ignored, Question},
    rbac::Rbac,
    workload::{self, Workload},
};

pub struct Facts<'a> {
    pub question: &'a Question,
    pub class: Option<&'a Class>,
    pub now: Timestamp,
    pub vocabulary: Vocabulary,
    pub accesses: Accesses,
    pub workloads: Vec<Rc<Workload>>,
    /// Without the heartbeats of nodes.
    pub leases: Vec<Rc<Lease>>,
    pub crd: Option<Rc<Record>>,
    pub csvs: Vec<Rc<Record>>,
    pub failures: Vec<Error>,
}

impl<'a> Facts<'a> {
    pub async fn read(
        reads: &CachedReads,
        rbac: &Rbac,
        question: &'a Question,
        class: Option<&'a Class>,
        now: Timestamp,
    ) -> Self {
        let vocabulary = Vocabulary::new(&question.resource, &question.finalizer);
        let (accesses, mut failures) = (Accesses::new(rbac, question, &vocabulary), rbac.failures.clone());
        let (crd, mut csvs) = install::of_resource(reads, &question.resource, &mut failures).await;
        let leases = Source::all(LEASES).with_fields("metadata.namespace!=kube-node-lease");
        let leases = reads.list(leases, Lease::parse).await;
        failures.extend(leases.error.clone());
        let mut leases = leases.objects.clone();
        let mut workloads = workload::all(reads, &accesses.namespaces(), &mut failures).await;
        for Ignored { kind, name } in &question.hints.ignored_workloads {
            let is_it =
                |id: &ObjectRef| id.key() == name && kind.as_ref().is_none_or(|kind| *kind == id.resource().kind);
            workloads.retain(|workload| !is_it(&workload.id) && !workload.was_made_by(name));
            leases.retain(|lease| !lease.may_belong_to(name));
            csvs.retain(|csv| !is_it(&csv.id));
        }
        let unused = unused_accounts(&accesses, &workloads);
        workloads.extend(unused);
        Self { question, class, now, vocabulary, accesses, workloads, leases, crd, csvs, failures }
    }

    pub fn leases_of(&self, workload: &'a Workload) -> impl Iterator<Item = &Rc<Lease>> {
        self.leases.iter().filter(|lease| lease.may_belong_to(workload.id.key()))
    }

    /// Why it is not running, as the end of a sentence.
    pub fn trouble(&self, workload: &'a Workload) -> Option<String> {
        let held: Vec<_> = self.leases_of(workload).map(|lease| lease.is_held(self.now)).collect();
        let has_stopped = !held.is_empty() && !held.contains(&true);
        workload.trouble.clone().or(has_stopped.then(|| "has stopped renewing its Lease".to_owned()))
    }
}

fn unused_accounts(accesses: &Accesses, workloads: &[Rc<Workload>]) -> Vec<Rc<Workload>> {
    let used: BTreeSet<_> = workloads.iter().map(|one| (one.id.namespace(), one.service_account.as_str())).collect();
    let named = accesses
        .0
        .iter()
        .filter(|(subject, access)| subject.is_service_account() && (access.is_named() || access.is_named_elsewhere));
    let unused = named.filter(|(account, _)| !used.contains(&(Some(&account.namespace), &account.name)));
    unused.map(|(account, _)| Workload::of_unused_account(&account.namespace, &account.name).into()).collect()
}
