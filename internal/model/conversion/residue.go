package conversion

import (
	"encoding/json"
	"maps"
	"slices"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
)

// residue is the content of ResidueAnnotation: every place where a round trip through v1beta1 changes a v1 object.
type residue []difference

type difference struct {
	Path   []string `json:"path"`
	Was    member   `json:"was,omitzero"`
	Became member   `json:"became,omitzero"`
}

// member is a value that may be absent, which is not the same as null.
type member struct {
	value   any
	present bool
}

func memberOf(object jsontree.Object, name string) member {
	value, present := object[name]
	return member{value, present}
}

func (m member) MarshalJSON() ([]byte, error) { return json.Marshal(m.value) }

func (m *member) UnmarshalJSON(text []byte) error {
	m.present = true
	return kubejson.Unmarshal(text, &m.value)
}

// CarryResidue gives a v1beta1 object the residue of the one that it replaces, unless it has its own. Its author had no
// way to name what v1beta1 lacks, and so does not mean to remove that. old may be nil.
func CarryResidue(object, old jsontree.Object) {
	path := jsontree.Path{"metadata", "annotations", ResidueAnnotation}
	before, _ := path.In(old)
	_, isSet := path.In(object)
	if text, wasSet := before.(string); wasSet && !isSet {
		jsontree.Annotate(object, ResidueAnnotation, text)
	}
}

// residueOf compares two objects. It goes down to the leaves of what was lost, so that an edit through v1beta1 costs
// no neighbour its value. A list counts as one leaf.
func residueOf(path []string, was, became jsontree.Object) residue {
	names := jsontree.Object{}
	maps.Copy(names, was)
	maps.Copy(names, became)

	var found residue
	for _, name := range slices.Sorted(maps.Keys(names)) {
		here := difference{Path: append(slices.Clip(path), name), Was: memberOf(was, name), Became: memberOf(became, name)}
		before, wasObject := here.Was.value.(jsontree.Object)
		after, isObject := here.Became.value.(jsontree.Object)
		switch {
		case wasObject && isObject, len(before) > 0 && !here.Became.present:
			found = append(found, residueOf(here.Path, before, after)...)
		case !jsontree.Equal(here.Was, here.Became):
			found = append(found, here)
		}
	}
	return found
}

// restore puts back each value whose place is as the round trip left it. Any other was edited, and the edit wins.
func (r residue) restore(target payload) {
	for _, d := range r {
		if len(d.Path) > 0 {
			d.restoreIn(target, d.Path)
		}
	}
}

func (d difference) restoreIn(object jsontree.Object, path []string) {
	name := path[0]
	current := memberOf(object, name)
	if len(path) == 1 {
		switch {
		case !jsontree.Equal(current, d.Became):
		case d.Was.present:
			object[name] = d.Was.value
		default:
			delete(object, name)
		}
		return
	}

	if child, isObject := current.value.(jsontree.Object); isObject {
		d.restoreIn(child, path[1:])
	} else if !current.present && !d.Became.present && d.Was.present {
		child = jsontree.Object{}
		object[name] = child
		d.restoreIn(child, path[1:])
	}
}
