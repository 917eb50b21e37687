package engine

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hyperconverged-operator/hyperconverged/internal/apply"
)

// Within contestWindow, this many repairs of one operand are named in status, and this many are the most that we make.
const (
	contestWindow  = time.Minute
	repairsToName  = 5
	repairsAllowed = 60
)

// contests remembers each operand's recent repairs, to tell a hand edit from a controller that fights us.
type contests struct{ byComponent sync.Map }

func (c *contests) of(name string) *contest {
	found, _ := c.byComponent.LoadOrStore(name, &contest{})
	return found.(*contest)
}

// contest is used by one step at a time.
type contest struct {
	repairs []time.Time
	last    apply.Drift
}

func (c *contest) record(result apply.Result, now time.Time) {
	if result.Action == apply.Repaired {
		c.repairs, c.last = append(c.repairs, now), result.Drift[0]
	}
}

// backOff returns how long the next repair has to wait.
func (c *contest) backOff(now time.Time) time.Duration { return c.untilFewerThan(repairsAllowed, now) }

func (c *contest) untilFewerThan(count int, now time.Time) time.Duration {
	c.repairs = slices.DeleteFunc(c.repairs, func(at time.Time) bool { return now.Sub(at) >= contestWindow })
	if len(c.repairs) < count {
		return 0
	}
	return c.repairs[len(c.repairs)-count].Add(contestWindow).Sub(now)
}

func (s *step) reportContest(c *contest) {
	if lasts := c.untilFewerThan(repairsToName, s.in.Now); lasts > 0 {
		s.note(fmt.Sprintf("%s keeps changing %s of %s; repairs are limited to %d a minute",
			cmp.Or(c.last.Manager, "another controller"), c.last.Path, s.Operand.Kind.Kind, repairsAllowed))
		s.out.RecheckIn(lasts)
		s.out.RecheckIn(c.backOff(s.in.Now))
	}
}
