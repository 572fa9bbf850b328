//! A kind that has no rule is judged by its conditions alone, as kstatus does.

use outrigger_common::{Command, Diagnosis, Fix, ObjectRef, text::enumerated};

use super::{described, fine, reason, with_help};
use crate::{lookup::Lookup, reason::deletion::NOT_DELETED, signs};

const MOST_NAMED: usize = 6;

pub async fn explain(lookup: &Lookup<'_>, id: &ObjectRef) -> Diagnosis {
    if let Some(trouble) = trouble(lookup, id).await {
        return trouble;
    }
    let whole = signs::status(lookup, id).await;
    let conditions = whole.iter().flat_map(|whole| &whole.fields.status.conditions).filter(|it| !it.type_().is_empty());
    let warnings = lookup.warnings.of(lookup, id).await;
    let quiet = warnings.is_some_and(|events| events.is_empty()).then_some("It has no recent Warning Events.");
    let kind = &id.resource().kind;
    if conditions.clone().any(|it| it.is("Ready", "True")) {
        let limit = format!("There is no rule for the kind {kind}, so only its conditions and Events were examined.");
        return fine(id, "reports that it is Ready").evidence([limit]).evidence(quiet);
    }
    let listed = enumerated(conditions.map(|it| format!("{}={}", it.type_(), it.status())), MOST_NAMED);
    let conditions =
        if listed.is_empty() { "It has no conditions.".to_owned() } else { format!("Its conditions are {listed}.") };
    let fix = Fix::new(format!("There is no rule for the kind {kind}, so look at it yourself:"))
        .inspect(Command::on("describe", id));
    Diagnosis::new(id, NOT_DELETED, "is not being deleted, and may or may not work")
        .evidence([conditions])
        .evidence(quiet)
        .fix(fix)
}

/// `None` if its status reports neither a failure nor work in progress.
pub async fn trouble(lookup: &Lookup<'_>, id: &ObjectRef) -> Option<Diagnosis> {
    let whole = signs::status(lookup, id).await?;
    let status = &whole.fields.status;
    let is_reconciling = status.find("Reconciling", "True").is_some();
    // Flux sets Ready to Unknown while it works, and to False when an attempt has failed.
    let is_only_busy =
        is_reconciling && status.find("Ready", "Unknown").is_some() && status.find("Stalled", "True").is_none();
    if status.has_trouble() && !is_only_busy {
        return Some(described(id, reason::CONDITION_FAILING, "reports a problem"));
    }
    if status.is_behind(whole.metadata.generation) {
        let fix = Fix::new("If this lasts, see whether its controller runs, and read that controller's log.");
        return Some(Diagnosis::new(id, reason::IN_PROGRESS, "waits for its controller").fix(fix));
    }
    is_reconciling.then(|| with_help(id, reason::IN_PROGRESS, "is being reconciled"))
}
