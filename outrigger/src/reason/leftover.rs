//! What a deletion would break, and what an uninstall has left. docs/guides/before-you-delete.md explains each reason.

outrigger_common::reasons! {
    OF_PREVIEWS {
        CONTROLLER_DELETED: Error "ControllerDeleted" "Delete these while their controller runs, and wait until they have gone:";
        SERVER_DELETED: Error "ServerDeleted" "Delete these before their server:";
        CONTENT_REMAINS: Error "ContentRemains" "Resolve what it waits for.";
        ACCOUNT_DELETED: Warning "ServiceAccountDeleted" "Delete these bindings last, because a controller may need them until then:";
        CSV_DELETED: Warning "CsvDeleted" "Delete the Subscription first:";
    }

    OF_INSTALLERS {
        RELEASE_REMAINS: Warning "HelmReleaseRemains" "Delete what is left, or install the release with --take-ownership.";
        RELEASE_STUCK: Error "HelmReleaseStuck" "Make sure that no Helm command is still at work on it, and then roll it back:";
        PACKAGE_REMAINS: Warning "OlmPackageRemains" "Delete what is left, unless you will install the package again.";
        NO_SUBSCRIPTION: Info "NoSubscription" "To get upgrades, create a Subscription. To remove the operator:";
    }
}
