//! The result server and its claim. A scanner can't finish until it has uploaded its report there.

use outrigger_common::{Command, Diagnosis, Fix, ObjectRef, Readable, Stored, kinds::workload, text};

use super::{pods, trouble};
use crate::{
    objects::{CLAIMS, Claim, DEPLOYMENTS, Phase, Pod, Workload},
    plan::{
        blocker::Blocker,
        changes::{Change, Offer, Plain},
        reason,
        run::Run,
        stall::Stall,
    },
};

/// At most one cause. A claim can wait for its pod as well as a pod for its claim, and the scheduler says which.
pub fn diagnose(run: Run) -> Result<Vec<Stall>, Blocker> {
    if !run.scan.has_volume {
        return Ok(Vec::new());
    }
    let pod = run.awaited(Workload::ResultServer).next();
    let waits_for_volume = pod.as_ref().and_then(|pod| pod.value.scheduling_failure()).map(str::to_lowercase);
    let waits_for_volume = waits_for_volume.filter(|message| message.contains("volume"));
    let cause = match (&pod, waits_for_volume) {
        (Some(pod), Some(message)) => {
            let effect = Diagnosis::waiting(pod.object, "cannot be scheduled");
            let is_missing = message.contains("persistentvolumeclaim \"") && claim(run).is_none();
            let cause = pending_claim(run).or_else(|| is_missing.then(|| missing_claim(run).since(pod.since)));
            cause.map(|cause| cause.holding_up(effect)).or_else(|| unusable_volume(run, pod))
        }
        (Some(pod), None) if pod.scheduling_failure().is_some() => unschedulable(run, pod),
        (Some(pod), None) => pending_claim(run).or_else(|| of_pod(run, pod)),
        (None, _) => refused(run).or_else(|| pending_claim(run)),
    };
    cause.map_or_else(|| knows_claims(run).map(|()| Vec::new()), |cause| Ok(vec![cause]))
}

/// A scanner is running, but will have nowhere to upload to.
pub fn absent(run: Run) -> Option<Stall> {
    let is_needed = run.scan.phase == Phase::Running && run.scan.has_volume && run.scan.aggregates;
    if !is_needed || run.knows_pods().is_err() || run.awaited(Workload::ResultServer).next().is_some() {
        return None;
    }
    // A Deployment replaces its pod in seconds, and nothing says when the pod went.
    if knows_claims(run).is_ok() && claim(run).is_none() {
        return Some(missing_claim(run));
    }
    let server = deployment(run);
    let (state, fix) = match run.view.knows(&run.view.source(DEPLOYMENTS), &run.view.state.deployments) {
        Ok(()) if run.view.deployment(server.name()).is_none() => {
            let advice = "delete the scanner pods, so that the operator creates it again";
            ("does not exist", run.offer(Fix::new(advice), &Change::Relaunch))
        }
        known => {
            let unseen =
                known.err().map(|blocker| format!(", which are unknown because {blocker}")).unwrap_or_default();
            ("has no pod", Fix::new(format!("read its conditions{unseen}")).inspect(Command::on("describe", &server)))
        }
    };
    Some(Stall::new(reason::POD_MISSING, Diagnosis::waiting(&server, state), fix).holding_up(cannot_upload(run)))
}

/// Also for a settled scan, as it is why the run timed out and why the next will.
pub fn pending_claim(run: Run) -> Option<Stall> {
    let claim = claim(run).filter(|claim| claim.pending && run.scan.has_volume)?;
    let class = claim
        .storage_class
        .as_deref()
        .map_or("no StorageClass".to_owned(), |class| format!("StorageClass {}", text::quoted(class)));
    let (again, last_step) =
        if run.scan.phase == Phase::Done { ("rescan", Change::Rescan) } else { ("the scanner pods", Change::Relaunch) };
    // The operator never updates a claim, and a Pending one holds no data.
    let mut fix = run.edit("set rawResultStorage.storageClassName");
    fix.advice = format!("{}, then delete the claim and {again}; or provide a volume for it", fix.advice);
    let fix = run.offer(fix.offer(&Plain::DeleteEmpty(claim.object)), &last_step);
    let cause = Diagnosis::waiting(claim.object, format!("is Pending with {class}"));
    Some(Stall::new(reason::RESULTS_VOLUME_PENDING, cause, fix).since(claim.created))
}

