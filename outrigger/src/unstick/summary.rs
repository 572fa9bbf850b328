//! What is left for the user at the end of a run.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use outrigger_common::{Command, Diagnosis, Fatal, ObjectRef};

use super::options::Options;
use crate::{
    deletion::guard,
    label::label,
    output::say,
    reader::{self, Origin, Reader},
};

const MOST_COMMANDS: usize = 5;

#[derive(Default)]
pub struct Summary {
    /// By the UID of the object.
    pub backups: BTreeMap<String, PathBuf>,
    pub created_namespaces: Vec<ObjectRef>,
    /// The controllers whose finalizers were removed.
    pub freed: Vec<Diagnosis>,
}

impl Summary {
    pub async fn print(&self, origin: &Origin, options: &Options) -> Result<(), Fatal> {
        for namespace in &self.created_namespaces {
            print_contents(origin, namespace).await?;
        }
        if !self.backups.is_empty() {
            say("\nTo create an object again from its backup, once it is gone and its namespace and its CRD exist:")?;
        }
        for backup in self.backups.values().collect::<BTreeSet<_>>().into_iter().take(MOST_COMMANDS) {
            let create = Command::kubectl(&["create", "-f", &backup.to_string_lossy()]).args(&origin.cluster_flags);
            say(&format!("  {create}"))?;
        }
        if self.backups.len() > MOST_COMMANDS {
            say(&format!(
                "  # and {} more in that directory, each named after its object",
                self.backups.len() - MOST_COMMANDS
            ))?;
        }
        match guard::manifests(&self.freed)?.filter(|_| options.prints_guard) {
            Some(guards) => say(&format!("\n---\n{}", guards.trim_end())),
            None => Ok(()),
        }
    }
}

async fn print_contents(origin: &Origin, namespace: &ObjectRef) -> Result<(), Fatal> {
    let inventory = Reader::open(origin).await?.inventory(Some(namespace.name())).await;
    let gaps = inventory.gaps.iter().cloned().chain(reader::skipped(&inventory.skipped)).map(|gap| format!("({gap})"));
    let left = inventory.objects.iter().map(|object| label(&object.id)).chain(gaps);
    let left = left.reduce(|all, one| format!("{all}\n  {one}")).unwrap_or_else(|| "nothing".to_owned());
    let delete = Command::on("delete", namespace).args(&origin.cluster_flags);
    say(&format!(
        "\n{} exists again, and contains:\n  {left}\nOnce nothing in it is needed:\n  {delete}",
        label(namespace)
    ))
}
