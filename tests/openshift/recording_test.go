// Package openshift tests the operator on a real API server that has OpenShift's APIs.
package openshift

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/managed"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/manifest"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
)

type objects = []*unstructured.Unstructured

// recording is a cluster that is set up as the one on which upstream was recorded.
type recording struct {
	*h.Cluster
	env map[string]string
}

func startRecording(t *testing.T) *recording {
	crds, err := manifest.CRDs(os.DirFS(h.Recorded(t, "openshift", "crds")))
	h.Check(t, err)
	r := &recording{
		Cluster: h.Start(t, h.Options{RealCRDs: true, CRDs: crds}), env: h.ReadEnv(t, h.Recorded(t, "openshift", "env.yaml")),
	}
	r.SetNodes(t, read(t, "nodes.yaml")...)
	for _, object := range read(t, "cluster.yaml") {
		if object.GetKind() != "Pod" && object.GetKind() != "ReplicaSet" {
			r.put(t, object)
		}
	}
	return r
}

// withoutOLM lets the operator do without the permissions that OLM would give it.
func (r *recording) withoutOLM() map[string]string {
	env := maps.Clone(r.env)
	delete(env, "OPERATOR_CONDITION_NAME")
	return env
}

// read returns the documents of the recorded files that match a pattern.
func read(t *testing.T, pattern ...string) (all objects) {
	files, err := filepath.Glob(h.Recorded(t, append([]string{"openshift"}, pattern...)...))
	h.Check(t, err)
	for _, file := range files {
		all = append(all, h.Parse(t, h.ReadFile(t, file))...)
	}
	return all
}

func cases(t *testing.T, folder string) (names []string) {
	entries, err := fs.ReadDir(os.DirFS(h.Recorded(t, "openshift")), folder)
	h.Check(t, err)
	for _, entry := range entries {
		names = append(names, filepath.Join(folder, entry.Name()))
	}
	return names
}

// put creates an object, or gives it that spec and those labels, and then its status.
func (r *recording) put(t *testing.T, object *unstructured.Unstructured) {
	object = object.DeepCopy()
	object.SetOwnerReferences(nil)
	if live := r.Get(t, object); live == nil {
		r.Create(t, object)
	} else {
		if spec, has := object.Object["spec"].(jsontree.Object); has && live.GetKind() == "Ingress" {
			spec["domain"] = jsontree.Get[string](live.Object, "spec.domain")
		}
		if spec, has := object.Object["spec"]; has {
			live.Object["spec"] = spec
		}
		live.SetLabels(object.GetLabels())
		h.Check(t, r.Client.Update(t.Context(), live))
	}
	if status, has := object.Object["status"]; has {
		live := r.Get(t, object)
		live.Object["status"] = status
		if err := r.Client.Status().Update(t.Context(), live); !apierrors.IsNotFound(err) { // Or the create has stored it.
			h.Check(t, err)
		}
	}
}

// enter gives the cluster a case's own nodes and settings, until leave is called.
func (r *recording) enter(t *testing.T, folder string) (leave func()) {
	nodes, settings := read(t, folder, "nodes.yaml"), read(t, folder, "cluster.yaml")
	if nodes != nil {
		r.SetNodes(t, nodes...)
		r.Settle(t) // The next edit takes its eviction strategy from what status says of the nodes.
	}
	for _, object := range settings {
		r.put(t, object)
	}
	return func() {
		if nodes != nil {
			r.SetNodes(t, read(t, "nodes.yaml")...)
			r.Settle(t)
		}
		for _, usual := range read(t, "cluster.yaml") {
			if slices.ContainsFunc(settings, func(own *unstructured.Unstructured) bool { return managed.IsSame(own, usual) }) {
				r.put(t, usual)
			}
		}
	}
}

// matches compares a live value with a recorded one, in which "omitted" stands for any text.
func matches(path string, live, recorded any, schedule string) error {
	switch recorded := recorded.(type) {
	case jsontree.Object:
		members, isObject := live.(jsontree.Object)
		var errs []error
		for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(members)),
			slices.Collect(maps.Keys(recorded)))))) {
			if !slices.Contains(unrecorded, key) && !strings.HasPrefix(key, "hco.kubevirt.io/") {
				errs = append(errs, matches(path+"."+key, members[key], recorded[key], schedule))
			}
		}
		if isObject {
			return errors.Join(errs...)
		}
	case []any:
		if items, _ := live.([]any); len(items) == len(recorded) {
			var errs []error
			for i := range items {
				errs = append(errs, matches(fmt.Sprintf("%s[%d]", path, i), items[i], recorded[i], schedule))
			}
			return errors.Join(errs...)
		}
	default:
		if recorded == "omitted" && !jsontree.IsZero(live) || recorded == "SCHEDULE" && live == schedule ||
			h.Equal(live, recorded) == nil {
			return nil
		}
	}
	return fmt.Errorf("%s: %w", path, h.Equal(live, recorded))
}

// unrecorded are the fields that the recordings leave out.
var unrecorded = []string{"lastTransitionTime", "clusterIP", "clusterIPs", "deprecated.daemonset.template.generation"}

// essence leaves out what the API server adds, and the status and owners of all but the objects whose point those are.
func essence(object *unstructured.Unstructured) jsontree.Object {
	tree := object.DeepCopy().Object
	tree["metadata"] = jsontree.Object{
		"labels":      jsontree.Get[jsontree.Object](tree, "metadata.labels"),
		"annotations": jsontree.Get[jsontree.Object](tree, "metadata.annotations"),
	}
	switch object.GetKind() {
	case kinds.ClusterIngress.Kind:
	case kinds.Console.Kind: // Upstream's client spells out every empty field.
		return jsontree.Object{"plugins": jsontree.Get[any](tree, "spec.plugins")}
	case kinds.ConsoleCLIDownload.Kind: // Upstream's links are dead unless its bundle's server runs.
		unstructured.RemoveNestedField(tree, "spec", "links")
	case kinds.Node.Kind, kinds.ClusterServiceVersion.Kind:
		return jsontree.Object{"metadata": tree["metadata"]}
	default:
		delete(tree, "status")
	}
	return tree
}

func (r *recording) isAsRecorded(t *testing.T, expected objects) error {
	var errs []error
	schedule := jsontree.Get[string](r.Get(t, h.HC()).Object, "status.dataImportSchedule")
	for _, object := range expected {
		if live := r.Get(t, object); live == nil {
			errs = append(errs, fmt.Errorf("%s does not exist", managed.Describe(object)))
		} else {
			errs = append(errs, matches(managed.Describe(object)+" ", essence(live), essence(object), schedule))
		}
	}
	return errors.Join(errs...)
}

// become gives the HyperConverged another's spec and annotations, or creates that.
func (r *recording) become(t *testing.T, input *unstructured.Unstructured) {
	h.Eventually(t, func() error {
		live := r.Get(t, h.HC())
		if live == nil {
			return r.Client.Create(t.Context(), input.DeepCopy())
		}
		live.Object["spec"] = input.DeepCopy().Object["spec"]
		live.SetAnnotations(input.GetAnnotations())
		jsontree.Set(live.Object, "spec.virtualization.ksmConfiguration", jsontree.Object{}) // Only a create defaults it.
		return r.Client.Update(t.Context(), live)
	})
}
