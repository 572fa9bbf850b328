# A GitHub workflow for the repository that holds your NetworkPolicies and NetworkPolicySets, here in policies/ and
# its subfolders.
# On each pull request, it shows which connections the change would close or open, and fails if any would close.
#
# Deleting a file, or a NetworkPolicy from a file, is not seen: a policy that is in the cluster but not in the files is
# assumed to stay. Review such a pull request yourself.
#
# Copy it to .github/workflows/. The secret KUBECONFIG_READ_ONLY is a kubeconfig for an account that is bound to the
# ClusterRole that `outrigger rbac --for impact` prints. Anyone who can push a branch can read that secret, so give the
# account no other role. GitHub gives no secrets to pull requests from forks.
name: Network policy impact

on:
  pull_request:
    paths: ["policies/**"]

permissions:
  contents: read
  pull-requests: write

jobs:
  impact:
    runs-on: ubuntu-24.04
    steps:
    - uses: actions/checkout@v5
      with: {persist-credentials: false}
    - name: Install outrigger
      # Point this at your copy of the repository, and pin it with --rev.
      run: cargo install --locked --git https://git.example.com/platform/outrigger.git outrigger
    - name: Compare the policies with the cluster
      env:
        KUBECONFIG_READ_ONLY: ${{ secrets.KUBECONFIG_READ_ONLY }}
      run: |
        export KUBECONFIG=$RUNNER_TEMP/kubeconfig
        printenv KUBECONFIG_READ_ONLY >"$KUBECONFIG"
        outrigger impact -R -f policies -o markdown --fail-on closes >impact.md
    - name: Comment on the pull request
      if: ${{ !cancelled() }}
      env:
        GH_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: |
        if [[ -s impact.md ]]; then
          cat impact.md >>"$GITHUB_STEP_SUMMARY"
          gh pr comment "$NUMBER" --edit-last --create-if-none --body-file impact.md
        fi
