package harness

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/hyperconverged-operator/hyperconverged/internal/self"
	"github.com/hyperconverged-operator/hyperconverged/internal/serving"
)

// Interceptor sees each of the operator's requests. It may pass it on to the API server, or not.
type Interceptor func(request *http.Request, server http.RoundTripper) (*http.Response, error)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// Intercept returns the flag that sends an operator's requests, still with its own token, through an interceptor.
func (c *Cluster) Intercept(t testing.TB, intercept Interceptor) (flag string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	c.writeOperatorKubeconfig(t, path)
	config, err := clientcmd.BuildConfigFromFlags("", path)
	Check(t, err)
	server, err := rest.TransportFor(config)
	Check(t, err)
	target, err := url.Parse(config.Host)
	Check(t, err)

	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport:     roundTripper(func(r *http.Request) (*http.Response, error) { return intercept(r, server) }),
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
	})
	t.Cleanup(func() { proxy.CloseClientConnections(); proxy.Close() })
	Check(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"proxy": {Server: proxy.URL}},
		Contexts:       map[string]*clientcmdapi.Context{"proxy": {Cluster: "proxy"}},
		CurrentContext: "proxy",
	}, path))
	return "--kubeconfig=" + path
}

// IsPlatformWrite reports whether a request changes the platform, rather than the events or what each start of the
// operator sets up for itself.
func IsPlatformWrite(request *http.Request) bool {
	for _, own := range []string{"/events", "/leases", "/" + self.Name, "/" + serving.SecretName, "/hyperconvergeds.hco.kubevirt.io", "/validatingadmissionpolic"} {
		if strings.Contains(request.URL.Path, own) {
			return false
		}
	}
	return request.Method != http.MethodGet && !request.URL.Query().Has("dryRun")
}

// KillAfterEachWrite runs one operator after another, each killed as soon as the API server has taken one write of
// its own, until isDone. So every write is a last one, and none gets its reply. It returns how many there were.
func (c *Cluster) KillAfterEachWrite(t testing.TB, isDone func() error, env map[string]string, flags ...string) (kills int) {
	t.Helper()
	for {
		var mutex sync.Mutex
		var hasWritten bool
		o := c.LaunchOperator(t, env, append(flags, c.Intercept(t, func(request *http.Request, server http.RoundTripper) (*http.Response, error) {
			if !IsPlatformWrite(request) {
				return server.RoundTrip(request)
			}
			mutex.Lock()
			defer mutex.Unlock()
			if !hasWritten {
				reply, err := server.RoundTrip(request)
				if err != nil || reply.StatusCode >= http.StatusBadRequest {
					return reply, err
				}
				hasWritten = true
				_ = reply.Body.Close()
			}
			return nil, errors.New("killed")
		}))...)
		var isOver bool
		Eventually(t, func() error {
			err := isDone()
			mutex.Lock()
			defer mutex.Unlock()
			if isOver = err == nil && !hasWritten; hasWritten {
				return nil
			}
			return err
		})
		if o.Kill(); isOver {
			return kills
		} else if kills++; kills > 300 {
			t.Fatalf("no end after %d writes: %v", kills, isDone())
		}
	}
}
