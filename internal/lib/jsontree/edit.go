package jsontree

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// Set stores a value at a dotted path, making the objects that lead to it.
func Set(tree Object, dotted string, value any) {
	name, rest, nested := strings.Cut(dotted, ".")
	if !nested {
		tree[name] = value
		return
	}
	child, isObject := tree[name].(Object)
	if !isObject {
		child = Object{}
		tree[name] = child
	}
	Set(child, rest, value)
}

// CopyAlong copies a tree's root and the objects on a dotted path, so that those may be changed. The rest is shared.
func CopyAlong(tree Object, dotted string) Object {
	copied := maps.Clone(tree)
	name, rest, _ := strings.Cut(dotted, ".")
	if child, isObject := tree[name].(Object); isObject && dotted != "" {
		copied[name] = CopyAlong(child, rest)
	}
	return copied
}

// Merge applies a JSON merge patch (RFC 7386) in place. The library parses a patch again at each level of its depth.
func Merge(target, patch Object) {
	for name, value := range patch {
		members, isObject := value.(Object)
		existing, wasObject := target[name].(Object)
		switch {
		case value == nil:
			delete(target, name)
		case isObject && wasObject:
			Merge(existing, members)
		default:
			target[name] = runtime.DeepCopyJSONValue(value)
			DropNulls(target[name])
		}
	}
}

// Put adds entries, such as labels, to the object at a dotted path. That is replaced, as another tree may share it.
func Put(tree Object, dotted string, entries map[string]string) {
	if len(entries) == 0 {
		return
	}
	union := Object{}
	maps.Copy(union, Get[Object](tree, dotted))
	for key, value := range entries {
		union[key] = value
	}
	Set(tree, dotted, union)
}

// Append adds items to the list at a dotted path. With none, it makes no list.
func Append[T any](tree Object, dotted string, items ...T) {
	for _, item := range items {
		Set(tree, dotted, append(Get[[]any](tree, dotted), item))
	}
}

// Label gives a Kubernetes object a label.
func Label(object Object, key, value string) {
	Put(object, "metadata.labels", map[string]string{key: value})
}

// Annotate gives a Kubernetes object an annotation.
func Annotate(object Object, key, value string) {
	Put(object, "metadata.annotations", map[string]string{key: value})
}
