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

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use jiff::Timestamp;
use outrigger_common::{CachedReads, Name};

pub use self::{
    answer::{Owner, State},
    lease::Lease,
    question::{Hints, Ignored, KnownWorkload, Question, Traces},
};
use self::{class::Class, facts::Facts, rbac::Rbac};

/// Answers questions about the cluster as it was when it was first read.
pub struct Owners {
    reads: Rc<CachedReads>,
    now: Timestamp,
    rbac: RefCell<Option<Rc<Rbac>>>,
    answers: RefCell<BTreeMap<(Question, Option<Class>), Owner>>,
}

impl Owners {
    pub fn new(reads: Rc<CachedReads>, now: Timestamp) -> Self {
        Self { reads, now, rbac: RefCell::default(), answers: RefCell::default() }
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
        let (adder, key) = (question.traces.adder.clone(), (question, class));
        let known = self.answers.borrow().get(&key).cloned();
        let owner = if let Some(owner) = known {
            owner
        } else {
            let owner = verdict::of(&Facts::read(&self.reads, &rbac, &key.0, key.1.as_ref(), self.now).await);
            self.answers.borrow_mut().insert(key, owner.clone());
            owner
        };
        Owner { adder, ..owner.unless_written(last_write, self.now) }
    }

    async fn rbac(&self) -> Rc<Rbac> {
        if let Some(rbac) = &*self.rbac.borrow() {
            return rbac.clone();
        }
        let rbac = Rc::new(Rbac::read(&self.reads).await);
        self.rbac.borrow_mut().insert(rbac).clone()
    }
}
