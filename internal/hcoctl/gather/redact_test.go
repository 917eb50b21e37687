package gather

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree/treetest"
)

func TestRedaction(t *testing.T) {
	object := treetest.Parse(t, `
env: [{name: HTTPS_PROXY, value: "http://ann:a/b c@d@proxy:3128"},
  {name: http_proxy, value: "bob:secret@proxy"}, {name: MAIL, value: a@example.org}]
importProxy: {HTTPProxy: "cid:hidden@proxy"}
image: quay.io/kubevirt/cdi@sha256:0123
url: docker://quay.io/disk@sha256:0123
signed: https://example.org/a.qcow2?token=secret
patch: '[{"path": "/spec/url", "value": "https:\/\/eve:masked@example.org"},
  {"path": "/spec/HTTPSProxy", "value": "fay:veiled@proxy"}, {"path": "/a", "value": {"HTTPProxy": "gus:kept@proxy"}}]'
harmless: '[ 1, 2 ]'
message: "Get https://dan:unseen@example.org/x: refused"`)
	want := treetest.Parse(t, `
env: [{name: HTTPS_PROXY, value: "http://REDACTED@proxy:3128"},
  {name: http_proxy, value: "REDACTED@proxy"}, {name: MAIL, value: a@example.org}]
importProxy: {HTTPProxy: "REDACTED@proxy"}
image: quay.io/kubevirt/cdi@sha256:0123
url: docker://quay.io/disk@sha256:0123
signed: https://example.org/a.qcow2?REDACTED
patch: '[{"path":"/spec/url","value":"https://REDACTED@example.org"},`+
		`{"path":"/spec/HTTPSProxy","value":"REDACTED@proxy"},{"path":"/a","value":{"HTTPProxy":"REDACTED@proxy"}}]'
harmless: '[ 1, 2 ]'
message: "Get https://REDACTED@example.org/x: refused"`)
	r := redactor{sets.New[string]()}
	r.learn("", object)
	if diff := cmp.Diff(want, r.tree(object)); diff != "" {
		t.Error(diff)
	}
	if got := r.text("dialling bob:secret@proxy"); got != "dialling REDACTED@proxy" {
		t.Errorf("a log's line became %q", got)
	}
	if got := r.text(`"Get \"https://a/b?c=1\u0026token=secret\""`); got != `"Get \"https://a/b?REDACTED\""` {
		t.Errorf("a line of JSON became %s", got)
	}
}
