# Test against the operators' real CRDs where a folder beside the checkout has them.
if [[ -d ../shared/upstream/crds ]]; then
  UPSTREAM_CRDS=$(cd ../shared/upstream/crds && pwd)
  export UPSTREAM_CRDS
fi
