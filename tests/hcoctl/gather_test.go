package hcoctl

import (
	"archive/tar"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/hyperconverged-operator/hyperconverged/internal/hcoctl"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/self"
	"github.com/hyperconverged-operator/hyperconverged/internal/testenv/standin"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
)

func TestGather(t *testing.T) {
	t.Parallel()
	c := h.Start(t, h.Options{})
	operator := c.RunOperator(t, nil)
	c.RunStandIns(t, standin.Options{})
	c.Install(t, "")
	const password = "correct-horse-battery"
	for _, link := range []string{"https://user:" + password + "@example.org/old", "https://example.org/new"} {
		c.Patch(t, h.HC(), "spec: {components: {cdi: {overrides: {config: {uploadProxyURLOverride: '"+link+"'}}}}}")
	}
	c.Settle(t)
	operator.Kill()

	secret := kinds.Secret.Object(h.Namespace, "token")
	secret.Object["stringData"] = map[string]any{"password": password}
	c.Create(t, secret,
		deployment(t, "proxied", "proxied", `env: [{name: HTTPS_PROXY, value: "http://user:`+password+`@proxy:3128"}]`))
	c.PatchStatus(t, h.HC(), `relatedObjects:
- {apiVersion: v1, kind: Secret, name: token, namespace: `+h.Namespace+`}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, name: kubevirt-cluster-critical}
- {apiVersion: v1, kind: ConfigMap, name: gone, namespace: `+h.Namespace+`}`)

	c.Create(t,
		h.Parse(t,
			`{apiVersion: tenancy.hco.kubevirt.io/v1alpha1, kind: TenantCluster, metadata: {name: blue, namespace: `+
				`default}, spec: {kubeconfigSecret: {name: admin}}}`)...)
	for _, namespace := range []string{h.Namespace, "default"} {
		c.Create(t, h.Parse(t,
			`{apiVersion: fleet.hco.kubevirt.io/v1alpha1, kind: FleetSource, metadata: {name: hq, namespace: `+namespace+`},
spec: {url: "http://127.0.0.1:1", organization: acme, cluster: edge, apiKeySecret: {name: token, key: password}}}`)...)
	}

	// The API server fetches logs from a node's kubelet, which this plays.
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "previous=%t proxy=user:%s@proxy", r.URL.Query().Get("previous") == "true", password)
	}))
	defer kubelet.Close()
	address, err := url.Parse(kubelet.URL)
	h.Check(t, err)
	c.PatchStatus(t, kinds.Node.Object("", "worker-0"),
		"{addresses: [{type: InternalIP, address: "+address.Hostname()+"}], daemonEndpoints: {kubeletEndpoint: {Port: "+
			address.Port()+"}}}")
	c.PatchStatus(t, createPod(t, c, "virt-api", "nodeName: worker-0"),
		"containerStatuses: [{name: main, restartCount: 1, state: {running: {}}}]")

	path := filepath.Join(t.TempDir(), "support.tar.gz")
	u := userOf(t, c.Kubeconfig())
	u.run(t, "", "gather -o "+path, 0, "Wrote", `left out: configmaps "gone" not found`)
	u.run(t, "", "gather -o "+path, 1, "file exists")

	files := unpack(t, path)
	streams, _, piped, _ := genericiooptions.NewTestIOStreams()
	h.Check(t,
		h.Equal(hcoctl.Run(t.Context(), []string{"hcoctl", "gather", "-o", "-", "--kubeconfig", u.kubeconfig}, streams), 0))
	h.Check(t, os.WriteFile(path, piped.Bytes(), 0o600))
	h.Check(t, h.Equal(unpack(t, path)["hco-gather/status.txt"], files["hco-gather/status.txt"]))
	for name, want := range map[string]string{
		"status.txt":                        "is Available",
		"history.yaml":                      "https://REDACTED@example.org/old",
		"missing.txt":                       "gone",
		"logs/virt-api-0/main.log":          "previous=false",
		"logs/virt-api-0/main.previous.log": "previous=true",

		"objects/kubevirt-hyperconverged/hyperconverged.hco.kubevirt.io/kubevirt-hyperconverged.yaml": "relatedObjects",
		"objects/_cluster/cdi.cdi.kubevirt.io/cdi-kubevirt-hyperconverged.yaml":                       "observedVersion",
		"objects/_cluster/priorityclass.scheduling.k8s.io/kubevirt-cluster-critical.yaml":             "value",
		"objects/default/tenantcluster.tenancy.hco.kubevirt.io/blue.yaml":                             "name: admin",
		"objects/kubevirt-hyperconverged/fleetsource.fleet.hco.kubevirt.io/hq.yaml":                   "acme",
	} {
		if err := h.Contains(files["hco-gather/"+name], want); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	h.Check(t, h.Contains(files["hco-gather/status.txt"], "FleetSource default/hq: only those in namespace "+h.Namespace))
	everything := fmt.Sprint(files)
	h.Check(t, h.Contains(everything, "kind: Event", "http://REDACTED@proxy:3128"))
	history := c.Get(t, h.HC()).GetAnnotations()[self.HistoryAnnotation] // Compressed, it hides the password.
	for _, leak := range []string{password, base64.StdEncoding.EncodeToString([]byte(password)), history} {
		if strings.Contains(everything, leak) {
			t.Errorf("the archive holds %q", leak)
		}
	}
}

func unpack(t *testing.T, path string) map[string]string {
	file, err := os.Open(path)
	h.Check(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	h.Check(t, err)
	files := map[string]string{}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		h.Check(t, err)
		content, err := io.ReadAll(archive)
		h.Check(t, err)
		files[header.Name] = string(content)
	}
}
