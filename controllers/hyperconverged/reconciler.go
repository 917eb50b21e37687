package hyperconverged

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/hyperconverged-operator/hyperconverged/internal/kube/events"
	"github.com/hyperconverged-operator/hyperconverged/internal/kube/watch"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/requeue"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/report"
	"github.com/hyperconverged-operator/hyperconverged/internal/platform/engine"
	"github.com/hyperconverged-operator/hyperconverged/internal/platform/metrics"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

type reconciler struct {
	engine  *engine.Engine
	events  events.Recorder
	metrics *metrics.Platform
	started time.Time
	// cleanedUp names the upgrade whose obsolete objects this process has removed.
	cleanedUp string
	// announced is the last edit that has had its event.
	announced struct {
		since    time.Time
		uid      types.UID
		revision int
		// history is the annotation as it was last read.
		history string
	}
}

// webhookGrace is how long after our start the API server may fail to reach our webhooks before status says so.
const webhookGrace, webhookRetry = 20 * time.Second, 100 * time.Millisecond

// reconcile is one reconcile: observe, apply, report.
func (r *reconciler) reconcile(ctx context.Context) (delay time.Duration, err error) {
	store, err := r.engine.Writer().Cache.Objects(ctx, watch.Query{Kind: kinds.HyperConverged})
	if watch.IsNotServed(err) {
		return r.reconcileAbsent(ctx)
	} else if err != nil {
		return 0, err
	}
	own := &resource{store: store, cache: r.engine.Writer().Cache, live: store.Get(r.engine.Namespace(), hcov1.Name)}
	misplaced := r.refuseOthers(ctx, own)

	if own.live == nil || isReleased(own.live) {
		delay, err = r.reconcileAbsent(ctx)
	} else {
		delay, err = r.reconcilePresent(ctx, own)
	}
	return delay, errors.Join(err, misplaced)
}

func (r *reconciler) reconcilePresent(ctx context.Context, own *resource) (time.Duration, error) {
	var run report.Reconciliation
	run.Input, run.Err = r.engine.Observe(ctx, own.live.Object)
	if run.HyperConverged == nil {
		return 0, run.Err
	}

	switch {
	case run.Err != nil:
		if run.DeletionTimestamp == nil && ctx.Err() == nil {
			run.Err = errors.Join(run.Err, r.engine.Maintain(ctx, run.Input))
		}
	case run.DeletionTimestamp != nil:
		run.Outcomes, run.Blocked = r.engine.Uninstall(ctx, run.Input)
		if run.Blocked == nil && engine.IsGone(run.Outcomes) {
			return requeue.AfterWrite(own.release(ctx))
		}
	default:
		var wrote bool
		wrote, run.Err = r.prepare(ctx, own, run.Input)
		switch {
		case wrote || requeue.IsStale(run.Err):
			return requeue.AfterWrite(run.Err)
		case r.awaitsWebhooks(run.Err):
			return webhookRetry, nil
		case run.Err != nil && !controllerutil.ContainsFinalizer(own.live, FinalizerName):
			run.Outcomes = r.engine.Inspect(ctx, run.Input) // No operand may exist without our finalizer.
		default:
			run.Outcomes = r.engine.Converge(ctx, run.Input)
			run.Err = errors.Join(run.Err, r.cleanUp(ctx, run.Input))
		}
	}

	// The record comes first, as the status that follows may no longer show what it holds.
	recordErr := r.recordInstalled(ctx, own, run)
	if requeue.IsStale(recordErr) {
		r.announceWrites(ctx, own.live, run)
		return requeue.AfterWrite(recordErr)
	}
	wrote, err := r.report(ctx, own, run)
	switch failure := run.Retryable(); {
	case failure != nil:
		return requeueAfter(run), failure
	case r.awaitsWebhooks(recordErr):
		return webhookRetry, nil
	case recordErr != nil:
		return requeueAfter(run), recordErr
	case wrote || err != nil:
		delay, err := requeue.AfterWrite(err)
		return requeue.Sooner(delay, requeueAfter(run)), err
	}
	return next(run), nil
}

// awaitsWebhooks reports whether an edit of the HyperConverged failed only because we have just started.
func (r *reconciler) awaitsWebhooks(err error) bool {
	return apierrors.IsInternalError(err) && time.Since(r.started) < webhookGrace
}

// reconcileAbsent keeps what stands without a HyperConverged. It deletes nothing else: only the finalizer may.
func (r *reconciler) reconcileAbsent(ctx context.Context) (time.Duration, error) {
	in, err := r.engine.Observe(ctx, nil)
	if err != nil {
		return 0, err
	}
	run := report.Reconciliation{Input: in, Outcomes: r.engine.Inspect(ctx, in)}
	r.metrics.Publish(in, nil)
	r.announceWrites(ctx, nil, run)
	return next(run), run.Retryable()
}

func next(run report.Reconciliation) time.Duration {
	if run.IsUpgrading() && slices.ContainsFunc(run.Outcomes, report.Outcome.Wrote) {
		return requeue.Immediately
	}
	return requeueAfter(run)
}

// requeueAfter returns how soon something is due that no watch reports, such as the end of a pause.
func requeueAfter(run report.Reconciliation) (soonest time.Duration) {
	for _, outcome := range run.Outcomes {
		soonest = requeue.Sooner(soonest, outcome.RequeueAfter)
	}
	return soonest
}

// isReleased reports whether a HyperConverged only waits for other people's finalizers.
func isReleased(live *unstructured.Unstructured) bool {
	return live.GetDeletionTimestamp() != nil && !slices.Contains(live.GetFinalizers(), FinalizerName)
}
