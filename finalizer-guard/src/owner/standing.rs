//! What the evidence says of one workload, before it is compared with the others.

use outrigger_common::{
    kinds::{CRON_JOBS, is_built_in},
    label::label,
    text::glob,
};

use super::{
    access::{Access, Level},
    class::Fit,
    facts::Facts,
    names::{self, has_role_word, is_distinctive},
    question::{KnownWorkload, Question},
    workload::{Container, Workload},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Unrelated,
    /// It has permission, and something shows that it has another job.
    Bystander,
    Suspect,
    /// It has permission and looks like a controller. That is enough only if no other workload is as likely.
    Likely,
    /// It may update the resource's status, as its controller does and its clients don't.
    Permitted,
    /// Something names it as the controller.
    Identified,
}

/// What a workload's names suggest, the most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Likeness {
    /// As `widget-operator` is for Widgets.
    pub is_namesake: bool,
    /// How many words it shares with the resource and the finalizer.
    pub ties: usize,
    /// It has a word such as `operator`.
    pub has_role: bool,
}

pub struct Candidate<'a> {
    pub workload: &'a Workload,
    pub standing: Standing,
    /// Clauses, such as `it runs keda, which added the finalizer`.
    pub evidence: Vec<String>,
    pub access: Access,
    pub fit: Fit,
    /// How many things name it as the controller.
    pub identities: usize,
    pub likeness: Likeness,
    /// It runs the operator's program under the name of another job, or it is named as a webhook server is.
    pub has_another_job: bool,
    names: Vec<&'a str>,
}

impl<'a> Candidate<'a> {
    pub fn new(facts: &'a Facts, workload: &'a Workload) -> Self {
        let (vocabulary, names) = (&facts.vocabulary, workload.names());
        let access = facts.accesses.of_account(workload.id.namespace().unwrap_or_default(), &workload.service_account);
        let likeness = Likeness {
            is_namesake: names.iter().any(|name| vocabulary.names_the_controller(name)),
            ties: vocabulary.ties(&names),
            has_role: names.iter().any(|name| has_role_word(name)),
        };
        let does_other_work = |container: &Container| {
            let program = format!("{} {}", container.image, container.command.as_deref().unwrap_or_default());
            vocabulary.ties(&[&program]) > 0 && vocabulary.names_another_job(&container.name, &program)
        };
        let has_another_job = vocabulary.names_a_helper(workload.id.name())
            || (!workload.containers.is_empty() && workload.containers.iter().all(does_other_work));
        let fit = facts.class.as_ref().map_or(Fit::Unknown, |class| class.fit(workload));
        let (standing, evidence) = (Standing::Unrelated, Vec::new());
        let mut candidate =
            Self { workload, standing, evidence, access, fit, identities: 0, likeness, has_another_job, names };
        let identities = candidate.identities(facts);
        let (standing, clause) = match candidate.exclusion(facts) {
            Some(clause) if candidate.access.is_named() => (Standing::Bystander, Some(clause)),
            Some(_) => return candidate,
            None if identities.is_empty() => candidate.by_permission(facts),
            None => (Standing::Identified, None),
        };
        candidate.standing = standing.min(candidate.limit(facts));
        candidate.identities = identities.len();
        let identities = identities.into_iter().filter(|_| standing != Standing::Bystander);
        candidate.evidence = identities.chain(clause).chain(candidate.permission(facts)).collect();
        candidate
    }

