KUBERNETES_VERSION    := 1.34.3
HELM_VERSION          := 4.2.0
PROMETHEUS_VERSION    := 2.34.0
GOLANGCI_LINT_VERSION := $(shell awk '$$1 ~ /golangci-lint\/v2$$/ { print substr($$2, 2) }' tools/golangci-lint/go.mod)

MICROMAMBA ?= $(shell command -v micromamba)
PACKAGES   ?= ./...

export PATH := $(CURDIR)/bin/tools:$(CURDIR)/bin/assets:$(PATH)

.DELETE_ON_ERROR:
.PHONY: help build demo run test lint vet generate verify clean assets test-assets

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/hco-operator and bin/hcoctl
	go build -o bin/ ./cmd/...

demo: build assets ## Tour the operator on a throwaway control plane, checking each step
	bin/hcoctl sandbox --once $(ARGS)

run: build assets ## Run the operator on a throwaway control plane until Ctrl-C
	bin/hcoctl sandbox $(ARGS)

test: test-assets ## Run the tests; PACKAGES and ARGS narrow them
	go test -count=1 -timeout 30m $(PACKAGES) $(ARGS)

lint: bin/tools/golangci-lint ## Lint the code and its tests
	bin/tools/golangci-lint run $(PACKAGES)

vet: ## Run go vet
	go vet $(PACKAGES)

generate: bin/tools/controller-gen ## Regenerate code, CRDs and the API reference
	go generate ./...

verify: bin/tools/controller-gen ## Fail if go.mod is untidy or generated files are stale
	go mod tidy -diff
	hack/verify-generated.sh

clean: ## Remove everything that was built or fetched
	rm -rf bin dist

# Each Go tool is pinned in a module of its own, so that its dependencies stay out of ours.
bin/tools/%: tools/%/go.mod
	go -C $(<D) build -o "$(CURDIR)/$@" $(shell awk '$$1 == "tool" { print $$2 }' $<)
	@touch $@

# bin/conda/NAME@VERSION holds one package of conda-forge.
bin/conda/%/installed:
	$(MICROMAMBA) create --yes --quiet --override-channels --channel conda-forge --prefix "$(CURDIR)/$(@D)" $(subst @,=,$*)
	@touch $@

SERVER     := conda/kubernetes-server@$(KUBERNETES_VERSION)
CLIENT     := conda/kubernetes-client@$(KUBERNETES_VERSION)
HELM       := conda/kubernetes-helm@$(HELM_VERSION)
PROMETHEUS := conda/prometheus@$(PROMETHEUS_VERSION)
LINTER     := conda/golangci-lint@$(GOLANGCI_LINT_VERSION)

# Without micromamba or KUBEBUILDER_ASSETS, hcoctl and the tests download envtest's own binaries.
assets: ## Fetch etcd, kube-apiserver, kube-controller-manager and kubectl into bin/assets
test-assets: assets ## Also fetch helm, prometheus and promtool, for the tests

ifneq ($(MICROMAMBA),)
ifeq ($(KUBEBUILDER_ASSETS),)
assets: bin/tools/etcd bin/$(SERVER)/installed bin/$(CLIENT)/installed
	@mkdir -p bin/assets
	@ln -sf ../tools/etcd ../$(SERVER)/bin/kube-apiserver ../$(SERVER)/bin/kube-controller-manager ../$(CLIENT)/bin/kubectl bin/assets
endif

test-assets: bin/$(HELM)/installed bin/$(PROMETHEUS)/installed
	@mkdir -p bin/assets
	@ln -sf ../$(HELM)/bin/helm ../$(PROMETHEUS)/bin/prometheus ../$(PROMETHEUS)/bin/promtool bin/assets

# The same version as tools/golangci-lint, without the minutes that it takes to compile.
bin/tools/golangci-lint: bin/$(LINTER)/installed
	@mkdir -p $(@D)
	cp bin/$(LINTER)/bin/golangci-lint $@
endif
