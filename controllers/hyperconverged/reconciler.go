package hyperconverged

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/hyperconverged-operator/hyperconverged/internal/apply"
	"github.com/hyperconverged-operator/hyperconverged/internal/engine"
	"github.com/hyperconverged-operator/hyperconverged/internal/events"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/metrics"
	"github.com/hyperconverged-operator/hyperconverged/internal/report"
	"github.com/hyperconverged-operator/hyperconverged/internal/watch"
)

type reconciler struct {
	engine  *engine.Engine
	events  events.Recorder
	metrics *metrics.Platform
	started time.Time
	// tidied names the upgrade whose leftovers this process has removed.
	tidied string
}

// webhookGrace is how long after our start the API server may fail to reach our webhooks before status says so.
const webhookGrace = 20 * time.Second

// atOnce asks for a pass that our own write calls for. Such a write need not wake us, as the cache has it first.
var atOnce = reconcile.Result{RequeueAfter: time.Millisecond}

// Reconcile is one pass: observe, apply, report.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	store, err := r.engine.Writer().Cache.Objects(ctx, watch.Query{Kind: kinds.HyperConverged})
	if watch.IsNotServed(err) {
		return r.reconcileAbsent(ctx)
	} else if err != nil {
		return reconcile.Result{}, err
	}
	own := &resource{store: store, cache: r.engine.Writer().Cache, live: store.Get(request.Namespace, request.Name)}
	misplaced := r.refuseOthers(ctx, own)

	var result reconcile.Result
	if own.live == nil || isReleased(own.live) {
		result, err = r.reconcileAbsent(ctx)
	} else {
		result, err = r.reconcile(ctx, own)
	}
	return result, errors.Join(err, misplaced)
}

func (r *reconciler) reconcile(ctx context.Context, own *resource) (reconcile.Result, error) {
	var pass report.Pass
	if pass.Input, pass.Err = r.engine.Observe(ctx, own.live.Object); pass.HyperConverged == nil {
		return reconcile.Result{}, pass.Err
	}

	switch {
	case pass.Err != nil:
	case pass.DeletionTimestamp != nil:
		pass.Outcomes, pass.Blocked = r.engine.Uninstall(ctx, pass.Input)
		if pass.Blocked == nil && engine.IsGone(pass.Outcomes) {
			return afterWrite(own.release(ctx))
		}
	default:
		var wrote bool
		switch wrote, pass.Err = r.prepare(ctx, own, pass.Input); {
		case wrote || apply.IsOutrun(pass.Err):
			return afterWrite(pass.Err)
		case apierrors.IsInternalError(pass.Err) && time.Since(r.started) < webhookGrace:
			return reconcile.Result{RequeueAfter: firstRetry}, nil
		case pass.Err != nil:
			pass.Outcomes = r.engine.Inspect(ctx, pass.Input) // No operand may exist without our finalizer.
		default:
			pass.Outcomes = r.engine.Converge(ctx, pass.Input)
			pass.Err = r.tidy(ctx, pass.Input)
		}
	}

	wrote, err := r.report(ctx, own, pass)
	if failure := pass.Retryable(); failure != nil {
		return reconcile.Result{}, failure
	} else if wrote || err != nil {
		return afterWrite(err)
	}
	return next(pass), nil
}

// reconcileAbsent keeps what stands without a HyperConverged. It deletes nothing else: only the finalizer may.
func (r *reconciler) reconcileAbsent(ctx context.Context) (reconcile.Result, error) {
	in, err := r.engine.Observe(ctx, nil)
	if err != nil {
		return reconcile.Result{}, err
	}
	pass := report.Pass{Input: in, Outcomes: r.engine.Inspect(ctx, in)}
	r.metrics.Publish(in, nil)
	r.announceWrites(ctx, nil, pass)
	if err := pass.Retryable(); err != nil {
		return reconcile.Result{}, err
	}
	return next(pass), nil
}

func next(pass report.Pass) reconcile.Result {
	var soonest report.Outcome
	for _, outcome := range pass.Outcomes {
		if outcome.Wrote() && pass.IsUpgrading() {
			return atOnce
		}
		soonest.RecheckIn(outcome.Recheck)
	}
	return reconcile.Result{RequeueAfter: soonest.Recheck}
}

// afterWrite follows a write to the HyperConverged. If that was outrun, the watch brings what outran it.
func afterWrite(err error) (reconcile.Result, error) {
	switch {
	case apply.IsOutrun(err):
		return reconcile.Result{RequeueAfter: time.Second}, nil
	case err != nil:
		return reconcile.Result{}, err
	}
	return atOnce, nil
}

// isReleased reports whether a HyperConverged only waits for other people's finalizers.
func isReleased(live *unstructured.Unstructured) bool {
	return live.GetDeletionTimestamp() != nil && !slices.Contains(live.GetFinalizers(), FinalizerName)
}
