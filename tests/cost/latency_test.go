package cost

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/pkg/operands"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
)

const (
	rounds = 120
	// rest lets the status write and the event of one round end before the next.
	rest = 150 * time.Millisecond
)

// latencies are medians. The three sorts take turns, so that the machine's other work weighs on each alike.
type latencies struct{ bare, edit, repair time.Duration }

func (p *platform) measureLatencies(t testing.TB) latencies {
	config := p.Config()
	config.QPS = -1
	client, err := dynamic.NewForConfig(config)
	h.Check(t, err)
	component, _ := operands.All().Find("kubevirt")
	kubeVirts := client.Resource(component.Operand.Kind.Resource()).Namespace(h.Namespace)
	changes, err := kubeVirts.Watch(t.Context(), metav1.ListOptions{})
	h.Check(t, err)
	defer changes.Stop()

	// until times an update from when it is sent until a watch shows a KubeVirt that passes.
	until := func(resource dynamic.ResourceInterface, name, path string, value any, passes func(
		jsontree.Object,
	) bool) time.Duration {
		time.Sleep(rest)
		object, err := resource.Get(t.Context(), name, metav1.GetOptions{})
		h.Check(t, err)
		jsontree.Set(object.Object, path, value)
		began := time.Now()
		_, err = resource.Update(t.Context(), object, metav1.UpdateOptions{})
		h.Check(t, err)
		for change := range changes.ResultChan() {
			if passes(change.Object.(*unstructured.Unstructured).Object) {
				return time.Since(began)
			}
		}
		t.Fatal("the watch ended")
		return 0
	}
	has := func(path string, value any) func(jsontree.Object) bool {
		return func(live jsontree.Object) bool { return jsontree.Get[any](live, path) == value }
	}

	var bare, edit, repair []time.Duration
	for round := range int64(rounds) {
		name, count := component.Operand.Name, 10+round
		const mark = "metadata.annotations.round" // The operator leaves other people's annotations alone.
		bare = append(bare, until(kubeVirts, name, mark, fmt.Sprint(round), has(mark, fmt.Sprint(round))))
		edit = append(edit, until(client.Resource(kinds.HyperConverged.Resource()).Namespace(h.Namespace), h.HC().GetName(),
			"spec.virtualization.liveMigrationConfig.parallelMigrationsPerCluster", count, has(migrations, count)))
		if round%2 == 0 { // More would count as a fight.
			repair = append(repair, until(kubeVirts, name, migrations, int64(1), has(migrations, count)))
		}
	}
	return latencies{median(bare), median(edit), median(repair)}
}

func median(durations []time.Duration) time.Duration {
	slices.Sort(durations)
	return durations[len(durations)/2]
}
