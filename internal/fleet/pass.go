package fleet

import (
	"errors"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/hyperconverged-operator/hyperconverged/internal/apply"
	"github.com/hyperconverged-operator/hyperconverged/internal/fleet/poll"
	"github.com/hyperconverged-operator/hyperconverged/internal/fleet/protocol"
	"github.com/hyperconverged-operator/hyperconverged/internal/recheck"
	fleetv1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/fleet/v1alpha1"
)

// pass is the work of one Sync, and what came of it.
type pass struct {
	*session
	sources []*source
	now     time.Time
	// unready is why the cluster cannot be read. Nothing but status is written then.
	unready error

	// mutex guards the rest, and the sources' problems and results, while writes run at once.
	mutex sync.Mutex
	// failure is the first of those that a retry may mend.
	failure error
	// hasLeftovers is set if an object that exists could not be changed or deleted.
	hasLeftovers bool
	recheck      time.Duration
}

// source is a FleetSource, and what one pass learns of it.
type source struct {
	fleetv1.FleetSource
	live *unstructured.Unstructured
	// selector is nil if the spec's is invalid.
	selector labels.Selector
	// unusable is why its server cannot be asked.
	unusable error

	lists      map[*protocol.List]*listState
	namespaces []string
	problems   []fleetv1.Problem
	results    []apply.Result
}

// listState is one list of one source.
type listState struct {
	// State is the loop's, as of the start of the pass. Without a loop it is empty.
	poll.State
	loop *poll.Loop
	// recorded is the list's part of the stored status.
	recorded fleetv1.ListStatus
	// mirrored is its resources, once they have been written.
	mirrored []*unstructured.Unstructured
	isHeld   bool
}

func newSource(decoded fleetv1.FleetSource, live *unstructured.Unstructured) *source {
	s := &source{FleetSource: decoded, live: live, lists: map[*protocol.List]*listState{}}
	for list, status := range listStatuses(&s.Status) {
		s.lists[list] = &listState{recorded: *status}
	}
	if selector, err := metav1.LabelSelectorAsSelector(s.Spec.NamespaceSelector); err != nil {
		s.problems = []fleetv1.Problem{{Kind: live.GetKind(), Name: s.Name, Message: "namespaceSelector: " + err.Error()}}
	} else {
		s.selector = selector
	}
	return s
}

func listStatuses(status *fleetv1.FleetSourceStatus) map[*protocol.List]*fleetv1.ListStatus {
	return map[*protocol.List]*fleetv1.ListStatus{
		protocol.Registries: &status.Registries, protocol.Users: &status.Users, protocol.Plugins: &status.Plugins,
	}
}

func (p *pass) active() []*source {
	return slices.DeleteFunc(slices.Clone(p.sources), func(s *source) bool { return s.DeletionTimestamp != nil })
}

func (p *pass) leaving() []*source {
	return slices.DeleteFunc(slices.Clone(p.sources), func(s *source) bool { return s.DeletionTimestamp == nil })
}

// note takes in the outcome of a write that was made for some sources, and reports whether it succeeded.
func (p *pass) note(sources []*source, kind, name string, result apply.Result, err error) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.hasLeftovers = p.hasLeftovers || err != nil && result.Live != nil
	if apply.IsOutrun(err) {
		p.recheckIn(recheck.Outrun)
		return false
	}
	if p.failure == nil && !errors.Is(err, apply.ErrForeign) {
		p.failure = err
	}
	for _, s := range sources {
		if err != nil {
			s.complain(kind, name, err.Error())
		} else if result.Action != apply.Unchanged {
			s.results = append(s.results, result)
		}
	}
	return err == nil
}

func (p *pass) recheckIn(delay time.Duration) { p.recheck = recheck.Sooner(p.recheck, delay) }

func (s *source) complain(kind, name, message string) {
	s.problems = append(s.problems, fleetv1.Problem{Kind: kind, Name: name, Message: message})
}
