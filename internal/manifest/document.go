package manifest

import (
	"iter"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
)

// Document is one object of a file.
type Document struct {
	File   string
	Object jsontree.Object

	node *yaml.Node
}

// Kind returns the object's kind, or "".
func (d Document) Kind() string { return jsontree.Get[string](d.Object, "kind") }

// Line returns the line of a field, such as spec.tolerations[0].key or metadata.annotations[a.b/c], and whether the
// file has that field. If not, it is the line of the nearest field above it. A document from no file has line 0.
func (d Document) Line(path string) (line int, exact bool) {
	if d.node == nil {
		return 0, false
	}
	_, line, exact = d.find(path)
	return line, exact
}

// Fault returns an error at a field.
func (d Document) Fault(path, problem string) error {
	line, _ := d.Line(path)
	if path != "" {
		problem = path + ": " + problem
	}
	return &Error{d.File, line, problem}
}

func (d Document) find(path string) (node *yaml.Node, line int, exact bool) {
	node, line = d.node, d.node.Line
	for rest := "." + path; rest != ""; {
		// A name may hold dots, so the longest that fits wins.
		var found step
		for candidate := range stepsFrom(node) {
			after, fits := strings.CutPrefix(rest, candidate.spelling)
			if fits && (after == "" || after[0] == '.' || after[0] == '[') && len(candidate.spelling) > len(found.spelling) {
				found = candidate
			}
		}
		if found.node == nil {
			return node, line, false
		}
		node, line, rest = found.node, found.line, rest[len(found.spelling):]
	}
	return node, line, true
}

// step is one way to spell the way from a node to a child.
type step struct {
	spelling string
	line     int
	node     *yaml.Node
}

func stepsFrom(node *yaml.Node) iter.Seq[step] {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return func(yield func(step) bool) {
		if node.Kind == yaml.SequenceNode {
			for i, item := range node.Content {
				if !yield(step{"[" + strconv.Itoa(i) + "]", item.Line, item}) {
					return
				}
			}
			return
		}
		for key, value := range members(node) {
			for _, spelling := range []string{"." + key.Value, "[" + key.Value + "]", "[" + strconv.Quote(key.Value) + "]"} {
				if !yield(step{spelling, key.Line, value}) {
					return
				}
			}
		}
	}
}

func members(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i], mapping.Content[i+1]) {
				return
			}
		}
	}
}
