package jsontree

import (
	"maps"
	"reflect"
	"slices"
)

// Change is one place where two trees differ. A side that lacks the member is nil.
type Change struct {
	Path     Path
	From, To any
}

// Diff returns the smallest subtrees in which two trees differ, in a stable order, with paths that start with root.
// Lists of different lengths differ as a whole.
func Diff(root Path, from, to any) []Change {
	var changes []Change
	switch from := from.(type) {
	case Object:
		if to, isObject := to.(Object); isObject {
			members := maps.Clone(from)
			if members == nil {
				members = Object{}
			}
			maps.Copy(members, to)
			for _, name := range slices.Sorted(maps.Keys(members)) {
				if !Equal(from[name], to[name]) {
					changes = append(changes, Diff(root.Child(name), from[name], to[name])...)
				}
			}
			return changes
		}
	case []any:
		if to, isList := to.([]any); isList && len(from) == len(to) {
			for i := range from {
				changes = append(changes, Diff(root.Child(i), from[i], to[i])...)
			}
			return changes
		}
	}
	if Equal(from, to) {
		return nil
	}
	return []Change{{Path: root, From: from, To: to}}
}

// Equal is reflect.DeepEqual, which takes several times as long over a tree.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case Object:
		b, isObject := b.(Object)
		return isObject && (a == nil) == (b == nil) && maps.EqualFunc(a, b, Equal)
	case []any:
		b, isList := b.([]any)
		return isList && (a == nil) == (b == nil) && slices.EqualFunc(a, b, Equal)
	case nil, string, bool, int64, float64:
		return a == b
	}
	return reflect.DeepEqual(a, b)
}

// Paths spells the path of each change.
func Paths(changes []Change) []string {
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path.String())
	}
	return paths
}
