//! Which Jobs and pods to clean, and how long to keep them.

use std::{num::NonZeroUsize, sync::Arc, time::Duration};

use clap::Parser;
use outrigger_common::{Namespaces, cumulative, duration, enum_flag, namespace_name};

use crate::objects::{
    finish::Kind,
    keys::KnownKeys,
    manager::{Manager, Markers},
    marker::{Marker, is_key_character},
    metadata::KeyKind,
    retention::Retention,
};

#[derive(clap::Args, Clone, Debug)]
#[command(group = cumulative(["selector", "exclude_namespace", "managed_label", "managed_annotation", "managed_field_manager"]))]
pub struct Flags {
    #[command(flatten)]
    pub namespaces: Namespaces,
    /// Work in every namespace
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,
    /// Work only on Jobs whose labels match, as in kubectl's -l; if repeated, all must match
    #[arg(short = 'l', long, value_parser = selector)]
    pub selector: Vec<String>,
    /// Leave this namespace alone; repeatable
    #[arg(long, value_delimiter = ',', value_parser = namespace_name, value_name = "NAMESPACE")]
    pub exclude_namespace: Vec<Arc<str>>,
    /// How long to keep a Job after it succeeded: a duration, or forever
    #[arg(long, default_value = "1h", value_name = "DURATION")]
    pub keep_succeeded: Retention,
    /// How long to keep a Job after it failed: a duration, or forever
    #[arg(long, default_value = "24h", value_name = "DURATION")]
    pub keep_failed: Retention,
    /// Keep the newest N succeeded and the newest N failed Jobs of each group, however old
    #[arg(long, requires = "group_by", value_parser = |typed: &str| typed.trim().parse::<NonZeroUsize>().or(Err("write a whole number from 1 up")), value_name = "N")]
    keep_last: Option<NonZeroUsize>,
    /// For --keep-last, the Jobs in a namespace that have the same value of this label are a group
    #[arg(long, requires = "keep_last", value_parser = label_key, value_name = "LABEL")]
    group_by: Option<String>,
    /// Also delete finished pods that have no owner, and a ReplicaSet's evicted pods, after this long
    #[arg(long, value_name = "DURATION")]
    pub keep_pods: Option<Retention>,
    /// For a caller that never deletes. Jobs are then planned although pods or workloads can't be listed, without a
    /// bulk delay, and with the init containers of other namespaces too.
    #[arg(skip)]
    pub only_reports: bool,
    /// Report, and never delete, the Jobs that have run for this long and the CronJobs that are this late
    #[arg(long, value_parser = duration::parse, value_name = "DURATION")]
    pub stalled_after: Option<Duration>,
    /// Emit an Event for each deletion, or summary Events when there are many
    #[arg(long)]
    pub events: bool,
    #[arg(long, help = include_help(), value_delimiter = ',', value_parser = enum_flag::<Manager>, value_name = "CLASS")]
    include: Vec<Manager>,
    /// Keep the Jobs that have this label; repeatable
    #[arg(long, value_delimiter = ',', value_parser = |typed: &str| Marker::parse_key(KeyKind::Label, typed), value_name = "KEY[=VALUE]")]
    managed_label: Vec<Marker>,
    /// Keep the Jobs that have this annotation; repeatable
    #[arg(long, value_delimiter = ',', value_parser = |typed: &str| Marker::parse_key(KeyKind::Annotation, typed), value_name = "KEY[=VALUE]")]
    managed_annotation: Vec<Marker>,
    /// Keep the Jobs that this field manager wrote, where a final * matches any ending; repeatable
    #[arg(long, value_delimiter = ',', value_parser = Marker::parse_field_manager, value_name = "NAME")]
    managed_field_manager: Vec<Marker>,
    /// When more than this many Jobs become overdue together, wait for --bulk-delay before deleting them
    #[arg(long, default_value_t = 100, value_name = "N")]
    bulk_threshold: usize,
    /// How long to delay their deletion. run --once does not wait, and deletes none of them. 0s turns the delay off
    #[arg(long, default_value = "15m", value_parser = duration::parse, value_name = "DURATION")]
    pub bulk_delay: Duration,
}

/// `--keep-last` and `--group-by`.
#[derive(Clone, Copy, Debug)]
pub struct KeepLast<'a> {
    pub count: usize,
    pub label: &'a str,
}

