// Package recheck says how soon a pass is to run again if nothing wakes it. A delay of 0 means never.
package recheck

import (
	"time"

	"github.com/hyperconverged-operator/hyperconverged/internal/apply"
)

const (
	// AtOnce follows a write of our own that calls for a pass. Such a write wakes none, as the cache has it first.
	AtOnce = time.Millisecond
	// Outrun follows a write that lost a race. The watch usually brings the winner sooner.
	Outrun = time.Second
)

// Sooner returns the delay that ends first. One that has run out counts as never.
func Sooner(a, b time.Duration) time.Duration {
	if a <= 0 || b <= 0 {
		return max(a, b, 0)
	}
	return min(a, b)
}

// AfterWrite ends a pass that has written the resource that it serves, or failed to.
func AfterWrite(err error) (time.Duration, error) {
	switch {
	case apply.IsOutrun(err):
		return Outrun, nil
	case err != nil:
		return 0, err
	}
	return AtOnce, nil
}
