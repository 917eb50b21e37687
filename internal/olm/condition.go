// Package olm tells OLM v0 when it may replace the operator.
package olm

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/hyperconverged-operator/hyperconverged/internal/apply"
	"github.com/hyperconverged-operator/hyperconverged/internal/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/engine"
	"github.com/hyperconverged-operator/hyperconverged/internal/health"
	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/report"
	"github.com/hyperconverged-operator/hyperconverged/internal/watch"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

// OperatorCondition is where OLM looks before an upgrade.
var OperatorCondition = kinds.New("operators.coreos.com/v2", "OperatorCondition", "operatorconditions", kinds.Namespaced|kinds.Custom)

const firstRetry, lastRetry = 100 * time.Millisecond, 30 * time.Second

// RegisterReconciler has the leader keep Upgradeable in the OperatorCondition of a name.
func RegisterReconciler(mgr manager.Manager, platform *engine.Engine, name string) error {
	c, err := controller.New("operatorcondition", mgr, controller.Options{
		Reconciler:            &reconciler{platform: platform},
		RateLimiter:           workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, lastRetry),
		ReconciliationTimeout: time.Minute,
	})
	if err != nil {
		return err
	}
	var request reconcile.Request
	request.Namespace, request.Name = platform.Namespace(), name
	return c.Watch(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		platform.Writer().Cache.Subscribe(func() { queue.Add(request) })
		queue.Add(request)
		return nil
	}))
}

type reconciler struct {
	platform *engine.Engine
	// told is what OLM has from us. OLM grants no watch, so this stands in for a cache.
	told metav1.Condition
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	in, err := r.observe(ctx)
	if err != nil && r.told.Type == "" {
		// The platform may be half way through an upgrade, for all that we know.
		_ = r.tell(ctx, request, initializing) // The retry repeats it, and the other error says more.
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{}, r.tell(ctx, request, upgradeable(in))
}

func (r *reconciler) observe(ctx context.Context) (component.Input, error) {
	store, err := r.platform.Writer().Cache.Objects(ctx, watch.Query{Kind: kinds.HyperConverged})
	if err != nil {
		return component.Input{}, err
	}
	var object jsontree.Object
	if live := store.Get(r.platform.Namespace(), hcov1.Name); live != nil {
		object = live.Object
	}
	return r.platform.Observe(ctx, object)
}

var initializing = held("Initializing", "The operator has not yet read the platform's state")

func held(reason, message string) metav1.Condition {
	return report.Condition(hcov1.ConditionUpgradeable, metav1.ConditionFalse, reason, message)
}

// upgradeable does not hold OLM back for a platform that is merely unhealthy: the next version may be the cure.
func upgradeable(in component.Input) metav1.Condition {
	if in.IsUpgrading() {
		return held("AlreadyPerformingUpgrade", "The platform is still being upgraded to "+in.Platform)
	}
	own := meta.FindStatusCondition(in.Status.Conditions, hcov1.ConditionUpgradeable)
	if own != nil && (strings.HasSuffix(own.Reason, health.NotUpgradeable) || own.Reason == report.ReasonPaused) {
		return held(own.Reason, own.Message)
	}
	return report.Condition(hcov1.ConditionUpgradeable, metav1.ConditionTrue, "Upgradeable", "Nothing holds an upgrade back")
}

func (r *reconciler) tell(ctx context.Context, request reconcile.Request, condition metav1.Condition) error {
	if condition == r.told {
		return nil
	}
	client := r.platform.Writer().Cache.Client(OperatorCondition, request.Namespace)
	live, err := client.Get(ctx, request.Name, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("reading OperatorCondition %s: %w", request.Name, err)
	}
	var conditions []metav1.Condition
	if err := jsontree.Convert(jsontree.Get[any](live.Object, "spec.conditions"), &conditions); err != nil {
		return fmt.Errorf("decoding OperatorCondition %s: %w", request.Name, err)
	}
	if meta.SetStatusCondition(&conditions, condition) {
		jsontree.Set(live.Object, "spec.conditions", conditions)
		if _, err := client.Update(ctx, live, metav1.UpdateOptions{FieldManager: apply.FieldManager}); err != nil {
			return fmt.Errorf("writing OperatorCondition %s: %w", request.Name, err)
		}
		log.FromContext(ctx).Info("Told OLM whether it may upgrade", "upgradeable", condition.Status, "reason", condition.Reason)
	}
	r.told = condition
	return nil
}
