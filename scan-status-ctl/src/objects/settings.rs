//! The settings of a scan that its CRD accepts and the operator may not.

use std::{collections::BTreeMap, time::Duration};

use outrigger_common::duration;
use serde_json::Value;

pub const MEBIBYTE: f64 = 1_048_576.0;

/// What the operator requests for a scanner. A lower limit makes the pod invalid.
const REQUESTS: [(&str, &str, &str); 2] = [("memory", "50Mi", "500Mi"), ("cpu", "10m", "100m")];

#[derive(Debug, PartialEq)]
pub struct Settings {
    pub timeout: String,
    pub size: String,
    pub limits: BTreeMap<String, Value>,
}

/// A limit that is below the scanner's fixed request.
pub struct LowLimit {
    pub resource: &'static str,
    pub limit: String,
    pub request: &'static str,
    pub default: &'static str,
}

impl Settings {
    /// How long the operator lets a scanner pod run. `None` if there is no limit.
    pub fn time_limit(&self) -> Option<Duration> {
        duration::parse(&self.timeout).ok().filter(|limit| !limit.is_zero() && is_go_duration(&self.timeout))
    }

    /// If `timeout` is invalid, a value that Go's `time.ParseDuration` accepts and that means the same if possible.
    pub fn corrected_timeout(&self) -> Option<String> {
        let meant = duration::parse(&self.timeout.to_lowercase()).map_or(1800, |timeout| timeout.as_secs());
        let (unit, seconds) =
            [("h", 3600), ("m", 60), ("s", 1)].into_iter().find(|(_, unit)| meant.is_multiple_of(*unit))?;
        (!self.timeout.is_empty() && !is_go_duration(&self.timeout)).then(|| format!("{}{unit}", meant / seconds))
    }

    /// If `size` is invalid, the quantity that was probably meant.
    pub fn corrected_size(&self) -> Option<String> {
        let (number, unit) = split_number(self.size.trim());
        let meant = format!("{number}{}i", unit.trim().chars().next().unwrap_or('G').to_ascii_uppercase());
        let corrected = if quantity(&meant).is_some() { meant } else { "1Gi".to_owned() };
        (!self.size.is_empty() && quantity(&self.size).is_none()).then_some(corrected)
    }

    pub fn limit(&self, resource: &str) -> Option<String> {
        self.limits.get(resource).map(|limit| limit.as_str().map_or_else(|| limit.to_string(), str::to_owned))
    }

    pub fn low_limit(&self) -> Option<LowLimit> {
        REQUESTS.into_iter().find_map(|(resource, request, default)| {
            let limit = self.limit(resource)?;
            (quantity(&limit)? < quantity(request)?).then_some(LowLimit { resource, limit, request, default })
        })
    }
}

/// The value of a Kubernetes quantity, such as `1Gi` or `100m`.
pub fn quantity(text: &str) -> Option<f64> {
    let (number, suffix) = split_number(text.strip_prefix('+').unwrap_or(text));
    let power = |prefixes: &str| (1..).zip(prefixes.split(' ')).find_map(|(power, it)| (it == suffix).then_some(power));
    let factor = match suffix {
        "" => 1.0,
        _ if let Some(power) = power("Ki Mi Gi Ti Pi Ei") => 1024_f64.powi(power),
        _ if let Some(power) = power("k M G T P E") => 1000_f64.powi(power),
        _ if let Some(power) = power("m u n") => 0.001_f64.powi(power),
        _ => 10_f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
    };
    Some(number.parse::<f64>().ok()? * factor)
}

fn is_go_duration(text: &str) -> bool {
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let numbers: Vec<_> = text.split(|it| !is_numeric(it)).filter(|part| !part.is_empty()).collect();
    let units: Vec<_> = text.split(is_numeric).filter(|part| !part.is_empty()).collect();
    text == "0"
        || (text.starts_with(is_numeric)
            && numbers.len() == units.len()
            && numbers.iter().all(|number| number.parse::<f64>().is_ok())
            && units.iter().all(|unit| ["ns", "us", "µs", "μs", "ms", "s", "m", "h"].contains(unit)))
}

fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.find(|it| !is_numeric(it)).unwrap_or(text.len()))
}

fn is_numeric(character: char) -> bool {
    character.is_ascii_digit() || character == '.'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(text: &str) -> Settings {
        Settings { timeout: text.into(), size: text.into(), limits: [("memory".into(), text.into())].into() }
    }

    #[test]
    fn a_timeout_that_go_rejects_is_corrected() {
        for valid in ["", "0", "30m", "1h30m", "1.5h", "-5s", "300ms"] {
            assert_eq!(settings(valid).corrected_timeout(), None, "{valid}");
        }
        let invalid = [("1d", "24h"), ("90 min", "90m"), ("45S", "45s"), ("30", "30m"), ("1h30", "30m"), ("h", "30m")];
        for (typed, corrected) in invalid {
            assert_eq!(settings(typed).corrected_timeout().as_deref(), Some(corrected), "{typed}");
        }
    }

    #[test]
    fn a_size_that_is_no_quantity_is_corrected() {
        for valid in ["", "1Gi", "1G", "0.5Ti", "1e9", "1000000"] {
            assert_eq!(settings(valid).corrected_size(), None, "{valid}");
        }
        for (typed, corrected) in [("1GB", "1Gi"), ("500 mb", "500Mi"), ("2GiB", "2Gi"), ("5g", "5Gi"), ("é", "1Gi")] {
            assert_eq!(settings(typed).corrected_size().as_deref(), Some(corrected), "{typed}");
        }
    }

    #[test]
    fn a_limit_is_compared_with_the_request_by_value() {
        for (limit, is_low) in [("32Mi", true), ("500m", true), ("50M", true), ("50Mi", false), ("1Gi", false)] {
            assert_eq!(settings(limit).low_limit().is_some(), is_low, "{limit}");
        }
    }
}
