//! Makes one write. It reads the object again, backs it up, and then writes with preconditions.

use std::{path::PathBuf, rc::Rc};

use finalizer_guard::owner::Owner;
use outrigger_common::{Cause, Error, ObjectRef, Write, Writer};
use serde_json::json;

use super::{options::Options, readers::Readers};
use crate::{backup, deletion::removal, owner, reader::Object};

/// In a busy cluster, finding a finalizer's controller lists every pod. So later writes share a result for one second.
const WRITES_WITH_OWN_LOOKUP: usize = 20;

/// The writes of one step.
pub struct Writes<'a> {
    options: &'a Options,
    readers: &'a mut Readers,
    count: usize,
}

impl<'a> Writes<'a> {
    pub fn new(readers: &'a mut Readers, options: &'a Options) -> Self {
        Self { options, readers, count: 0 }
    }

    /// Returns the backup, if there is one. A conflict means that the cluster is no longer as the plan saw it.
    pub async fn make(&mut self, action: &Write, planned: &ObjectRef) -> Result<Option<PathBuf>, Error> {
        let writer = Writer::standalone(self.readers.latest().origin.connection.clone(), self.options.dry_run);
        match action {
            Write::CreateNamespace => writer.create(planned, &json!({})).await.map(|()| None),
            Write::Delete => {
                let backup = self.save(&writer, planned).await?;
                writer.delete(planned).await.map(|()| backup)
            }
            Write::RemoveFinalizer(finalizer) => {
                let object = self.still_abandoned(planned, finalizer).await?;
                let backup = self.save(&writer, &object.id).await?;
                removal::remove(&writer, &object, finalizer).await.map(|()| backup)
            }
        }
    }

    async fn still_abandoned(&mut self, planned: &ObjectRef, finalizer: &str) -> Result<Rc<Object>, Error> {
        let changed = || Error::new(Cause::Conflict, format!("{planned} or its controller changed after the decision"));
        let object: Option<Rc<Object>> =
            self.readers.latest().again().get(planned.resource(), planned.key().clone()).await?;
        let object =
            object.filter(|now| now.id.uid() == planned.uid() && now.id.is_terminating()).ok_or_else(changed)?;
        self.count += 1;
        let is_stale = self.count <= WRITES_WITH_OWN_LOOKUP || !self.readers.is_fresh();
        let reader = if is_stale { self.readers.next().await } else { self.readers.latest() };
        let Owner { state, failure, .. } = owner::find(&reader, &object, finalizer).await;
        // --controller-gone answers for what this user can't see, and not for a read that would work the next time.
        if let Some(error) = failure.filter(|error| !error.is_terminal()) {
            return Err(error);
        }
        self.readers.have_read();
        let has_it = object.metadata.finalizers.iter().any(|name| name == finalizer);
        if self.options.counts_as_gone(state, finalizer) && has_it { Ok(object) } else { Err(changed()) }
    }

    async fn save(&self, writer: &Writer, object: &ObjectRef) -> Result<Option<PathBuf>, Error> {
        if self.options.dry_run {
            return Ok(None);
        }
        backup::save(writer, &self.options.backup_dir, object).await.map(Some)
    }
}
