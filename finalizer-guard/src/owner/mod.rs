//! Finds the controller that removes a finalizer, and whether it is running. Kubernetes records neither.
//!
//! ```text
//! workloads, RBAC, Leases, the CRD, ──► each workload's standing ──► a controller?  yes ──► Running or Down
//! managedFields, the class, hints                                    no ──► a suspect?  ──► Unknown, or else Missing
//! ```
//!
//! The guard, `check`, `why` and `unstick` all ask here. Naming a controller takes evidence that is specific to the
//! resource and the finalizer. Only `Missing` lets anything write, so any suspect or failed read is enough for `Unknown`.

mod access;
mod answer;
mod class;
mod facts;
mod install;
mod lease;
mod names;
mod question;
mod rbac;
mod standing;
mod verdict;
mod workload;
mod workloads;

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use jiff::Timestamp;
use outrigger_common::{CachedReads, Name, Resource};

pub use self::{
    answer::{Owner, State},
    lease::Lease,
    question::{Hints, Ignored, KnownWorkload, Question, Traces},
};
use self::{class::Class, facts::Facts, rbac::Rbac, workloads::Workloads};

/// Answers questions about the cluster as it was when it was first read.
pub struct Owners {
    reads: Rc<CachedReads>,
    now: Timestamp,
    rbac: RefCell<Option<Rc<Rbac>>>,
    workloads: Workloads,
    /// With each answer that holds for any namespace, the facts behind it.
    answers: RefCell<BTreeMap<(Question, Option<Class>), Answer>>,
}

type Answer = (Owner, Option<Rc<General>>);

struct General {
    all: Facts,
    abridged: Facts,
}

/// The kinds of which an answer reads every object.
pub fn listed_kinds() -> impl Iterator<Item = Resource> {
    rbac::KINDS.into_iter().chain(workloads::FEW).chain(workloads::MANY)
}

impl Owners {
    pub fn new(reads: Rc<CachedReads>, now: Timestamp) -> Self {
        Self { reads, now, rbac: RefCell::default(), workloads: Workloads::default(), answers: RefCell::default() }
    }

    pub async fn find(&self, mut question: Question) -> Owner {
        let (rbac, last_write) = (self.rbac().await, question.traces.last_write.take());
        let class = match Class::of(&self.reads, &question).await {
            Ok(class) => class,
            Err(error) => return Owner::unread(vec![error]),
        };
        // Thousands of objects can wait for one operator. Their answers differ only where RBAC tells them apart.
        let Name { namespace, name } = question.object;
        question.object = Name {
            namespace: namespace.filter(|namespace| rbac.grants_in(namespace, &question.resource)),
            name: if rbac.lists_name(&name) { name } else { "".into() },
        };
        let adder = question.traces.adder.clone();
        Owner { adder, ..self.answer(&rbac, (question, class)).await.0.unless_written(last_write, self.now) }
    }

    async fn answer(&self, rbac: &Rbac, key: (Question, Option<Class>)) -> Answer {
        if let Some(known) = self.answers.borrow().get(&key) {
            return known.clone();
        }
        let (mut question, class) = key.clone();
        let answer = if let Some(namespace) = question.object.namespace.take()
            && let (_, Some(general)) = Box::pin(self.answer(rbac, (question.clone(), class.clone()))).await
        {
            let mut owner = verdict::of(&general.abridged.within(self, rbac, &namespace).await);
            // This answer lets a finalizer be removed without anyone being asked, so it rests on every workload.
            if owner.state == State::Missing && general.abridged.is_abridged {
                owner = verdict::of(&Box::pin(general.all.within(self, rbac, &namespace)).await);
            }
            (owner, None)
        } else {
            let all = verdict::without_unrelated(Facts::read(self, rbac, question, class).await);
            (
                verdict::of(&all),
                Some(Rc::new(General { abridged: all.abridged(&verdict::telling_namespaces(&all)), all })),
            )
        };
        self.answers.borrow_mut().insert(key, answer.clone());
        answer
    }

    async fn rbac(&self) -> Rc<Rbac> {
        if let Some(rbac) = &*self.rbac.borrow() {
            return rbac.clone();
        }
        let rbac = Rc::new(Rbac::read(&self.reads).await);
        self.rbac.borrow_mut().insert(rbac).clone()
    }
}
