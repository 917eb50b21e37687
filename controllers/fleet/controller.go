// Package fleet reconciles FleetSources.
package fleet

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/hyperconverged-operator/hyperconverged/internal/engine"
	"github.com/hyperconverged-operator/hyperconverged/internal/events"
	"github.com/hyperconverged-operator/hyperconverged/internal/fleet"
)

const (
	firstRetry, lastRetry = 200 * time.Millisecond, time.Minute
	// passTimeout ends a pass whose requests hang. The next one goes on from where that got to.
	passTimeout = 5 * time.Minute
)

// RegisterReconciler adds the controller to a manager. It runs on the leader. As the sources share the Secret of SSH
// keys, one pass covers them all.
func RegisterReconciler(mgr manager.Manager, platform *engine.Engine, recorder events.Recorder) error {
	syncer := &fleet.Syncer{Platform: platform, Config: mgr.GetConfig(), Events: recorder}
	if err := metrics.Registry.Register(syncer); err != nil {
		return err
	}
	c, err := controller.New("fleet", mgr, controller.Options{
		Reconciler: reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			recheck, err := syncer.Sync(ctx)
			if err != nil {
				return reconcile.Result{}, err
			}
			return reconcile.Result{RequeueAfter: recheck}, nil
		}),
		LogConstructor:        func(*reconcile.Request) logr.Logger { return mgr.GetLogger().WithName("fleet") },
		RateLimiter:           workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, lastRetry),
		ReconciliationTimeout: passTimeout,
	})
	if err != nil {
		return err
	}
	return c.Watch(source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		syncer.Start(ctx, func() { queue.Add(reconcile.Request{}) })
		return nil
	}))
}
