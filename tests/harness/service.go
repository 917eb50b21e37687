package harness

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// serviceProxy stands in for kube-proxy. The API server sends it every connection to a Service, and it passes each to
// the next pod that is ready.
type serviceProxy struct {
	mutex sync.Mutex
	pods  []*Operator
	turn  int
}

// startServiceProxy returns the proxy, and the file that tells the API server of it.
func startServiceProxy(t testing.TB) (proxy *serviceProxy, configuration string) {
	t.Helper()
	folder, err := os.MkdirTemp("", "hco-proxy-") //nolint:usetesting // A test's own folder can be too long for a socket's name.
	Check(t, err)
	socket, configuration := filepath.Join(folder, "socket"), filepath.Join(folder, "egress.yaml")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", socket)
	Check(t, err)
	t.Cleanup(func() { _ = listener.Close(); Check(t, os.RemoveAll(folder)) })
	Check(t, os.WriteFile(configuration, fmt.Appendf(nil, `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections: [{name: cluster, connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %q}}}}]`, socket), 0o600))

	proxy = &serviceProxy{}
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			go proxy.serve(caller)
		}
	}()
	return proxy, configuration
}

func (p *serviceProxy) add(pod *Operator) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.pods = append(p.pods, pod)
}

func (p *serviceProxy) next() *Operator {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.pods = slices.DeleteFunc(p.pods, (*Operator).HasExited); len(p.pods) == 0 {
		return nil
	}
	p.turn++
	return p.pods[p.turn%len(p.pods)]
}

// serve hangs up on any failure, which the API server reports as it would a Service without endpoints.
func (p *serviceProxy) serve(caller net.Conn) {
	defer caller.Close()
	request, err := http.ReadRequest(bufio.NewReader(caller))
	pod := p.next()
	if err != nil || pod == nil {
		return
	}
	backend, err := new(net.Dialer).DialContext(request.Context(), "tcp", pod.WebhookAddress)
	if err != nil {
		return
	}
	fmt.Fprint(caller, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		defer backend.Close()
		_, _ = io.Copy(backend, caller)
	}()
	_, _ = io.Copy(caller, backend)
}