    fn identities(&self, facts: &Facts) -> Vec<String> {
        let Facts { question, class, crd, csvs, .. } = facts;
        let (id, access, hints) = (&self.workload.id, &self.access, &question.hints);
        // A pattern or a domain can also match another operator of the same family.
        let may_be_it = access.is_named() || !access.controls_another_group;
        let is_known = |known: &KnownWorkload| self.is(known) && (may_be_it || !known.name.contains('*'));
        let by_hints = hints.controllers.iter().any(is_known);
        let adder = question.traces.adder.as_deref().filter(|adder| is_distinctive(adder) && self.runs(adder));
        // A GitOps tool adds the finalizers that are in a manifest.
        let is_mere_admin = access.may_update() && !access.is_named() && self.likeness.ties == 0;
        let adder = adder.filter(|_| !self.has_another_job && !is_mere_admin);
        let class = class.as_ref().filter(|class| {
            let is_its_finalizer =
                is_shared(facts) || class.makers().any(|it| names::contains(&question.finalizer, it));
            self.fit == Fit::Serves && is_its_finalizer && access.may_update() && !self.has_another_job
        });
        let lease = facts.named_leases.iter().find(|lease| lease.may_belong_to(id.key()));
        let lease = lease.filter(|_| may_be_it && !self.has_another_job && self.fits_finalizer(facts));
        let component = crd.as_ref().and_then(|crd| crd.install.component.as_deref());
        let component = component.filter(|it| is_distinctive(it) && access.is_named() && self.runs(it));
        let csv = csvs.iter().find(|csv| csv.id.namespace() == id.namespace() && csv.deployments == [id.name()]);
        let clauses = [
            class.map(|class| format!("it serves {}, which the object asks for", class.name)),
            adder.map(|adder| format!("it runs {adder}, which added the finalizer")),
            by_hints.then(|| format!("it has the name or the labels of {}", hints.operator)),
            lease.map(|lease| format!("its pod is the holder of {}", label(&lease.id))),
            component.filter(|_| self.fits_finalizer(facts)).map(|it| format!("the CRD is labelled as a part of {it}")),
            csv.filter(|_| self.fits_finalizer(facts))
                .map(|csv| format!("{} installs it, and owns the CRD", label(&csv.id))),
        ];
        clauses.into_iter().flatten().collect()
    }

    /// What shows that it is not the controller, whatever its permissions.
    fn exclusion(&self, facts: &Facts) -> Option<String> {
        let (hints, access, vocabulary) = (&facts.question.hints, &self.access, &facts.vocabulary);
        let is_any = |known: &[KnownWorkload]| known.iter().any(|known| self.is(known));
        let crd = facts.crd.as_ref().map(|crd| &crd.install);
        let other_package = crd.filter(|crd| crd.is_another_package_than(&self.workload.install));
        let is_own_account = vocabulary.names_a_helper(&self.workload.service_account);
        Some(if hints.is_per_namespace && !access.may_update() && access.is_named_elsewhere {
            "it serves other namespaces".to_owned()
        } else if self.fit == Fit::ServesAnother && is_shared(facts) {
            "it serves another class".to_owned()
        } else if is_any(&hints.controllers) {
            return None;
        } else if is_any(&hints.components) {
            format!("it is another part of {}", hints.operator)
        } else if vocabulary.names_a_helper(self.workload.id.name()) && !(access.has_status() && is_own_account) {
            "its name says that it has another job".to_owned()
        } else if !access.has_status() && vocabulary.is_own_finalizer() && !self.runs_the_adder(facts) {
            format!("the CRD belongs to the OLM package {}, and it belongs to another", other_package?.package()?)
        } else {
            return None;
        })
    }

    /// Who is the controller? This is for a workload that nothing names as such.
    fn as_controller(&self, facts: &Facts) -> Option<Standing> {
        let (Self { access, likeness, .. }, Question { resource, traces, hints, .. }) = (self, &facts.question);
        let is_custom = !is_built_in(&resource.group);
        let looks_like_one =
            likeness.has_role || self.names.iter().any(|name| facts.vocabulary.ends_in_a_subject(name));
        if !self.fits_finalizer(facts) || !looks_like_one {
            return None;
        }
        if is_custom && access.has_status() {
            return Some(Standing::Permitted);
        }
        let is_another_named = !hints.controllers.is_empty() || traces.adder.as_deref().is_some_and(is_distinctive);
        let is_likely = self.has_specific_permission(facts) && (likeness.is_namesake || !is_another_named);
        is_likely.then_some(Standing::Likely)
    }

