//! What each subject may do to the object in question.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use outrigger_common::{ObjectRef, kinds::is_built_in};

use super::{
    names::Vocabulary,
    question::Question,
    rbac::{Rbac, Role, Subject, has},
};

/// How precisely a rule allows updates of the resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    None,
    /// Through a wildcard for the API group, or a role such as `admin`. GitOps and backup tools have these.
    Broad,
    /// The rule names the resource, as that of any client does.
    Resource,
    /// The rule names the API group, and `*` for its resources.
    Group,
}

#[derive(Clone, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub struct Access {
    pub level: Level,
    /// The role that gives the level.
    pub role: Option<ObjectRef>,
    /// A rule names the resource's `status` or `finalizers`, which clients are seldom granted.
    pub names_subresource: bool,
    /// A rule names the resource, but in other namespaces.
    pub is_named_elsewhere: bool,
    /// It may write in another API group that the finalizer is named after.
    pub has_related_group: bool,
    /// It has a controller's permissions there.
    pub controls_related_group: bool,
    /// It has a controller's permissions in an unrelated API group.
    pub controls_another_group: bool,
}

/// Only the subjects that have any such permission.
#[derive(Clone)]
pub struct Accesses {
    general: Rc<BTreeMap<Subject, Access>>,
    /// It replaces the general access of each subject that a RoleBinding in the object's namespace names.
    local: BTreeMap<Subject, Access>,
}

impl Access {
    pub fn may_update(&self) -> bool {
        self.level > Level::None
    }

    pub fn is_named(&self) -> bool {
        self.level > Level::Broad
    }

    pub fn has_status(&self) -> bool {
        self.may_update() && self.names_subresource
    }

    fn matters(&self) -> bool {
        self.may_update()
            || self.names_subresource
            || self.is_named_elsewhere
            || self.has_related_group
            || self.controls_another_group
    }

    fn add(&mut self, other: &Self) {
        if other.level > self.level || (self.role.is_none() && other.names_subresource) {
            (self.level, self.role) = (other.level, other.role.clone());
        }
        self.names_subresource |= other.names_subresource;
        self.is_named_elsewhere |= other.is_named_elsewhere;
        self.has_related_group |= other.has_related_group;
        self.controls_related_group |= other.controls_related_group;
        self.controls_another_group |= other.controls_another_group;
    }

    fn of_role(role: &Role, question: &Question, vocabulary: &Vocabulary) -> Self {
        let (resource, mut access) = (&question.resource, Self::default());
        let subresources =
            ["status", "finalizers"].map(|part| [format!("{}/{part}", resource.plural), format!("*/{part}")]);
        for rule in role.rules.iter().filter(|rule| rule.covers_name(&question.object.name)) {
            let names_group = has(&rule.api_groups, &resource.group) && !role.is_default;
            let level = match (has(&rule.resources, "*"), has(&rule.resources, &resource.plural)) {
                (false, false) => Level::None,
                _ if !rule.covers_group(&resource.group) => Level::None,
                _ if !names_group => Level::Broad,
                (true, _) => Level::Group,
                (false, true) => Level::Resource,
            };
            access.level = access.level.max(level);
            access.names_subresource |=
                names_group && subresources.iter().flatten().any(|name| has(&rule.resources, name));
            let controls = rule.resources.iter().any(|name| name == "*" || name.ends_with("/status"));
            let others = rule.api_groups.iter().filter(|group| **group != resource.group && !is_built_in(group));
            for group in others.filter(|_| !role.is_default) {
                // One maker's operators share a domain, which ties none of them to another's own resource.
                let is_named_after = is_within(group, &vocabulary.domain) || is_within(&vocabulary.domain, group);
                let is_related = is_named_after && (is_built_in(&resource.group) || !vocabulary.is_own_finalizer());
                access.has_related_group |= is_related;
                access.controls_related_group |= is_related && controls;
                access.controls_another_group |= !is_related && controls;
            }
        }
        Self { role: (access.may_update() || access.names_subresource).then(|| role.id.clone()), ..access }
    }
}

