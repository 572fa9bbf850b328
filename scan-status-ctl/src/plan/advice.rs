//! The fixes that several causes share.

use outrigger_common::{ObjectRef, Readable, Stored, text::shell_word};
use serde_json::{Value, json};

use super::{
    fix::{self, Fix, Step},
    run::Run,
};
use crate::{
    objects::{SCAN_SETTINGS, Suite},
    state::beside,
};

/// Where a scan's settings come from. The operator copies them down from there when the scan is DONE.
enum Origin<'a> {
    Scan,
    Suite(&'a ObjectRef, usize),
    ScanSetting(ObjectRef),
    /// The suite has a binding that we can't read.
    Binding(&'a str),
}

impl<'a> Run<'a> {
    fn suite(self) -> Option<Readable<'a, Suite>> {
        let suites = self.view.state.suites.in_namespace(self.object.namespace().unwrap_or_default());
        suites.filter_map(Stored::readable).find(|suite| suite.lists(self.object.name()))
    }

    /// Goes with any advice that starts the scan again or lets it finish.
    pub fn remediation_warning(self) -> Option<String> {
        let suite = self.suite()?;
        Some(format!(
            "suite {} has {}, so a scan that finishes can apply remediations, even those set to apply: false",
            suite.name(),
            suite.remediates_by?
        ))
    }

    pub fn rescan(self) -> Step {
        fix::kubectl_with("annotate", self.object, "--overwrite compliance.openshift.io/rescan=")
    }

    /// The operator acts on the annotation only in a DONE scan. Unlike a delete, this keeps the results and the volume.
    pub fn restart(self) -> [Step; 2] {
        let done = r#"--subresource=status --type=merge -p '{"status":{"phase":"DONE"}}'"#;
        [self.rescan(), fix::kubectl_with("patch", self.object, done)]
    }

    /// Without its scanner pods a scan goes back to LAUNCHING, which alone creates the claim and the result server.
    pub fn relaunch(self) -> Step {
        let (scan, namespace) = (shell_word(self.object.name()), &self.view.flags.operator_namespace);
        Step::Kubectl(format!(
            "delete pods -n {namespace} -l compliance.openshift.io/scan-name={scan},workload=scanner"
        ))
    }

    /// Sets a field of the spec, such as `["rawResultStorage", "size"]`, on the scan and where the scan has it from.
    pub fn set(self, advice: &str, path: &[&str], value: &Value) -> Fix {
        let nested = path.iter().rev().fold(value.clone(), |inner, field| json!({*field: inner}));
        let at_origin = match self.origin() {
            Origin::Suite(suite, index) => {
                let entry = format!("/spec/scans/{index}");
                let name =
                    json!({"op": "test", "path": format!("{entry}/name"), "value": shell_word(self.object.name())});
                let add = json!({"op": "add", "path": format!("{entry}/{}", path.join("/")), "value": value});
                Some(fix::patch(suite, &json!([name, add])))
            }
            Origin::ScanSetting(setting) => Some(fix::patch(&setting, &nested)),
            Origin::Scan | Origin::Binding(_) => None,
        };
        self.change(advice).steps(at_origin).step(fix::patch(self.object, &json!({"spec": nested})))
    }

    /// Like [`set`](Self::set), for a value that only the user can choose.
    pub fn edit(self, advice: &str) -> Fix {
        let at_origin = match self.origin() {
            Origin::Suite(suite, _) => Some(fix::kubectl("edit", suite)),
            Origin::ScanSetting(setting) => Some(fix::kubectl("edit", &setting)),
            Origin::Scan | Origin::Binding(_) => None,
        };
        self.change(advice).steps(at_origin).step(fix::kubectl("edit", self.object))
    }

    /// The scan's limits, with one of them replaced.
    pub fn set_limit(self, resource: &str, limit: &str) -> Fix {
        let settings = &self.scan.settings;
        let kept = ["cpu", "memory"]
            .into_iter()
            .filter_map(|name| Some((name, shell_word(&settings.limit(name)?).to_owned())));
        let limits: Value = kept.chain([(resource, limit.to_owned())]).collect();
        self.set(&format!("raise scanLimits.{resource} to {limit}"), &["scanLimits"], &limits)
    }

    fn change(self, advice: &str) -> Fix {
        match self.origin() {
            Origin::Scan => Fix::new(format!("{advice} on the scan")),
            Origin::Suite(suite, _) => Fix::new(format!("{advice} on both the scan and suite {}", suite.name())),
            Origin::ScanSetting(setting) => {
                Fix::new(format!("{advice} on both the scan and ScanSetting {}", setting.name()))
            }
            Origin::Binding(binding) => {
                Fix::new(format!("{advice} on both the scan and the ScanSetting of binding {binding}"))
                    .note(format!("First make the same change in the ScanSetting of binding {binding}."))
            }
        }
    }

    fn origin(self) -> Origin<'a> {
        let Some(Readable { object, value: suite }) = self.suite() else { return Origin::Scan };
        let Some(binding) = &suite.binding else {
            let index = suite.scans.iter().position(|scan| scan == self.object.name());
            return index.map_or(Origin::Scan, |index| Origin::Suite(object, index));
        };
        let known = self.view.state.bindings.get(&beside(object, binding)).and_then(Stored::readable);
        match known.and_then(|binding| binding.value.setting.as_ref()) {
            Some(setting) => Origin::ScanSetting(ObjectRef::unborn(SCAN_SETTINGS, beside(object, setting))),
            None => Origin::Binding(binding),
        }
    }
}