    /// Many programs may update a Secret or a Service, so there the permission has to be on the finalizer's group too.
    /// An operator of something else is only a client, unless its name says otherwise.
    fn has_specific_permission(&self, facts: &Facts) -> bool {
        let access = &self.access;
        let is_specific = if is_built_in(&facts.question.resource.group) {
            access.may_update() && access.has_related_group
        } else {
            access.is_named()
        };
        is_specific && (self.likeness.ties > 0 || !access.controls_another_group)
    }

    /// Who else could be? This is what ties a workload that may update the object to it. An empty clause means that
    /// its permissions are the tie.
    fn tie(&self, facts: &Facts) -> Option<String> {
        let (Self { access, likeness, .. }, Question { resource, traces, .. }) = (self, &facts.question);
        let is_unexplained = !access.controls_another_group;
        let has_controllers_permissions = if is_built_in(&resource.group) {
            access.controls_related_group || (access.has_status() && is_unexplained)
        } else {
            access.has_status() || access.level == Level::Group
        };
        let adder = traces.adder.as_deref().filter(|_| self.runs_the_adder(facts));
        let is_named_like_it = likeness.is_namesake || (likeness.ties > 0 && is_unexplained);
        adder
            .map(|adder| format!("it runs {adder}, which added the finalizer"))
            .or_else(|| self.install(facts))
            .or((has_controllers_permissions || self.has_specific_permission(facts)).then(String::new))
            .or(is_named_like_it.then(|| "it is named like the finalizer or the resource".to_owned()))
    }

    /// Why one that may not update the object could be its controller all the same. The RoleBindings in a namespace go
    /// when it is deleted, often before the objects do.
    fn lost_permission(&self, facts: &Facts) -> Option<String> {
        let (Self { access, likeness, .. }, is_custom) = (self, !is_built_in(&facts.question.resource.group));
        let is_unexplained = !access.controls_another_group;
        let is_bound_elsewhere = access.is_named_elsewhere && (is_custom || access.has_related_group);
        let sign = if is_bound_elsewhere && (likeness.ties > 0 || is_unexplained) {
            "it may update the resource in other namespaces".to_owned()
        } else if self.has_another_job || !is_unexplained {
            return None;
        } else if likeness.is_namesake {
            "it is named like the controller".to_owned()
        } else if access.controls_related_group || (is_custom && access.names_subresource) {
            "it has some of the controller's permissions".to_owned()
        } else {
            let ends_in_a_role = |name: &&str| name.rsplit('-').next().is_some_and(has_role_word);
            self.install(facts).filter(|_| self.names.iter().any(ends_in_a_role))?
        };
        Some(format!("{sign}, and may have lost its permission here"))
    }

    fn by_permission(&self, facts: &Facts) -> (Standing, Option<String>) {
        if let Some(standing) = self.as_controller(facts) {
            return (standing, self.install(facts));
        }
        match if self.access.may_update() { self.tie(facts) } else { self.lost_permission(facts) } {
            Some(clause) => (Standing::Suspect, Some(clause).filter(|clause| !clause.is_empty())),
            None => (Standing::Unrelated, None),
        }
    }

    /// The highest standing that it can have.
    fn limit(&self, facts: &Facts) -> Standing {
        let hints = &facts.question.hints;
        let is_of_another_class = match self.fit {
            Fit::Serves => false,
            Fit::ServesAnother => true,
            Fit::Unknown => facts.class.is_some() && is_shared(facts),
        };
        // A database's pods may update the resource that they were made for.
        let is_operand = self.workload.owner_group.as_deref() == Some(&facts.question.resource.group)
            && !is_built_in(&facts.question.resource.group);
        let is_doubtful = (self.has_another_job || is_operand) && !hints.controllers.iter().any(|known| self.is(known));
        if is_of_another_class
            || is_doubtful
            || self.workload.is_short_lived()
            || self.workload.id.resource().is(&CRON_JOBS)
        {
            Standing::Suspect
        } else {
            Standing::Identified
        }
    }

