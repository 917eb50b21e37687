package hyperconverged

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/self"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/skew"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/history"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

// announceEdits records an event for each edit since the last reconcile, or since this replica began to lead.
func (r *reconciler) announceEdits(ctx context.Context, on *unstructured.Unstructured) {
	if r.announced.since.IsZero() {
		r.announced.since = time.Now().Truncate(time.Second)
	}
	if r.announced.uid != on.GetUID() {
		r.announced.uid, r.announced.revision = on.GetUID(), 0
	}
	recorded := on.GetAnnotations()[self.HistoryAnnotation]
	if recorded == r.announced.history {
		return
	}
	r.announced.history = recorded
	for _, revision := range history.Of(on.Object) {
		if revision.Number > r.announced.revision && !revision.Time.Before(r.announced.since) {
			r.events.Normal(ctx, on, "Edited", describeEdit(revision))
		}
		r.announced.revision = max(r.announced.revision, revision.Number)
	}
}

// describeEdit gives no value but a version, as more people may read events than the HyperConverged.
func describeEdit(revision history.Revision) string {
	var fields []string
	for _, field := range revision.Fields {
		name := field.Name()
		if strings.HasPrefix(name, "spec.components.") && strings.HasSuffix(name, ".version") && !revision.IsAbridged {
			name += fmt.Sprintf(" from %v to %v", cmp.Or(field.From, "none"), cmp.Or(field.To, "none"))
		}
		fields = append(fields, name)
	}
	return fmt.Sprintf("Revision %d: %s changed %s", revision.Number, revision.User, strings.Join(fields, ", "))
}

// announceUpgrades records what a status write changed of each component's upgrade.
func (r *reconciler) announceUpgrades(
	ctx context.Context, on *unstructured.Unstructured, in component.Input, status hcov1.HyperConvergedStatus,
) {
	for _, is := range status.Components {
		was := in.Recorded(is.Name)
		if was.ObservedVersion != "" && is.ObservedVersion != "" && !skew.Same(was.ObservedVersion, is.ObservedVersion) {
			r.events.Normal(ctx, on, "Upgraded",
				fmt.Sprintf("Upgraded %s from %s to %s", is.Name, was.ObservedVersion, is.ObservedVersion))
		}
		switch {
		case is.Path == nil, was.WaitingFor == is.WaitingFor && reflect.DeepEqual(was.Path, is.Path):
		case is.WaitingFor == "":
			r.events.Normal(ctx, on, "Upgrading",
				fmt.Sprintf("Upgrading %s from %s to %s", is.Name, is.ObservedVersion, (*is.Path)[0]))
		default:
			r.events.Normal(ctx, on, "UpgradeWaiting", fmt.Sprintf("The upgrade of %s from %s to %s is waiting for: %s",
				is.Name, is.ObservedVersion, is.AvailableVersion, is.WaitingFor))
		}
	}
	was := meta.FindStatusCondition(in.Status.Conditions, hcov1.ConditionVersionRefused)
	is := meta.FindStatusCondition(status.Conditions, hcov1.ConditionVersionRefused)
	if is != nil && (was == nil || was.Message != is.Message) {
		r.events.Warning(ctx, on, is.Type, is.Message)
	}
}
