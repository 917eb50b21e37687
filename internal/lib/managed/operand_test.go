package managed_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree/treetest"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/managed"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/ownership"
)

func TestPlan(t *testing.T) {
	const spec = `{size: 1, period: 2h, memory: 1024Mi, unset: false, none: []}`
	operand := managed.Operand{
		Owner: "widget", Padding: []string{"spec.padded"}, Absent: []string{"unwanted"},
		Desired: treetest.Object(t, `{metadata: {labels: {app: ours}}, spec: `+spec+`}`),
	}
	stamp := operand.RecordFor(operand.Desired, 0).Stamp
	older := ownership.Record{Owner: "widget", Digest: "older"}.Stamp
	unrecorded := func(*unstructured.Unstructured) {}

	type plan struct {
		Writes, ReplacesSpec bool
		Edited               string
	}
	for name, test := range map[string]struct {
		metadata, spec string
		record         func(*unstructured.Unstructured)
		keepsSpec      bool
		want           plan
	}{
		"as we wrote it": {`labels: {app: ours}`, spec, stamp, false, plan{}},
		"as its operator writes it back": {
			`labels: {app: ours, theirs: kept}`, `{size: 1, period: 2h0m0s, memory: 1Gi, padded: {}}`, stamp, false, plan{},
		},
		"edited by hand": {
			`labels: {app: ours}`, `{size: 2, period: 2h, memory: 1Gi, more: true}`, stamp, false,
			plan{true, true, "[spec.more spec.size]"},
		},
		"a label removed": {``, spec, stamp, false, plan{true, false, "[metadata.labels]"}},
		"an annotation that must go": {
			`labels: {app: ours}, annotations: {unwanted: ""}`, spec, stamp, false,
			plan{true, false, "[metadata.annotations.unwanted]"},
		},
		"an owner through which it could be collected": {
			`labels: {app: ours}, ownerReferences: [{kind: HyperConverged}]`, spec, stamp, false,
			plan{true, false, "[metadata.ownerReferences]"},
		},
		"a new setting is no drift": {`labels: {app: ours}`, `{size: 0}`, older, false, plan{true, true, ""}},
		"unless the spec is frozen": {`labels: {app: ours}`, `{size: 0}`, older, true, plan{}},
		"a takeover leaves a spec that is right": {
			`labels: {app: ours}`, `{size: 1, period: 2h0m0s, memory: 1Gi}`, unrecorded, false, plan{true, false, ""},
		},
	} {
		t.Run(name, func(t *testing.T) {
			live := treetest.Object(t, `{metadata: {`+test.metadata+`}, spec: `+test.spec+`}`)
			test.record(live)
			operand := operand
			operand.KeepSpec = test.keepsSpec
			cached := live.DeepCopy()
			update, edited := operand.Plan(live, 0)
			if diff := cmp.Diff(cached, live); diff != "" {
				t.Errorf("the cache's object has changed:\n%s", diff)
			}
			got := plan{Writes: update != nil}
			got.ReplacesSpec = got.Writes && !jsontree.Equal(update.Object["spec"], live.Object["spec"])
			if edited != nil {
				got.Edited = fmt.Sprint(edited)
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
