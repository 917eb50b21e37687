package jsonpatch

import (
	"encoding/json"
	"errors"
	"fmt"

	rfc6902 "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
)

// Apply returns a patched copy of an object, without nulls.
//
// It departs from RFC 6902 in one way, because live clusters rely on it: adding or replacing an object that we
// rendered merges into it. Otherwise a patch that adds developerConfiguration would drop every feature gate.
func (p Patch) Apply(rendered jsontree.Object) (jsontree.Object, error) {
	current, copied := runtime.DeepCopyJSON(rendered), 0
	for _, operation := range p {
		before, err := json.Marshal(current)
		if err != nil {
			return nil, err
		}
		after, err := operation.apply(before)
		if err != nil {
			return nil, &Error{Operation: operation, Problem: explain(operation, current, err)}
		}
		if operation.Op == "copy" {
			if copied += max(0, len(after)-len(before)); copied > maxCopiedBytes {
				return nil, &Error{Operation: operation, Problem: fmt.Sprintf("copies may add %d bytes in all", maxCopiedBytes)}
			}
		}
		var next jsontree.Object
		if err := kubejson.Unmarshal(after, &next); err != nil {
			return nil, &Error{Operation: operation, Problem: err.Error()}
		}
		if path := operation.Path(); operation.Op == "add" || operation.Op == "replace" {
			restore(objectAt(next, path), objectAt(current, path), objectAt(rendered, path))
		}
		current = next
	}
	jsontree.DropNulls(current)
	return current, nil
}

// apply runs one operation. The library panics on some nulls, and a stored patch must not take the operator down.
func (o Operation) apply(document []byte) (patched []byte, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it cannot be applied to a null")
		}
	}()
	return o.step.Apply(document)
}

// objectAt returns the object at a path of member names. List items are replaced plainly, so an index finds nothing.
func objectAt(tree jsontree.Object, path jsontree.Path) jsontree.Object {
	for _, step := range path {
		tree, _ = tree[fmt.Sprint(step)].(jsontree.Object)
	}
	return tree
}

// restore gives a new object back the rendered members that it displaced and does not mention.
func restore(added, displaced, rendered jsontree.Object) {
	if added == nil {
		return
	}
	for name, renderedValue := range rendered {
		value, wasThere := displaced[name]
		if _, mentioned := added[name]; !mentioned && wasThere {
			added[name] = value
			continue
		}
		member, _ := added[name].(jsontree.Object)
		displacedMember, _ := value.(jsontree.Object)
		renderedMember, _ := renderedValue.(jsontree.Object)
		restore(member, displacedMember, renderedMember)
	}
}

// explain says why an operation failed on a document, in the terms of that document.
func explain(operation Operation, document jsontree.Object, err error) string {
	if errors.Is(err, rfc6902.ErrTestFailed) {
		if value, exists := operation.Path().In(document); exists {
			return fmt.Sprintf("the test does not hold: the value is %.200s", jsontree.Text(value))
		}
		return "the test does not hold: there is no such member"
	}
	target := operation.Path()
	if operation.Op != "remove" && operation.Op != "replace" {
		target = target[:len(target)-1]
	}
	if missing := firstMissing(document, pathOf(operation.From)); operation.From != "" && missing != nil {
		return "its source " + Pointer(missing) + " does not exist"
	}
	switch missing := firstMissing(document, target); {
	case missing != nil && operation.Op == "add":
		return Pointer(missing) + " does not exist, and add does not create parents: add it first, with the whole value"
	case missing != nil:
		return Pointer(missing) + " does not exist in what we render"
	case errors.Is(err, rfc6902.ErrInvalidIndex):
		return "the list has no such index"
	}
	return err.Error()
}

func firstMissing(document jsontree.Object, path jsontree.Path) jsontree.Path {
	for i := range path {
		if _, exists := path[:i+1].In(document); !exists {
			return path[:i+1]
		}
	}
	return nil
}