/// `--bulk-threshold` and `--bulk-delay`.
#[derive(Clone, Copy, Debug)]
pub struct BulkLimit {
    pub threshold: usize,
    pub delay: Duration,
}

impl BulkLimit {
    /// Jobs become overdue together if no gap between them is longer than this. A command such as
    /// `kubectl label jobs --all` changes one Job after another, and the first must wait for the count too.
    pub fn window(self) -> Duration {
        (self.delay / 4).min(Duration::from_secs(10))
    }
}

/// What an empty command line gives.
impl Default for Flags {
    fn default() -> Self {
        #[derive(Parser)]
        struct Command {
            #[command(flatten)]
            flags: Flags,
        }

        Command::parse_from(["job-ttl-ctl"]).flags
    }
}

impl Flags {
    /// kubectl lets -A win over -n. For a program that deletes, that is the wrong guess.
    pub fn consistent(self) -> Result<Self, &'static str> {
        if self.all_namespaces && !self.namespaces.is_all() {
            return Err("--all-namespaces contradicts --namespace; pass one of them");
        }
        Ok(self)
    }

    /// Nobody should wipe a cluster by leaving a flag out.
    pub fn scoped(self) -> Result<Self, &'static str> {
        if self.namespaces.is_all() && self.selector.is_empty() && !self.all_namespaces {
            return Err("run needs a scope: pass --namespace, --selector or --all-namespaces");
        }
        Ok(self)
    }

    /// A second selector narrows the first. Replacing it could widen what is deleted.
    pub fn selector(&self) -> Option<String> {
        (!self.selector.is_empty()).then(|| self.selector.join(","))
    }

    pub(crate) fn bulk_limit(&self) -> Option<BulkLimit> {
        let limit = BulkLimit { threshold: self.bulk_threshold, delay: self.bulk_delay };
        (!limit.delay.is_zero() && !self.only_reports).then_some(limit)
    }

    pub(crate) fn keep_last(&self) -> Option<KeepLast<'_>> {
        Some(KeepLast { count: self.keep_last?.get(), label: self.group_by.as_deref()? })
    }

    pub(crate) fn markers(&self, kind: Kind) -> Markers {
        Markers::new(kind, &self.include, self.custom_markers().cloned(), &self.selector)
    }

    pub(crate) fn known_keys(&self) -> KnownKeys {
        let selected = self.selector_keys().chain(self.group_by.as_deref()).map(|key| (KeyKind::Label, key));
        KnownKeys::new(selected.chain(self.custom_markers().filter_map(Marker::key)))
    }

    fn selector_keys(&self) -> impl Iterator<Item = &str> {
        // Every second part is a list of values, as in `tier in (a,b)`.
        let outside_lists = self.selector.iter().flat_map(|selector| selector.split(['(', ')']).step_by(2));
        let requirements = outside_lists.flat_map(|part| part.split(','));
        requirements.filter_map(|it| it.split(|character| !is_key_character(character)).find(|word| !word.is_empty()))
    }

    fn custom_markers(&self) -> impl Iterator<Item = &Marker> {
        self.managed_label.iter().chain(&self.managed_annotation).chain(&self.managed_field_manager)
    }

    pub fn excludes(&self, namespace: &str) -> bool {
        self.exclude_namespace.iter().any(|excluded| **excluded == *namespace)
    }
}

/// A key that no Job can have would keep nothing.
fn label_key(typed: &str) -> Result<String, &'static str> {
    let key = typed.trim();
    let is_key = !key.contains('=') && Marker::parse_key(KeyKind::Label, key).is_ok();
    is_key.then(|| key.to_owned()).ok_or("write the key of one label, such as app.kubernetes.io/name")
}

/// An unset shell variable must not turn into "every Job". The API server checks the syntax.
fn selector(typed: &str) -> Result<String, &'static str> {
    match typed.trim() {
        "" => Err("an empty selector matches every Job; pass --all-namespaces if you mean that"),
        selector => Ok(selector.into()),
    }
}

/// clap lists the values only for its own parser, which does not trim spaces.
fn include_help() -> String {
    let values = <Manager as clap::ValueEnum>::value_variants().iter().filter_map(clap::ValueEnum::to_possible_value);
    let names: Vec<_> = values.map(|value| value.get_name().to_owned()).collect();
    format!("Also delete the Jobs and pods of these managers; repeatable [possible values: {}]", names.join(", "))
}
