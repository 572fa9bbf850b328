CONTROLLERS := job-ttl-ctl netpol-ctl olm-csv-ctl scan-status-ctl finalizer-guard
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
REGISTRY := localhost/outrigger
ARCHIVES := dist

TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
DEBUG := $(TARGET_DIR)/debug
HOST = $(shell rustc --print host-tuple)
# --target, so that build scripts and macros stay dynamic.
RELEASE = RUSTFLAGS="$$RUSTFLAGS -C target-feature=+crt-static" cargo build --locked --release --target $(HOST)
# -p, so that testkit's features don't leak in.
static = $(RELEASE) $(1:%=-p %) && mkdir -p dist && install $(1:%=$(TARGET_DIR)/$(HOST)/release/%) dist
image = hack/image.sh build $1 $(REGISTRY)/$1:$(VERSION) $(ARCHIVES)/$1.tar
# Only Linux can build the static Linux binaries itself.
export STAGE := $(if $(filter Linux,$(shell uname -s)),prebuilt,from-source)
# Tests mostly wait for the API server, so more of them than cores can run.
export RUST_TEST_THREADS ?= 4

.PHONY: help demo quick test lint chaos mutants bench e2e images push binaries tools build FORCE
.NOTPARALLEL:
.PRECIOUS: dist/%

help:
	@sed -n 's/^\([a-z0-9]*\):.*## /make \1	/p' Makefile

demo: tools build ## Stage the five faults on a real API server and repair them. KEEP=1 leaves it up
	@$(DEBUG)/demo $(DEBUG) $(if $(filter-out 0,$(KEEP)),--keep)

# Everything but the test binaries that are named api_server.
quick: tools build ## Run the tests that need no control plane
	cargo test --locked --workspace --lib --test '[!a]*'
	cargo test --locked --workspace --doc

# Both halves mostly wait for an API server, so they run side by side.
test: quick ## Run every test. C= narrows those that need a control plane to one crate, and K8S= picks its version
	@$(if $(filter-out $(CONTROLLERS),$(C)),true,CONTROLLER=$(C) RUNS=quick SEED=9 CLUSTERS=3 $(DEBUG)/chaos $(DEBUG)) & faults=$$!; \
	cargo test --locked $(if $(C),-p $(C),--workspace) --test api_server; tests=$$?; \
	wait $$faults && exit $$tests

lint: ## Check the formatting, and run clippy on all code
	cargo fmt --check
	cargo clippy --locked --workspace --all-targets -- --deny warnings

chaos: tools build ## Run 1,000 disturbed runs. CONTROLLER=, ONLY= and SEED= replay a failure
	@$(DEBUG)/chaos $(DEBUG)

mutants: tools build ## Remove one safety check at a time, and show that a fault run then fails. ONLY= picks some
	@$(DEBUG)/mutants

bench: tools binaries ## Measure the release binaries beside kube-controller-manager
	$(RELEASE) -p testkit --bin bench
	@$(TARGET_DIR)/$(HOST)/release/bench dist

e2e: tools build images ## Run the images in real pods: on a throwaway node, or on E2E_KUBECONFIG=
	$(MAKE) images VERSION=$(VERSION)-next ARCHIVES=dist/next
	@$(if $(E2E_KUBECONFIG),,hack/single-node.sh) $(DEBUG)/e2e $(DEBUG) dist $(REGISTRY) $(VERSION)

images: $(if $(filter prebuilt,$(STAGE)),binaries) ## Build each image. REGISTRY= names them; image-<controller> builds one
	@for controller in $(CONTROLLERS); do $(call image,$$controller) || exit; done

image-%: $(if $(filter prebuilt,$(STAGE)),dist/%) FORCE
	@$(call image,$*)

push: images ## Build the images and push them to REGISTRY=
	@for controller in $(CONTROLLERS); do hack/image.sh push $(REGISTRY)/$$controller:$(VERSION) || exit; done

# The controllers in one go, because each binary's link-time optimisation uses a single core.
# The CLI apart, so that its features of kube stay out of the images.
binaries:
	$(call static,$(CONTROLLERS))
	$(call static,outrigger)

dist/%: FORCE
	$(call static,$*)

tools:
	@hack/tools.sh

build:
	cargo build --locked --workspace
