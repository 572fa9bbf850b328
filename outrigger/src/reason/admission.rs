//! Why admission refuses a write. docs/guides/stuck-workload.md explains each reason.

outrigger_common::reasons! {
    REFUSALS {
        PARAMETER_MISSING: Error "ParameterMissing"
            "Create the policy's parameter again, or exempt these objects in the binding.";
        QUOTA_EXCEEDED: Error "QuotaExceeded" "Raise the quota, or free some of what it counts:";
    }
}
