package harness

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hyperconverged-operator/hyperconverged/internal/apply"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
)

// Request is one request of the operator's, as the API server logged it.
type Request struct {
	Verb       string
	RequestURI string
	ObjectRef  struct{ Resource, Subresource, Namespace, Name string }
	// ResponseStatus has the HTTP status, and the reason for a refusal.
	ResponseStatus struct {
		Code    int
		Message string
	}

	// RequestObject is only logged for a delete.
	RequestObject struct{ DryRun []string }

	UserAgent, Stage string
}

func (r Request) String() string {
	return fmt.Sprintf("%s %s: %d", r.Verb, r.RequestURI, r.ResponseStatus.Code)
}

// IsWrite reports whether the request could have changed something.
func (r Request) IsWrite() bool {
	return !slices.Contains([]string{"get", "list", "watch"}, r.Verb) && !strings.Contains(r.RequestURI, "dryRun=") && r.RequestObject.DryRun == nil
}

// Requests returns every request that the operator has made, but those for its lease.
func (c *Cluster) Requests(t testing.TB) []Request {
	t.Helper()
	// Once a request of our own is in the log, so are those that were answered before it.
	marker := strings.ToLower(rand.Text())
	c.Get(t, kinds.ConfigMap.Object(Namespace, marker))
	var log string
	Eventually(t, func() error {
		if log = ReadFile(t, c.auditLog); !strings.Contains(log, marker) {
			return fmt.Errorf("the audit log lacks the request for %s", marker)
		}
		return nil
	})
	return slices.DeleteFunc(parseRequests(log), func(r Request) bool { return r.ObjectRef.Resource == "leases" })
}

func parseRequests(log string) []Request {
	var requests []Request
	for line := range strings.Lines(log) {
		var request Request
		if !strings.Contains(line, `"userAgent":"`+apply.FieldManager) || json.Unmarshal([]byte(line), &request) != nil {
			continue
		}
		if (request.Verb == "watch") == (request.Stage == "ResponseStarted") {
			requests = append(requests, request)
		}
	}
	return requests
}

// quietTime is how long the operator must send nothing to count as settled.
const quietTime = time.Second

// Settle waits until the operator has gone quiet, and returns all its requests.
func (c *Cluster) Settle(t testing.TB) []Request {
	t.Helper()
	requests := c.Requests(t)
	Eventually(t, func() error {
		time.Sleep(quietTime)
		before := len(requests)
		if requests = c.Requests(t); len(requests) > before {
			return fmt.Errorf("the operator is not quiet: %v", requests[before:])
		}
		return nil
	})
	return requests
}

// RequestsDuring returns what the operator sends from one quiet moment, through action, to the next.
func (c *Cluster) RequestsDuring(t testing.TB, action func()) []Request {
	t.Helper()
	before := len(c.Settle(t))
	action()
	return c.Settle(t)[before:]
}

// Writes returns the requests that could have changed something.
func Writes(requests []Request) []Request {
	return slices.DeleteFunc(slices.Clone(requests), func(r Request) bool { return !r.IsWrite() })
}