    fn permission(&self, Facts { question, .. }: &Facts) -> Option<String> {
        let (role, account) =
            (label(self.access.role.as_ref().filter(|_| self.access.may_update())?), &self.workload.service_account);
        let is_custom = !is_built_in(&question.resource.group);
        let more = match &self.access {
            access if is_custom && access.has_status() => ", including their status or finalizers",
            access if !is_custom && access.has_related_group => ", and it may write in the finalizer's API group",
            _ => "",
        };
        Some(format!("{role} lets its ServiceAccount {account} update {}{more}", question.resource))
    }

    fn install(&self, Facts { crd, csvs, .. }: &Facts) -> Option<String> {
        let id = &self.workload.id;
        let csv = csvs
            .iter()
            .find(|csv| csv.id.namespace() == id.namespace() && csv.deployments.iter().any(|it| it == id.name()));
        let shared = crd.as_ref().and_then(|crd| crd.install.shared_with(&self.workload.install));
        csv.map(|csv| label(&csv.id)).or(shared).map(|install| format!("it came with {install}, as the CRD did"))
    }

    fn fits_finalizer(&self, facts: &Facts) -> bool {
        let Facts { vocabulary, question, .. } = facts;
        let is_in_its_domain =
            vocabulary.domain.ends_with(&*question.resource.group) && !is_built_in(&question.resource.group);
        vocabulary.fits(&self.names)
            || self.access.has_related_group
            || (is_in_its_domain && self.likeness.is_namesake && question.hints.controllers.is_empty())
    }

    /// An operator can be installed in any namespace, so only a common name has to be in the default one.
    pub fn is(&self, known: &KnownWorkload) -> bool {
        let Workload { id, labels, containers, .. } = self.workload;
        let counts = |text: &str| known.namespace.as_deref() == id.namespace() || is_distinctive(text);
        let has_label = |(key, value): (&String, &String)| labels.get(key).is_some_and(|found| glob(value, found));
        // A release name changes the name of a workload, and seldom that of its container.
        let has_prefix = id.name().strip_suffix(&known.name).is_some_and(|rest| rest.ends_with('-'));
        let has_name = glob(&known.name, id.name())
            || (has_prefix && (self.access.is_named() || self.access.is_named_elsewhere))
            || containers.iter().any(|container| container.name == known.name);
        (has_name && counts(&known.name))
            || (known.labels.iter().all(has_label) && known.labels.values().any(|it| counts(it)))
    }

    /// Some controllers put a word before or after their name, as in `gotk-helm-controller`.
    fn runs(&self, program: &str) -> bool {
        let is_affixed = |name: &str| {
            let rest = program
                .strip_prefix(name)
                .filter(|it| it.starts_with('-'))
                .or(program.strip_suffix(name).filter(|it| it.ends_with('-')));
            rest.is_some() && self.access.is_named() && has_role_word(name) && is_distinctive(name)
        };
        self.workload.programs().chain([self.workload.id.name()]).any(|name| name == program || is_affixed(name))
    }

    /// Half of all operators have a container `manager`. For one that is known to have other work, that means nothing.
    fn runs_the_adder(&self, facts: &Facts) -> bool {
        facts.question.traces.adder.as_deref().is_some_and(|adder| {
            let is_command = self.workload.containers.iter().any(|it| it.command.as_deref() == Some(adder));
            let is_unexplained = !self.access.controls_another_group || (is_command && !self.access.is_named());
            self.runs(adder) && (is_distinctive(adder) || is_unexplained)
        })
    }
}

/// Whether every implementation of an API uses this finalizer, so that only the class tells whose it is.
fn is_shared(facts: &Facts) -> bool {
    facts.vocabulary.domain.ends_with("k8s.io") || !facts.vocabulary.domain.contains('.')
}
