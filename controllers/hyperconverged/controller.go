// Package hyperconverged reconciles the HyperConverged.
package hyperconverged

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/hyperconverged-operator/hyperconverged/internal/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/engine"
	"github.com/hyperconverged-operator/hyperconverged/internal/events"
	"github.com/hyperconverged-operator/hyperconverged/internal/metrics"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

// FinalizerName keeps a deleted HyperConverged until the platform has been removed.
const FinalizerName = "kubevirt.io/hyperconverged"

// JSONPatchAnnotationNames are the HyperConverged's annotations that patch an operand and taint the configuration.
var JSONPatchAnnotationNames = component.PatchAnnotations()

const (
	firstRetry, lastRetry = 100 * time.Millisecond, 30 * time.Second
	// passTimeout ends a pass whose requests hang.
	passTimeout = time.Minute
)

// RegisterReconciler adds the controller to a manager. It runs on the leader, whenever the engine's cache changes.
func RegisterReconciler(mgr manager.Manager, platform *engine.Engine, recorder events.Recorder, collector *metrics.Platform) error {
	c, err := controller.New("hyperconverged", mgr, controller.Options{
		Reconciler:            &reconciler{engine: platform, events: recorder, metrics: collector, started: time.Now()},
		LogConstructor:        func(*reconcile.Request) logr.Logger { return mgr.GetLogger().WithName("hyperconverged") },
		RateLimiter:           workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, lastRetry),
		ReconciliationTimeout: passTimeout,
	})
	if err != nil {
		return err
	}
	var request reconcile.Request
	request.Namespace, request.Name = platform.Namespace(), hcov1.Name
	return c.Watch(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		platform.Writer().Cache.Subscribe(func() { queue.Add(request) })
		queue.Add(request)
		return nil
	}))
}
