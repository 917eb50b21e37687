package history_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree/treetest"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/self"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/history"
)

type cluster struct {
	*testing.T
	stored jsontree.Object
}

func created(t *testing.T, fields string) *cluster {
	object := treetest.Object(t, "{apiVersion: hco.kubevirt.io/v1, kind: HyperConverged, "+fields+"}").Object
	history.Record(object, nil, "founder", time.Now())
	jsontree.Set(object, "metadata.uid", "one")
	return &cluster{t, object}
}

func (c *cluster) edit(change func(jsontree.Object)) {
	object := runtime.DeepCopyJSON(c.stored)
	change(object)
	history.Record(object, c.stored, "admin", time.Now())
	c.stored = object
}

func (c *cluster) patch(text string) {
	c.edit(func(object jsontree.Object) { jsontree.Merge(object, treetest.Object(c, text).Object) })
}

func (c *cluster) expect(got, want any) {
	c.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		c.Error(diff)
	}
}

func TestEveryRevisionComesBackAsItWas(t *testing.T) {
	c := created(t, "spec: {virtualization: {emulation: false}}")
	specs := []any{c.stored["spec"]}
	for _, patch := range []string{
		"spec: {components: {cdi: {version: v1.65.0}}, virtualization: {emulation: true}}",
		"spec: {components: {aaq: {}}, featureGates: [{name: a}]}",
		"spec: {components: {aaq: {logLevel: Debug}, cdi: null}, featureGates: [{name: b}]}",
		"spec: {components: {aaq: {logLevel: null}, kubevirt: {overrides: {a.b: {c: 0}}}}}",
		"spec: {components: null, featureGates: null}",
	} {
		c.patch(patch)
		specs = append(specs, c.stored["spec"])
	}
	for revision, want := range specs[:len(specs)-1] {
		undone, err := history.Undo(c.stored, revision)
		c.expect(err, nil)
		c.expect(undone["spec"], want)
	}
}

func compressed(t *testing.T, text string) string {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	if _, err := io.WriteString(writer, text); errors.Join(err, writer.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return base64.StdEncoding.EncodeToString(zipped.Bytes())
}

func (c *cluster) annotation() string {
	return jsontree.Get[jsontree.Object](c.stored, "metadata.annotations")[self.HistoryAnnotation].(string)
}

func TestASpoiledHistoryCountsAsNone(t *testing.T) {
	const sound = `{"uid": "one", "revisions": [{"revision": 7, "user": "someone"}]}`
	for name, test := range map[string]struct {
		annotation string
		next       int
	}{
		"sound":          {compressed(t, sound), 8},
		"not compressed": {sound, 1},
		"cut short":      {compressed(t, sound)[:40], 1},
		"over the limit": {compressed(t, strings.Repeat(" ", 64<<10)+sound), 1},
	} {
		t.Run(name, func(t *testing.T) {
			c := created(t, "spec: {}")
			jsontree.Annotate(c.stored, self.HistoryAnnotation, test.annotation)
			c.patch("spec: {virtualization: {emulation: true}}")
			revisions := history.Of(c.stored)
			c.expect(revisions[len(revisions)-1].Number, test.next)
		})
	}
}

func TestAFullHistoryIsASmallPartOfTheObject(t *testing.T) {
	c := created(t, "spec: {}")
	for round := range history.MaxRevisions {
		c.patch(fmt.Sprintf("spec: {virtualization: {liveMigrationConfig: {progressTimeout: %d}}}", round))
	}
	c.expect([]any{len(history.Of(c.stored)), len(c.annotation()) < 2<<10}, []any{history.MaxRevisions, true})
}

func TestARequestCannotWriteTheHistory(t *testing.T) {
	forged := compressed(t, `{"uid": "one", "revisions": [{"revision": 7, "user": "someone"}]}`)
	c := created(t, "metadata: {annotations: {hco.kubevirt.io/history: '"+forged+"'}}")
	c.expect(len(history.Of(c.stored)), 0)
	c.patch("spec: {virtualization: {emulation: true}}")
	want := history.Of(c.stored)
	for _, value := range []string{"'" + forged + "'", "null"} {
		c.patch("metadata: {annotations: {hco.kubevirt.io/history: " + value + "}}")
		c.expect(history.Of(c.stored), want)
	}
	c.expect([]any{len(want), want[0].User}, []any{1, "admin"})
}

func TestAHistoryIsBounded(t *testing.T) {
	c := created(t, "spec: {}")
	set := func(size, round int) {
		c.edit(func(object jsontree.Object) {
			jsontree.Annotate(object, component.KubeVirtPatch, strings.Repeat("x", size)+strconv.Itoa(round))
		})
	}
	for round := range 60 {
		set(4000, round)
	}
	revisions := history.Of(c.stored)
	c.expect([]any{len(revisions), revisions[0].Number, revisions[0].IsAbridged, revisions[49].IsAbridged,
		len(jsontree.Text(revisions)) <= 64<<10},
		[]any{50, 11, true, false, true})
	_, err := history.Undo(c.stored, 10)
	c.expect(strings.Contains(fmt.Sprint(err), "too large to keep"), true)

	set(255<<10, 0)
	c.expect([]any{len(c.annotation()) < 1<<10, history.Of(c.stored)[len(history.Of(c.stored))-1].Number}, []any{true, 61})
}