fn missing_claim(run: Run) -> Stall {
    let cause = Diagnosis::waiting(&run.view.named(CLAIMS, run.object.name()), "does not exist");
    let fix = Fix::new("delete the scanner pods, so that the operator creates the claim again");
    let fix = run.offer(fix, &Change::Relaunch);
    Stall::new(reason::RESULTS_VOLUME_MISSING, cause, fix)
}

/// The claim is bound, or we can't read it. Tolerations are not to blame either way.
fn unusable_volume(run: Run, pod: &Readable<Pod>) -> Option<Stall> {
    let fix = Fix::new("see which nodes can attach the claim's volume")
        .inspect(Command::on("describe", &run.view.named(CLAIMS, run.object.name())));
    let cause = trouble::link(pod.object, pod.trouble()?);
    Some(Stall::new(reason::POD_UNSCHEDULABLE, cause, fix).since(pod.since))
}

fn unschedulable(run: Run, pod: &Readable<Pod>) -> Option<Stall> {
    let mut fix = move_server(run, "set rawResultStorage.nodeSelector and rawResultStorage.tolerations");
    fix.advice.push_str("; or make room");
    let cause = trouble::link(pod.object, pod.trouble()?);
    Some(Stall::new(reason::POD_UNSCHEDULABLE, cause, fix).since(pod.since))
}

/// By default the server runs on a control plane node, where many storage drivers don't.
fn of_pod(run: Run, pod: &Readable<Pod>) -> Option<Stall> {
    let mut stall = pods::of_pod(run, pod)?;
    if stall.reason == reason::CONTAINER_NOT_CREATED {
        let moved = move_server(run, "set rawResultStorage.nodeSelector");
        stall.fix.advice = format!("{}; if its node can't mount the volume, {}", stall.fix.advice, moved.advice);
        stall.fix = stall.fix.note("If its node has no driver for the volume, move the server:").steps(moved.steps);
    }
    Some(stall)
}

/// The operator never updates the Deployment either.
fn move_server(run: Run, advice: &str) -> Fix {
    let (mut fix, server) = (run.edit(advice), deployment(run));
    fix.advice = format!("{}, then delete Deployment {} and the scanner pods", fix.advice, server.name());
    run.offer(fix.offer(&Plain::DeleteEmpty(&server)), &Change::Relaunch)
}

fn refused(run: Run) -> Option<Stall> {
    let server = run.view.deployment(deployment(run).name()).filter(|_| run.needs(Workload::ResultServer))?;
    let refusal = server.value.problem.as_ref().filter(|it| matches!(it, workload::Problem::PodsRefused { .. }))?;
    let cause = Diagnosis::waiting(server.object, refusal.to_string());
    let fix = Fix::new("change the quota or the policy that refuses it, and the scan continues by itself")
        .inspect(Command::on("describe", server.object));
    Some(Stall::new(reason::POD_REFUSED, cause, fix).holding_up(cannot_upload(run)).since(refusal.since()))
}

fn cannot_upload(run: Run) -> Diagnosis {
    Diagnosis::waiting(run.object, "has no result server")
}

fn deployment(run: Run) -> ObjectRef {
    run.view.named(DEPLOYMENTS, &format!("{}-rs", run.object.name()))
}

fn claim(run: Run<'_>) -> Option<Readable<'_, Claim>> {
    run.view.state.claims.get(run.view.named(CLAIMS, run.object.name()).key()).and_then(Stored::readable)
}

fn knows_claims(run: Run) -> Result<(), Blocker> {
    run.view.knows(&run.view.source(CLAIMS), &run.view.state.claims)
}
