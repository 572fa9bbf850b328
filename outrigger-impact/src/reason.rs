//! The reasons of the warnings.

outrigger_common::reasons! {
    /// These count as connections that close, even where no row shows one.
    CLOSING {
        WEBHOOK_BLOCKED: Error "WebhookBlocked" "Allow ingress from the API server.";
        INGRESS_BLOCKED: Error "IngressBlocked" "Allow the ingress controller's traffic.";
        SERVICE_BLOCKED: Error "ServiceBlocked" "Allow the Service's clients to reach its pods.";
        CERTIFICATE_SOLVER_BLOCKED: Error "CertificateSolverBlocked" "Allow ingress to the solver from the ingress controller.";
    }
    OTHERS {
        DNS_BLOCKED: Error "DnsBlocked" "Allow egress to the cluster's DNS.";
        API_SERVER_BLOCKED: Error "ApiServerBlocked" "Allow egress to the API server.";
        MONITORING_BLOCKED: Warning "MonitoringBlocked" "Allow ingress from the monitoring agent.";
        SYSTEM_NAMESPACE_ISOLATED: Warning "SystemNamespaceIsolated" "Leave the namespace out of the change.";
        POLICIES_NOT_MODELLED: Warning "PoliciesNotModelled" "Compare the rows with those policies.";
        AMBIGUOUS_CIDR: Warning "AmbiguousCidr" "Write the CIDR without host bits or leading zeros.";
    }
}
