package jsontree

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Path leads into a tree. Each step is a member's name (a string) or a list index (an int).
type Path []any

// ParsePath splits a dotted path of member names.
func ParsePath(dotted string) Path {
	var path Path
	for name := range strings.SplitSeq(dotted, ".") {
		path = append(path, name)
	}
	return path
}

// Child returns a new path that is one step longer.
func (p Path) Child(step any) Path { return append(slices.Clip(p), step) }

var plainName = regexp.MustCompile(`^[\w-]+$`)

// String spells the path as Kubernetes does: spec.tolerations[0].key. Unusual names are quoted.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		name, isName := step.(string)
		switch {
		case !isName:
			fmt.Fprintf(&text, "[%v]", step)
		case !plainName.MatchString(name):
			fmt.Fprintf(&text, "[%q]", name)
		case i > 0:
			text.WriteString("." + name)
		default:
			text.WriteString(name)
		}
	}
	return text.String()
}

// In returns the value at the path, and whether there is one.
func (p Path) In(tree any) (any, bool) {
	for _, step := range p {
		var found bool
		switch step := step.(type) {
		case string:
			object, _ := tree.(Object)
			tree, found = object[step]
		case int:
			if list, _ := tree.([]any); step >= 0 && step < len(list) {
				tree, found = list[step], true
			}
		}
		if !found {
			return nil, false
		}
	}
	return tree, true
}

// Get returns the value at a dotted path, or T's zero value if it is missing or of another type.
func Get[T any](tree any, dotted string) T {
	for name := range strings.SplitSeq(dotted, ".") {
		object, _ := tree.(Object)
		tree = object[name]
	}
	typed, _ := tree.(T)
	return typed
}

// Objects returns the objects in the list at a dotted path. They are the tree's own, not copies.
func Objects(tree any, dotted string) []Object {
	var objects []Object
	for _, item := range Get[[]any](tree, dotted) {
		if object, isObject := item.(Object); isObject {
			objects = append(objects, object)
		}
	}
	return objects
}

// Overlap reports whether one of two spelled paths is the other or lies beneath it.
func Overlap(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	rest, beneath := strings.CutPrefix(b, a)
	return beneath && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// WithoutIndices takes the list indices out of the spelled paths in a text.
func WithoutIndices(text string) string { return listIndex.ReplaceAllString(text, "") }
