# Test against the operators' real CRDs and manifests where a folder beside the checkout has them.
if [[ -d ../shared/upstream/crds ]]; then
  UPSTREAM_CRDS=$(cd ../shared/upstream/crds && pwd)
  export UPSTREAM_CRDS
fi
if [[ -d ../shared/upstream/operators ]]; then
  UPSTREAM_OPERATORS=$(cd ../shared/upstream/operators && pwd)
  export UPSTREAM_OPERATORS
fi
