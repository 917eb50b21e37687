// Package placeholder fills in ${NAME} in parsed manifests. As that comes after parsing, no value can add a field.
package placeholder

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
)

var pattern = regexp.MustCompile(`\$\{[A-Z][A-Z0-9_]*\}`)

// Fill replaces, in place, the placeholders in a tree's strings. It fails, naming them, if any has no value.
func Fill(tree jsontree.Object, values map[string]string) error {
	missing := map[string]bool{}
	fill(tree, func(placeholder string) string {
		value := values[strings.Trim(placeholder, "${}")]
		if value == "" {
			missing[placeholder] = true
		}
		return value
	})
	if len(missing) > 0 {
		return fmt.Errorf("there is no value for %s", strings.Join(slices.Sorted(maps.Keys(missing)), ", "))
	}
	return nil
}

func fill(tree any, valueOf func(string) string) any {
	switch tree := tree.(type) {
	case string:
		return pattern.ReplaceAllStringFunc(tree, valueOf)
	case jsontree.Object:
		for key, value := range tree {
			tree[key] = fill(value, valueOf)
		}
	case []any:
		for i, item := range tree {
			tree[i] = fill(item, valueOf)
		}
	}
	return tree
}
