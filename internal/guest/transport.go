package guest

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/hyperconverged-operator/hyperconverged/internal/driver"
	"github.com/hyperconverged-operator/hyperconverged/internal/report"
	"github.com/hyperconverged-operator/hyperconverged/internal/watch"
)

// allowance is how much one connection takes in, watches included, and so bounds what a server can make us hold.
const allowance = 16 << 20

var (
	errOverdrawn     = fmt.Errorf("it sent more than %d MiB", allowance>>20)
	errNotKubernetes = errors.New("it does not answer as a Kubernetes API server does")
)

// guard stands between a client and a server that may be anything.
type guard struct {
	next     http.RoundTripper
	received *atomic.Int64
}

// guarded returns a copy of config whose requests share one allowance.
func guarded(config *rest.Config) *rest.Config {
	config, received := rest.CopyConfig(config), &atomic.Int64{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return guard{next, received} })
	return config
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if g.received.Load() > allowance {
		return nil, errOverdrawn
	}
	reply, err := g.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode >= http.StatusMultipleChoices && reply.StatusCode < http.StatusBadRequest {
		return nil, errors.Join(errNotKubernetes, reply.Body.Close())
	}
	reply.Body = meteredBody{reply.Body, g.received}
	return reply, nil
}

type meteredBody struct {
	io.ReadCloser
	received *atomic.Int64
}

func (b meteredBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	if b.received.Add(int64(n)) > allowance {
		return 0, errOverdrawn
	}
	return n, err
}

// Explain words the failure of a request for the tenant's owner. It is the same each time, as it has no port or time,
// and it repeats nothing that a server other than Kubernetes sent: the kubeconfig may point at any of our neighbours.
func Explain(err error) error {
	var causes []error
	for _, failure := range report.Failures(err) {
		cause := explain(failure)
		if !slices.ContainsFunc(causes, func(known error) bool { return known.Error() == cause.Error() }) {
			causes = append(causes, cause)
		}
	}
	return errors.Join(causes...)
}

func explain(err error) error {
	var status *apierrors.StatusError
	switch {

	case watch.IsNotServed(err), errors.As(err, new(driver.InUseError)):
		return err
	case errors.Is(err, errOverdrawn):
		return errOverdrawn
	case apierrors.IsUnauthorized(err):
		return errors.New("it does not accept the kubeconfig's credentials")
	case errors.As(err, &status) && !apierrors.IsUnexpectedServerError(err):
		return status
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return errors.New("its certificate does not match the kubeconfig")
	case errors.As(err, new(*net.DNSError)):
		return errors.New("its name cannot be resolved")
	case errors.Is(err, context.DeadlineExceeded), errors.As(err, new(*net.OpError)), errors.Is(err, io.EOF), strings.Contains(err.Error(), "timeout"):
		return errors.New("it does not answer")
	}
	return errNotKubernetes
}
