CONTROLLERS := job-ttl-ctl netpol-ctl olm-csv-ctl scan-status-ctl finalizer-guard
IMAGES := $(CONTROLLERS) outrigger
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
REGISTRY := localhost/outrigger
ARCHIVES := dist
# Where the source and the releases are, for the links in what `make release` and `make push` build.
REPOSITORY :=
export REGISTRY REPOSITORY VERSION

TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
DEBUG := $(TARGET_DIR)/debug
HOST = $(shell rustc --print host-tuple)
RELEASE = hack/static.sh $(HOST)
# -p, so that testkit's features don't leak in.
static = $(RELEASE) $(1:%=-p %) && mkdir -p dist && install $(1:%=$(TARGET_DIR)/$(HOST)/release/%) dist
image = hack/image.sh build $1 $(REGISTRY)/$1:$(VERSION) $(ARCHIVES)/$1.tar
# Only Linux can build the static Linux binaries itself.
export STAGE := $(if $(filter Linux,$(shell uname -s)),prebuilt,from-source)
# Tests mostly wait for the API server, so more of them than cores can run.
export RUST_TEST_THREADS ?= 4

.PHONY: help demo quick test lint chaos mutants bench e2e images push push-multiarch arm64 release audit chart package binaries tools build FORCE
.NOTPARALLEL:
.PRECIOUS: dist/%

help:
	@sed -n 's/^\([a-z0-9-]*\):.*## /make \1	/p' Makefile

demo: tools build ## Stage the five faults on a real API server and repair them. KEEP=1 leaves it up
	@$(DEBUG)/demo $(DEBUG) $(if $(filter-out 0,$(KEEP)),--keep)

# Everything but the test binaries that are named api_server.
quick: tools build ## Run the tests that need no control plane
	cargo test --locked --workspace --lib --test '[!a]*'
	cargo test --locked --workspace --doc

# Both halves mostly wait for an API server, so they run side by side.
test: quick ## Run every test. C= narrows those that need a control plane to one crate, and K8S= picks its version
	@$(if $(filter-out $(CONTROLLERS),$(C)),true,CONTROLLER=$(C) RUNS=quick SEED=9 CLUSTERS=3 $(DEBUG)/chaos $(DEBUG)) & faults=$$!; \
	hack/api-tests.sh $(C); tests=$$?; \
	wait $$faults && exit $$tests

lint: ## Check the formatting, and run clippy on all code
	cargo fmt --check
	cargo clippy --locked --workspace --all-targets -- --deny warnings

chaos: tools build ## Run 1,000 disturbed runs. CONTROLLER=, ONLY= and SEED= replay a failure
	@$(DEBUG)/chaos $(DEBUG)

mutants: tools build ## Remove one safety check at a time, and show that a fault run then fails. ONLY= picks some
	@$(DEBUG)/mutants

bench: tools binaries ## Measure the release binaries beside kube-controller-manager. ONLY=instructions is quick
	$(RELEASE) -p testkit --bin bench
	@$(TARGET_DIR)/$(HOST)/release/bench dist

e2e: tools build images ## Run the images in real pods: on a throwaway node, or on E2E_KUBECONFIG=
	$(MAKE) images VERSION=$(VERSION)-next ARCHIVES=dist/next
	$(if $(filter prebuilt,$(STAGE)),$(MAKE) dist/widget-operator)
	@$(call image,widget-operator)
	@$(if $(E2E_KUBECONFIG),,hack/single-node.sh) $(DEBUG)/e2e $(DEBUG) dist $(REGISTRY) $(VERSION)

images: $(if $(filter prebuilt,$(STAGE)),binaries) ## Build each image. REGISTRY= names them; image-<controller> builds one
	@for controller in $(IMAGES); do $(call image,$$controller) || exit; done

image-%: $(if $(filter prebuilt,$(STAGE)),dist/%) FORCE
	@$(call image,$*)

push-multiarch: ## Build the images for amd64 and arm64, and push one manifest list for each to REGISTRY=
	$(if $(PREBUILT),,hack/binaries.sh amd64 $(CONTROLLERS) && hack/binaries.sh arm64 $(CONTROLLERS))
	$(if $(PREBUILT),,hack/binaries.sh amd64 outrigger && hack/binaries.sh arm64 outrigger)
	@for controller in $(IMAGES); do hack/image.sh push-list $$controller $(REGISTRY)/$$controller:$(VERSION) amd64 arm64 || exit; done

arm64: tools ## Build job-ttl-ctl for arm64, and run it under qemu against a real API server
	$(if $(PREBUILT),,hack/binaries.sh arm64 job-ttl-ctl)
	cargo test --locked -p testkit --test api_server -- --ignored arm64

release: tools ## Put the CLI's archives, the chart, the install files, an SBOM and checksums in dist/. It publishes nothing
	$(if $(PREBUILT),,hack/binaries.sh amd64 outrigger && hack/binaries.sh arm64 outrigger)
	@hack/tools.sh syft
	@hack/release.sh $(IMAGES)

# The advisories need the RustSec database from GitHub. CHECKS="bans licenses sources" runs the rest without it.
audit: ## Check the dependencies' licences and advisories, and the GitHub workflows
	@hack/tools.sh actionlint cargo-deny
	.tools/bin/actionlint .github/workflows/*.yaml kustomize/examples/ci/*.yaml
	.tools/bin/cargo-deny --locked check --hide-inclusion-graph $(CHECKS)

chart: ## Copy the manifests from kustomize/ into the Helm chart
	rm -rf charts/outrigger/kustomize && mkdir charts/outrigger/kustomize
	cp -R kustomize/base kustomize/components kustomize/dashboard charts/outrigger/kustomize

package: ## Package the crates as cargo publish would, and build each from its package
	cargo package --locked --workspace --exclude testkit

push: images ## Build the images and push them to REGISTRY=
	@for controller in $(IMAGES); do hack/image.sh push $(REGISTRY)/$$controller:$(VERSION) || exit; done

# The controllers in one go, because each binary's link-time optimisation uses a single core.
# The CLI apart, so that its features of kube stay out of the images.
binaries:
	$(call static,$(CONTROLLERS))
	$(call static,outrigger)

dist/widget-operator: FORCE
	$(RELEASE) -p testkit --bin widget-operator && mkdir -p dist && install $(TARGET_DIR)/$(HOST)/release/widget-operator dist

dist/%: FORCE
	$(call static,$*)

tools:
	@hack/tools.sh

build:
	cargo build --locked --workspace
