//! Explains one object, by the rule for its kind.

mod age;
mod rules;

use outrigger_common::{Diagnosis, Fatal, ObjectRef};

use crate::{deletion, label::full_label, lookup::Lookup, reader::Reader};

/// `wanted` has the resource and the name that the user typed.
pub async fn explain(reader: &Reader, wanted: &ObjectRef) -> Result<Diagnosis, Fatal> {
    let diagnosis = at_one_time(reader, wanted).await?;
    match reader.much_later() {
        Some(later) => Ok(age::qualify(diagnosis, &at_one_time(&later, wanted).await?)),
        None => Ok(diagnosis),
    }
}

async fn at_one_time(reader: &Reader, wanted: &ObjectRef) -> Result<Diagnosis, Fatal> {
    let lookup = Lookup::new(reader, wanted);
    let root = match reader.get(wanted.resource(), wanted.key().clone()).await {
        Ok(Some(object)) => rules::explain(&lookup, &object).await?,
        Ok(None) => deletion::leftovers(&lookup).await.ok_or_else(|| format!("there is no {}", full_label(wanted)))?,
        Err(error) => deletion::unreadable(&lookup, &error).await.ok_or(error)?,
    };
    Ok(lookup.finish(root))
}
