package faults

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/health"
	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
)

// Each edit of this setting raises it, so it tells which generation an operand has been given.
const (
	askedMark   = "spec.virtualization.liveMigrationConfig.parallelMigrationsPerCluster"
	appliedMark = "spec.configuration.migrations.parallelMigrationsPerCluster"
)

// witness sees each request that reaches the API server, and fails the test on one that must never be sent.
type witness struct {
	t *testing.T
	// applied is the highest mark that has been sent to KubeVirt.
	applied   atomic.Int64
	mayRemove atomic.Bool
	claims    atomic.Int64
}

type witnessed struct {
	*witness
	server http.RoundTripper
}

func (w witnessed) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || h.IsDryRun(request) {
		return w.server.RoundTrip(request)
	}
	sent, path := &unstructured.Unstructured{Object: h.Peek(&request.Body)}, request.URL.Path
	switch {
	case strings.Contains(path, "/"+foreignName):
		w.t.Errorf("someone else's object was touched: %s %s", request.Method, path)
	case request.Method == http.MethodDelete && (strings.Contains(path, "/kubevirts/") || strings.Contains(path, "/cdis/")) && !w.mayRemove.Load():
		w.t.Errorf("%s was deleted while workloads exist", path)
	case sent.GetKind() == "HyperConverged" && strings.HasSuffix(path, "/status"):
		w.checkClaim(sent)
	}
	reply, err := w.server.RoundTrip(request)
	// Where the connection broke, the write may have been stored.
	if mark := jsontree.Get[int64](sent.Object, appliedMark); (err != nil || reply.StatusCode < http.StatusBadRequest) && mark > w.applied.Load() {
		w.applied.Store(mark)
	}
	return reply, err
}

func (w *witness) checkClaim(sent *unstructured.Unstructured) {
	isPaused := jsontree.Get[string](sent.Object, "spec.components.kubevirt.managementState") == "Unmanaged"
	if health.Conditions(sent)["Available"].Status != "True" || isPaused || jsontree.Get[int64](sent.Object, "status.observedGeneration") != sent.GetGeneration() {
		return
	}
	w.claims.Add(1)
	if asked, applied := jsontree.Get[int64](sent.Object, askedMark), w.applied.Load(); asked > applied {
		w.t.Errorf("Available was claimed for generation %d, which asks for %d, and KubeVirt was last given %d: %v",
			sent.GetGeneration(), asked, applied, jsontree.Get[any](sent.Object, "status.conditions"))
	}
}
