//! Makes one write. It reads the object again, backs it up, and then writes with preconditions.

use std::{
    path::Path,
    rc::Rc,
    time::{Duration, Instant},
};

use outrigger_common::{Cause, Error, ObjectRef, Write, Writer};
use serde_json::{json, value::RawValue};

use super::backup;
use crate::{
    owner::{self, State},
    reader::{Object, Reader},
};

/// Finding a finalizer's controller lists every workload, so the result is reused for one second.
const WRITES_WITH_OWN_LOOKUP: usize = 20;
const SHARED_LOOKUP_LASTS: Duration = Duration::from_secs(1);

/// The writes of one step.
pub struct Writes<'a> {
    /// `None` in a dry run, which stores nothing.
    backup_dir: Option<&'a Path>,
    lookups: Reader,
    looked_at: Instant,
    count: usize,
}

impl<'a> Writes<'a> {
    pub fn new(reader: &Reader, backup_dir: Option<&'a Path>) -> Self {
        Self { backup_dir, lookups: reader.again(), looked_at: Instant::now(), count: 0 }
    }

    /// A conflict means that the cluster is no longer as the plan saw it.
    pub async fn make(&mut self, action: &Write, planned: &ObjectRef) -> Result<(), Error> {
        let writer = Writer::standalone(self.lookups.origin.connection.clone(), self.backup_dir.is_none());
        match action {
            Write::CreateNamespace => writer.create(planned, &json!({})).await,
            Write::Delete => {
                self.save(&writer, planned).await?;
                writer.delete(planned).await
            }
            Write::RemoveFinalizer(finalizer) => {
                let object = self.still_abandoned(planned, finalizer).await?;
                self.save(&writer, &object.id).await?;
                let before = &object.metadata.finalizers;
                let after: Vec<_> = before.iter().filter(|name| *name != finalizer).collect();
                let views = [json!({"metadata": {"finalizers": before}}), json!({"metadata": {"finalizers": after}})];
                writer.patch(&object.id, &views[0], &views[1]).await.map(drop)
            }
        }
    }

    async fn still_abandoned(&mut self, planned: &ObjectRef, finalizer: &str) -> Result<Rc<Object>, Error> {
        let changed = || Error::new(Cause::Conflict, format!("{planned} or its controller changed after the decision"));
        let object: Option<Rc<Object>> = self.lookups.again().get(planned.resource(), planned.key().clone()).await?;
        let object =
            object.filter(|now| now.id.uid() == planned.uid() && now.id.is_terminating()).ok_or_else(changed)?;
        self.count += 1;
        let is_stale = self.count <= WRITES_WITH_OWN_LOOKUP || self.looked_at.elapsed() > SHARED_LOOKUP_LASTS;
        if is_stale {
            self.lookups = self.lookups.again();
        }
        let is_missing = owner::find(&self.lookups, &object, finalizer).await.state == State::Missing;
        if is_stale {
            self.looked_at = Instant::now();
        }
        let has_it = object.metadata.finalizers.iter().any(|name| name == finalizer);
        if is_missing && has_it { Ok(object) } else { Err(changed()) }
    }

    async fn save(&self, writer: &Writer, object: &ObjectRef) -> Result<(), Error> {
        let Some(folder) = self.backup_dir else { return Ok(()) };
        let whole: Box<RawValue> = writer.fetch(object).await?;
        backup::save(folder, object, whole.get())
            .map_err(|error| Error::new(Cause::Refused, format!("cannot save it in {}: {error}", folder.display())))
    }
}
