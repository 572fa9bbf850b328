//! The fixes that several causes share.

use outrigger_common::{Fix, ObjectRef, Readable, Stored, text::valid_name};
use serde_json::{Value, json};

use super::{
    changes::{Offer, Plain},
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
    pub fn suite(self) -> Option<Readable<'a, Suite>> {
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

    /// Sets a field of the spec, such as `["rawResultStorage", "size"]`, on the scan and where the scan has it from.
    pub fn set(self, advice: &str, path: &[&str], value: &Value) -> Fix {
        let nested = path.iter().rev().fold(value.clone(), |inner, field| json!({*field: inner}));
        let at_origin = match self.origin() {
            Origin::Suite(suite, index) => {
                let entry = format!("/spec/scans/{index}");
                let name =
                    json!({"op": "test", "path": format!("{entry}/name"), "value": valid_name(self.object.name())});
                let add = json!({"op": "add", "path": format!("{entry}/{}", path.join("/")), "value": value});
                self.change(advice).offer(&Plain::Patch(suite, &json!([name, add])))
            }
            Origin::ScanSetting(setting) => self.change(advice).offer(&Plain::Patch(&setting, &nested)),
            Origin::Scan | Origin::Binding(_) => self.change(advice),
        };
        at_origin.offer(&Plain::Patch(self.object, &json!({"spec": nested})))
    }

    /// Like [`set`](Self::set), for a value that only the user can choose.
    pub fn edit(self, advice: &str) -> Fix {
        let at_origin = match self.origin() {
            Origin::Suite(suite, _) => self.change(advice).offer(&Plain::Edit(suite)),
            Origin::ScanSetting(setting) => self.change(advice).offer(&Plain::Edit(&setting)),
            Origin::Scan | Origin::Binding(_) => self.change(advice),
        };
        at_origin.offer(&Plain::Edit(self.object))
    }

    /// The scan's limits, with one of them replaced.
    pub fn set_limit(self, resource: &str, limit: &str) -> Fix {
        let settings = &self.scan.settings;
        let kept = ["cpu", "memory"]
            .into_iter()
            .filter_map(|name| Some((name, valid_name(&settings.limit(name)?).to_owned())));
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
            Some(setting) => Origin::ScanSetting(ObjectRef::named(SCAN_SETTINGS, beside(object, setting))),
            None => Origin::Binding(binding),
        }
    }
}
