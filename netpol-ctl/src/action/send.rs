//! Sends a write to a policy, or the dry runs that it waits for.

use outrigger_common::{Cause, Error, ObjectRef, Source, Writer};

use super::{Edit, Write};
use crate::objects::quota::{QUOTAS, Quota};

pub async fn write(
    Write { set, generation, policy, edit, dry_run_first }: &Write,
    writer: &Writer,
) -> Result<(), Error> {
    if dry_run_first.is_empty() {
        writer.for_desired_state((set.uid(), generation));
        return send(policy, edit, writer).await;
    }
    for (policy, edit) in dry_run_first {
        let admitted = writer.dry_run(async |writer| send(policy, edit, writer).await).await;
        admitted.map_err(|error| error.context(format_args!("a dry run of policy {} failed", policy.name())))?;
    }
    match dry_run_first.iter().filter(|(_, edit)| matches!(edit, Edit::Create(_))).count() {
        0 | 1 => Ok(()),
        creates => require_room(policy.namespace().unwrap_or_default(), creates, writer).await,
    }
}

/// A dry run uses up no quota, so it does not show whether several policies fit.
async fn require_room(namespace: &str, creates: usize, writer: &Writer) -> Result<(), Error> {
    let quotas: Vec<Quota> = match writer.list(&Source::in_namespace(QUOTAS, namespace)).await {
        // Few namespaces have such a quota, and to wait for the permission would leave all of them open.
        Err(error) if error.cause == Cause::Forbidden => Vec::new(),
        quotas => quotas?,
    };
    let refusal = quotas.iter().find_map(|quota| quota.refusal(creates));
    refusal.map_or(Ok(()), |why| Err(Error::new(Cause::Refused, why)))
}

async fn send(policy: &ObjectRef, edit: &Edit, writer: &Writer) -> Result<(), Error> {
    let place = policy.key();
    match edit {
        Edit::Create(declared) => writer.create(policy, &declared.body(None, place)).await,
        Edit::Update(stored, declared) | Edit::Adopt(stored, declared) => {
            writer.patch(policy, &stored.body(place), &declared.body(Some(stored), place)).await.map(drop)
        }
        Edit::Delete(_) => writer.delete(policy).await,
    }
}
