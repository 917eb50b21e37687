package serving

import (
	"context"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	passTimeout = time.Minute
	firstRetry  = 100 * time.Millisecond
	lastRetry   = 30 * time.Second
	// longestSleep makes up for timers that stand still while a machine is suspended.
	longestSleep = time.Hour
)

// loop repeats a pass: when woken, at the time that the pass asks for, and with back-off after an error.
type loop struct {
	task    string
	clock   clock.Clock
	pass    func(context.Context) (again time.Time, err error)
	woken   chan struct{}
	failure atomic.Pointer[error]
}

func newLoop(task string, clock clock.Clock, pass func(context.Context) (time.Time, error)) *loop {
	return &loop{task: task, clock: clock, pass: pass, woken: make(chan struct{}, 1)}
}

func (l *loop) wake() {
	select {
	case l.woken <- struct{}{}:
	default:
	}
}

func (l *loop) lastError() error {
	if failure := l.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (l *loop) run(ctx context.Context) {
	for retry := firstRetry; ctx.Err() == nil; {
		again, err := l.once(ctx)

		sleep := longestSleep
		if !again.IsZero() {
			sleep = min(sleep, again.Sub(l.clock.Now()))
		}
		var retryDue <-chan time.Time
		if err == nil {
			retry = firstRetry
		} else {
			retryDue, retry = time.After(retry), min(2*retry, lastRetry)
		}

		timer := l.clock.NewTimer(sleep)
		select {
		case <-ctx.Done():
		case <-l.woken:
		case <-retryDue:
		case <-timer.C():
		}
		timer.Stop()
	}
}

// once runs the pass, and logs an error unless it is the last one again or a lost race.
func (l *loop) once(ctx context.Context) (time.Time, error) {
	bounded, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	again, err := l.pass(bounded)

	previous := l.lastError()
	l.failure.Store(&err)
	if err != nil && ctx.Err() == nil && !isLostRace(err) && (previous == nil || previous.Error() != err.Error()) {
		log.FromContext(ctx).Error(err, "Failed, and will retry", "task", l.task)
	}
	return again, err
}

func isLostRace(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
