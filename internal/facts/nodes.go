package facts

import (
	"context"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/watch"
)

// nodeWatch keeps of each node only its name and the labels that some rule has read.
type nodeWatch struct {
	mutex sync.Mutex
	keys  []string
	store *watch.Metadata
	stop  context.CancelFunc
}

// withLabels returns a synced store whose nodes have at least the given labels. A new one means listing them again.
func (w *nodeWatch) withLabels(ctx context.Context, cache *watch.Cache, keys []string) (*watch.Metadata, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(w.keys, key) }) {
		if w.stop != nil {
			w.stop()
		}
		w.keys = slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.keys, keys))))
		w.store, w.stop = cache.StartMetadata(watch.Query{Kind: kinds.Node}, watch.Hooks[*metav1.PartialObjectMetadata]{
			Trim: keepLabels(w.keys),
			Same: func(old, updated *metav1.PartialObjectMetadata) bool { return maps.Equal(old.Labels, updated.Labels) },
		})
	}
	return w.store, w.store.Wait(ctx)
}

func keepLabels(keys []string) func(*metav1.PartialObjectMetadata) {
	return func(node *metav1.PartialObjectMetadata) {
		kept := map[string]string{}
		for _, key := range keys {
			if value, has := node.Labels[key]; has {
				kept[key] = value
			}
		}
		node.ObjectMeta = metav1.ObjectMeta{Name: node.Name, ResourceVersion: node.ResourceVersion, Labels: kept}
	}
}
