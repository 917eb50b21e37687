package harness

import (
	"slices"
	"sync"
)

// endpoints are the operator's pods behind its Service.
type endpoints struct {
	mutex sync.Mutex
	pods  []*Operator
	turn  int
}

func (e *endpoints) add(pod *Operator) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.pods = append(e.pods, pod)
}

// next returns the address of the pod whose turn it is, if any is running.
func (e *endpoints) next() string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.pods = slices.DeleteFunc(e.pods, (*Operator).hasExited); len(e.pods) == 0 {
		return ""
	}
	e.turn++
	return e.pods[e.turn%len(e.pods)].WebhookAddress
}
