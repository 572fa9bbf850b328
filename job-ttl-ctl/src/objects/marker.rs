//! Something on a Job or a pod that shows who else manages it.

use std::{borrow::Cow, fmt};

use super::metadata::{KeyKind, Metadata, Owner};

const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
const INSTANCE: &str = "app.kubernetes.io/instance";

#[derive(Clone, Debug)]
pub enum Marker {
    /// A key, or `key=value`. The case of the value does not matter.
    Key(KeyKind, Cow<'static, str>),
    /// A name, or a prefix followed by `*`.
    FieldManager(Cow<'static, str>),
    CronJobOwner,
    /// An owner reference to a CronJob that lacks `controller: true`.
    ManualCronJobOwner,
    OtherOwner,
    SpecManagedBy,
    /// The instance label, on a Job that does not say which tool set it.
    InstanceLabel,
}

impl Marker {
    /// Parses `--managed-label` or `--managed-annotation`. A marker that can never match would protect nothing.
    pub fn parse_key(kind: KeyKind, typed: &str) -> Result<Self, &'static str> {
        let (key, value) = split(typed.trim());
        let is_key = key.chars().all(is_key_character) && key.ends_with(|last: char| last.is_ascii_alphanumeric());
        let is_value = |value: &str| match kind {
            KeyKind::Label => value.chars().all(is_key_character),
            KeyKind::Annotation => !value.starts_with(['=', ' ']),
        };
        if !is_key || value.is_some_and(|value| value.is_empty() || !is_value(value)) {
            return Err("write KEY or KEY=VALUE, such as example.com/app or example.com/tool=deployer");
        }
        Ok(Self::Key(kind, typed.trim().to_owned().into()))
    }

    pub fn parse_field_manager(typed: &str) -> Result<Self, &'static str> {
        match typed.trim() {
            name if name.is_empty() || name.trim_end_matches('*').contains('*') => {
                Err("write a name, or a prefix followed by *, such as deployer or deployer-*")
            }
            name => Ok(Self::FieldManager(name.to_owned().into())),
        }
    }

    /// The label or annotation that it looks for.
    pub fn key(&self) -> Option<(KeyKind, &str)> {
        if let Self::Key(kind, pattern) = self { Some((*kind, split(pattern).0)) } else { None }
    }

    pub fn is_on(&self, metadata: &Metadata, spec_managed_by: Option<&str>) -> bool {
        match self {
            Self::Key(kind, pattern) => {
                let (key, wanted) = split(pattern);
                metadata.map(*kind).get(key).is_some_and(|value| wanted.is_none_or(|it| it.eq_ignore_ascii_case(value)))
            }
            Self::FieldManager(name) => metadata.managed_fields.managers().any(|manager| {
                if name.ends_with('*') { manager.starts_with(name.trim_end_matches('*')) } else { manager == name }
            }),
            Self::CronJobOwner => metadata.cronjob_owners().any(|owner| owner.controller),
            Self::ManualCronJobOwner => {
                metadata.cronjob_owners().next().is_some() && !Self::CronJobOwner.is_on(metadata, spec_managed_by)
            }
            Self::OtherOwner => !metadata.owner_references.iter().all(Owner::is_cronjob),
            Self::SpecManagedBy => {
                spec_managed_by.is_some_and(|controller| controller != "kubernetes.io/job-controller")
            }
            // Most tools that set this label also name themselves. Only kustomize leaves the applying to someone else.
            Self::InstanceLabel => {
                let tool = metadata.labels.get(MANAGED_BY).map(|tool| tool.to_ascii_lowercase());
                metadata.labels.contains_key(INSTANCE)
                    && tool.is_none_or(|tool| tool.starts_with("kustomize") || tool.starts_with("argo"))
            }
        }
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(kind, pattern) => write!(f, "{kind} {pattern}"),
            Self::FieldManager(name) => write!(f, "field manager {name}"),
            Self::CronJobOwner | Self::ManualCronJobOwner | Self::OtherOwner => f.write_str("metadata.ownerReferences"),
            Self::SpecManagedBy => f.write_str("spec.managedBy"),
            Self::InstanceLabel => write!(f, "label {INSTANCE}"),
        }
    }
}

pub fn is_key_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "./-_".contains(character)
}

fn split(pattern: &str) -> (&str, Option<&str>) {
    pattern.split_once('=').map_or((pattern, None), |(key, value)| (key, Some(value)))
}