fn is_within(name: &str, domain: &str) -> bool {
    domain.contains('.') && name.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

impl Accesses {
    pub fn new(rbac: &Rbac, question: &Question, vocabulary: &Vocabulary) -> Self {
        let (mut of_roles, mut of_subjects) = (BTreeMap::new(), BTreeMap::<Subject, Access>::new());
        for (namespace, bindings) in &rbac.bindings {
            let reaches = namespace.is_none() || namespace.as_deref() == question.object.namespace.as_deref();
            for binding in bindings {
                let of_role = of_roles.entry(binding.role.id.key());
                let mut access =
                    of_role.or_insert_with(|| Access::of_role(&binding.role, question, vocabulary)).clone();
                if !reaches {
                    let is_named_elsewhere = access.is_named();
                    access = Access { level: Level::None, names_subresource: false, is_named_elsewhere, ..access };
                }
                for subject in binding.subjects.iter().filter(|_| access.matters()) {
                    of_subjects.entry(subject.clone()).or_default().add(&access);
                }
            }
        }
        Self { general: of_subjects.into(), local: BTreeMap::new() }
    }

    /// Adds what the RoleBindings in the object's namespace grant.
    pub fn add_namespace(&mut self, rbac: &Rbac, question: &Question, vocabulary: &Vocabulary) {
        for binding in rbac.bindings.get(&question.object.namespace.as_deref().map(Into::into)).into_iter().flatten() {
            let access = Access::of_role(&binding.role, question, vocabulary);
            for subject in binding.subjects.iter().filter(|_| access.may_update() || access.names_subresource) {
                let mut granted = self.get(subject).cloned().unwrap_or_default();
                granted.add(&access);
                *self.local.entry(subject.clone()).or_default() = granted;
            }
        }
    }

    fn get(&self, subject: &Subject) -> Option<&Access> {
        self.local.get(subject).or_else(|| self.general.get(subject))
    }

    /// Without what [`add_namespace`](Self::add_namespace) has added.
    pub fn general(&self) -> impl Iterator<Item = (&Subject, &Access)> {
        self.general.iter()
    }

    /// They sort before and after the ServiceAccounts, which can be as many as the namespaces.
    pub fn of_users_and_groups(&self) -> impl Iterator<Item = (&Subject, &Access)> {
        let groups = self.general.range(Subject::new("Group", "", "")..).take_while(|(it, _)| it.kind == "Group");
        let general = groups.chain(self.general.range(Subject::new("User", "", "")..));
        let local = self.local.iter().filter(|(subject, _)| !subject.is_service_account());
        general.filter(|(subject, _)| !self.local.contains_key(subject)).chain(local)
    }

    /// A ServiceAccount also has the permissions of its groups.
    pub fn of_account(&self, namespace: &str, name: &str) -> Access {
        let groups = ["system:authenticated", "system:serviceaccounts", &format!("system:serviceaccounts:{namespace}")];
        let subjects = groups.map(|group| Subject::new("Group", "", group));
        let mut access = Access::default();
        for subject in subjects.iter().chain([&Subject::new("ServiceAccount", namespace, name)]) {
            self.get(subject).into_iter().for_each(|granted| access.add(granted));
        }
        access
    }

    /// The namespaces whose ServiceAccounts could act on the object. `None` stands for all of them.
    pub fn namespaces(&self) -> Option<Vec<String>> {
        let permitted = self.general().filter(|(_, access)| access.may_update() || access.is_named_elsewhere);
        namespaces_of(&mut permitted.map(|(subject, _)| subject))
    }

    /// The same for the ServiceAccounts to which the object's namespace has added a permission.
    pub fn affected_namespaces(&self) -> Option<Vec<String>> {
        namespaces_of(&mut self.local.keys())
    }
}

fn namespaces_of(subjects: &mut dyn Iterator<Item = &Subject>) -> Option<Vec<String>> {
    let mut namespaces = BTreeSet::new();
    for subject in subjects {
        namespaces.extend(match subject.name.as_str() {
            _ if subject.is_service_account() => Some(subject.namespace.as_str()),
            "system:authenticated" | "system:serviceaccounts" => return None,
            group => group.strip_prefix("system:serviceaccounts:"),
        });
    }
    Some(namespaces.into_iter().map(Into::into).collect())
}
