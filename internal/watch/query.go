package watch

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"

	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
)

// Query selects objects of one kind. An empty field selects all.
type Query struct {
	Kind      kinds.Kind
	Namespace string
	Name      string
	// Labels is a label selector.
	Labels string
}

// Objects is a store of whole objects.
type Objects = Store[*unstructured.Unstructured]

// Metadata is a store of objects' metadata.
type Metadata = Store[*metav1.PartialObjectMetadata]

// NewObjects returns a store of whole objects. It is empty until it runs.
func NewObjects(client dynamic.Interface, query Query, hooks Hooks[*unstructured.Unstructured]) *Objects {
	return newStore(query, hooks, &unstructured.Unstructured{}, query.Kind.Client(client, query.Namespace))
}

// newMetadata returns a store that asks the API server for metadata only. It is empty until it runs.
func newMetadata(client metadata.Interface, query Query, hooks Hooks[*metav1.PartialObjectMetadata]) *Metadata {
	resource := client.Resource(query.Kind.Resource()).Namespace(query.Kind.Scope(query.Namespace))
	return newStore(query, hooks, &metav1.PartialObjectMetadata{}, resource)
}

// List asks the API server, past any cache, for the objects that a query selects.
func List(ctx context.Context, client dynamic.Interface, query Query) ([]*unstructured.Unstructured, error) {
	list, err := query.Kind.Client(client, query.Namespace).List(ctx, query.narrow(metav1.ListOptions{}))
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", query.Kind.Plural, err)
	}
	objects := make([]*unstructured.Unstructured, len(list.Items))
	for i := range list.Items {
		objects[i] = &list.Items[i]
	}
	return objects, nil
}

type source[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (apiwatch.Interface, error)
}

func newStore[T metav1.Object, L runtime.Object](query Query, hooks Hooks[T], example T, from source[L]) *Store[T] {
	store := &Store[T]{query: query, hooks: hooks, answered: make(chan struct{}), objects: map[types.NamespacedName]T{}}
	store.answer = sync.OnceFunc(func() { close(store.answered) })
	listWatch := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := from.List(ctx, query.narrow(options))
			if err != nil {
				store.failed(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			return from.Watch(ctx, query.narrow(options))
		},
	}
	store.reflector = cache.NewReflectorWithOptions(listWatch, example, intake[T]{store}, cache.ReflectorOptions{
		Name:            query.Kind.Plural,
		TypeDescription: query.Kind.Kind,
		// The first retries are quick, as a new CRD is served a moment after it appears.
		Backoff: &wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: math.MaxInt32, Cap: 20 * time.Second},
	})
	return store
}

func (q Query) narrow(options metav1.ListOptions) metav1.ListOptions {
	options.LabelSelector = q.Labels
	if q.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", q.Name).String()
	}
	return options
}
