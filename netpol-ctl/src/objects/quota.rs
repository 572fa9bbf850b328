//! A ResourceQuota, of which only the limit on NetworkPolicies matters.

use outrigger_common::Resource;
use serde::Deserialize;

pub const QUOTAS: Resource = Resource::new("", "v1", "ResourceQuota", "resourcequotas");

#[derive(Deserialize)]
pub struct Quota {
    metadata: Metadata,
    #[serde(default)]
    status: Status,
}

#[derive(Deserialize)]
struct Metadata {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    hard: Amounts,
    used: Amounts,
}

#[derive(Default, Deserialize)]
struct Amounts {
    #[serde(rename = "count/networkpolicies.networking.k8s.io")]
    policies: Option<String>,
}

impl Quota {
    /// Why this many more policies don't fit, if they don't.
    pub fn refusal(&self, creates: usize) -> Option<String> {
        let room = self.status.hard.policies()?.saturating_sub(self.status.used.policies()?);
        let name = &self.metadata.name;
        (room < creates).then(|| {
            format!(
                "{creates} new policies allow traffic and are created together, but quota {name} has room for {room}"
            )
        })
    }
}

impl Amounts {
    /// The API server writes 1000 as `1k`. No namespace comes near a limit with a larger suffix.
    fn policies(&self) -> Option<usize> {
        self.policies.as_ref()?.replace('k', "000").parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn two_policies_fit_if_the_quota_has_room_for_both() {
        let cases = [("2", "0", true), ("2", "1", false), ("1", "5", false), ("1k", "999", false), ("1M", "0", true)];
        for (hard, used, fits) in cases {
            let [hard, used] = [hard, used].map(|it| json!({"count/networkpolicies.networking.k8s.io": it}));
            let quota = json!({"metadata": {"name": "q"}, "status": {"hard": hard, "used": used}});
            assert_eq!(Quota::deserialize(&quota).unwrap().refusal(2).is_none(), fits, "{quota}");
        }
        let for_pods = json!({"metadata": {"name": "q"}, "status": {"hard": {"pods": "0"}, "used": {"pods": "0"}}});
        assert_eq!(Quota::deserialize(for_pods).unwrap().refusal(2), None);
    }
}
