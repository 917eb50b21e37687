// Package watch keeps copies of cluster objects current.
//
// It differs from an informer in three ways that the operator needs: a store takes in the replies to our own writes,
// so a pass never acts on a state older than its last write; it can be stopped when its CRD goes; and it says why it
// cannot sync rather than blocking.
package watch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/tools/cache"
)

// syncTimeout bounds the wait for a first list that neither succeeds nor fails.
const syncTimeout = 30 * time.Second

// Hooks adapt a store to its use. Each is optional.
type Hooks[T metav1.Object] struct {
	// Trim removes, in place, what need not be kept. It may be called on an object more than once.
	Trim func(T)
	// Same reports whether an update is of no interest.
	Same func(old, updated T) bool
	// Changed is called after the watch changed the store, and when it first syncs. The namespace is empty if the
	// change was in none, or may have been in any. It must not block.
	Changed func(namespace string)
}

// Store holds the objects that one query selects. The objects it returns are shared: copy before changing one.
type Store[T metav1.Object] struct {
	query     Query
	hooks     Hooks[T]
	reflector *cache.Reflector
	// answered is closed once the first list has succeeded or failed.
	answered chan struct{}
	answer   func()

	mutex   sync.RWMutex
	objects map[types.NamespacedName]T
	// position is the resource version that the watch has reached.
	position string
	synced   bool
	failure  error
}

// Run keeps the store current until ctx ends.
func (s *Store[T]) Run(ctx context.Context) { s.reflector.RunWithContext(ctx) }

// Wait returns once the store has synced, or with the reason why it has not. A store keeps trying after an error.
func (s *Store[T]) Wait(ctx context.Context) error {
	select {
	case <-s.answered:
	case <-ctx.Done():
		return fmt.Errorf("listing %s: %w", s.query.Kind.Plural, ctx.Err())
	case <-time.After(syncTimeout):
		return fmt.Errorf("listing %s: no answer in %s", s.query.Kind.Plural, syncTimeout)
	}
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	if !s.synced {
		return fmt.Errorf("listing %s: %w", s.query.Kind.Plural, s.failure)
	}
	return nil
}

// Get returns one object, or nil.
func (s *Store[T]) Get(namespace, name string) T {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return s.objects[types.NamespacedName{Namespace: s.query.Kind.Scope(namespace), Name: name}]
}

// List returns every object, ordered by namespace and name.
func (s *Store[T]) List() []T { return s.ListIn(metav1.NamespaceAll) }

// ListIn is List for one namespace.
func (s *Store[T]) ListIn(namespace string) []T {
	var objects []T
	for object := range s.All {
		if namespace == metav1.NamespaceAll || object.GetNamespace() == namespace {
			objects = append(objects, object)
		}
	}
	slices.SortFunc(objects, func(a, b T) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return objects
}

// All iterates over every object, in no order. The loop must not use the store.
func (s *Store[T]) All(yield func(T) bool) {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	for _, object := range s.objects {
		if !yield(object) {
			return
		}
	}
}

// Put takes in the API server's reply to a write or a read, unless the watch is already further. The store trims
// and keeps the object.
func (s *Store[T]) Put(object T) {
	s.trim(object)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	version := object.GetResourceVersion()
	old, exists := s.objects[keyOf(object)]
	// One version can read two ways: a watch that began before its CRD was upgraded prunes by the old schema.
	isReread := exists && old.GetResourceVersion() == version
	if isReread || isBefore(s.position, version) && (!exists || isBefore(old.GetResourceVersion(), version)) {
		s.objects[keyOf(object)] = object
	}
}

func (s *Store[T]) trim(object T) {
	if s.hooks.Trim != nil {
		s.hooks.Trim(object)
	}
}

func (s *Store[T]) changed(namespace string) {
	if s.hooks.Changed != nil {
		s.hooks.Changed(namespace)
	}
}

func (s *Store[T]) failed(err error) {
	s.mutex.Lock()
	s.failure = err
	s.mutex.Unlock()
	s.answer()
}

func keyOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

// isBefore orders two resource versions of one kind. Where they cannot be compared, the later arrival wins.
func isBefore(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err != nil || order < 0
}
