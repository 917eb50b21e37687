// Package gather collects what a support request needs into one archive. It never reads a Secret.
package gather

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/restmapper"
	"sigs.k8s.io/yaml"

	"github.com/hyperconverged-operator/hyperconverged/internal/hcoctl/diagnose"
	"github.com/hyperconverged-operator/hyperconverged/internal/hcoctl/dump"
	"github.com/hyperconverged-operator/hyperconverged/internal/hcoctl/live"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/self"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/terminal"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/history"
	"github.com/hyperconverged-operator/hyperconverged/internal/tenant"
	tenancyv1alpha1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/tenancy/v1alpha1"
)

// The limits of one container's log.
const (
	logLines = 10000
	logBytes = 8 << 20
)

// Summary is what went into an archive.
type Summary struct {
	Files int
	// Missing says what could not be read. The archive has the same list.
	Missing []string
}

type collector struct {
	*live.Cluster
	*archive
	redactor redactor
	missing  []string
}

// Write collects the platform into w, as a gzipped tar. It goes on past whatever it cannot read, as it is used when
// things are broken.
func Write(ctx context.Context, w io.Writer, cluster *live.Cluster, components component.List) (Summary, error) {
	serverVersion, err := cluster.Typed.Discovery().ServerVersion()
	if err != nil {
		return Summary{}, fmt.Errorf("reaching the cluster: %w", err)
	}
	c := &collector{Cluster: cluster, archive: newArchive(w), redactor: redactor{sets.New[string]()}}
	c.add("versions.txt",
		fmt.Appendf(nil, "hcoctl %s\nKubernetes %s\n", self.Version(), terminal.Line(serverVersion.GitVersion)))

	if hyperConverged, err := cluster.HyperConverged(ctx); c.succeeded(err) {
		c.addObject(&unstructured.Unstructured{Object: hyperConverged})
		c.addRelated(ctx, hyperConverged)
		c.addHistory(history.Of(hyperConverged))
		if report, err := diagnose.Examine(ctx, cluster, components); c.succeeded(err) {
			var text bytes.Buffer
			report.Print(&text, true)
			c.addText("status.txt", text.String())
		}
	}
	for _, part := range components {
		if part.Operand == nil {
			continue
		}
		if resource, err := cluster.Get(ctx, part.Operand.Kind, part.Operand.Name); c.succeeded(err) && resource != nil {
			c.addObject(resource)
		}
	}
	for _, kind := range []kinds.Kind{kinds.Deployment, kinds.DaemonSet, kinds.Pod, kinds.Event} {
		c.addList(cluster.Client(kind, cluster.Namespace).List(ctx, metav1.ListOptions{}))
	}
	c.addTenantsAndFleet(ctx)
	c.addLogs(ctx)
	index := dump.Index{Time: time.Now(), Kubernetes: serverVersion.GitVersion, Gaps: c.addWorkloads(ctx)}

	if len(c.missing) > 0 {
		c.addText("missing.txt", strings.Join(c.missing, "\n")+"\n")
	}
	c.addText(dump.IndexFile, jsontree.Text(index))
	return Summary{Files: len(c.names), Missing: c.missing}, cmp.Or(c.close(), ctx.Err())
}

// succeeded notes an error, if there is one.
func (c *collector) succeeded(err error) bool {
	if err != nil {
		c.missing = append(c.missing, terminal.Line(err.Error()))
	}
	return err == nil
}

func (c *collector) addText(name, text string) { c.add(name, []byte(c.redactor.text(text))) }

func (c *collector) addObject(object *unstructured.Unstructured) {
	object = object.DeepCopy()
	object.SetManagedFields(nil)
	// These repeat the object as text, or compressed, in which a password would not be found.
	for _, key := range []string{corev1.LastAppliedConfigAnnotation, self.HistoryAnnotation} {
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", key)
	}
	c.redactor.learn("", object.Object)
	if text, err := yaml.Marshal(c.redactor.tree(object.Object)); c.succeeded(err) {
		kind := strings.ToLower(object.GroupVersionKind().GroupKind().String())
		c.add(path.Join("objects", cmp.Or(object.GetNamespace(), "_cluster"), kind, object.GetName()+".yaml"), text)
	}
}

func (c *collector) addHistory(revisions []history.Revision) {
	for _, revision := range revisions {
		for _, field := range revision.Fields {
			c.redactor.learn(field.Name(), []any{field.From, field.To})
		}
	}
	var tree []any
	if revisions == nil || !c.succeeded(jsontree.Convert(revisions, &tree)) {
		return
	}
	if text, err := yaml.Marshal(c.redactor.tree(tree)); c.succeeded(err) {
		c.add("history.yaml", text)
	}
}

// addList takes a kind that the cluster does not serve for one without objects.
func (c *collector) addList(list *unstructured.UnstructuredList, err error) []unstructured.Unstructured {
	if apierrors.IsNotFound(err) || !c.succeeded(err) {
		return nil
	}
	for _, item := range list.Items {
		c.addObject(&item)
	}
	return list.Items
}

// addTenantsAndFleet leaves out Users: they name people, and their source's status has their problems.
func (c *collector) addTenantsAndFleet(ctx context.Context) {
	list := func(kind kinds.Kind, namespace string, options metav1.ListOptions) []unstructured.Unstructured {
		return c.addList(c.Client(kind, namespace).List(ctx, options))
	}
	for _, kind := range []kinds.Kind{kinds.FleetSource, kinds.Registry, kinds.Plugin} {
		list(kind, c.Namespace, metav1.ListOptions{})
	}
	for _, item := range list(kinds.TenantCluster, metav1.NamespaceAll, metav1.ListOptions{}) {
		own := metav1.ListOptions{
			LabelSelector: tenant.Selector(&tenancyv1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Name: item.GetName()}}),
		}
		list(kinds.Deployment, item.GetNamespace(), own)
		list(kinds.Pod, item.GetNamespace(), own)
		list(kinds.Event, item.GetNamespace(), metav1.ListOptions{
			FieldSelector: "involvedObject.uid=" + string(item.GetUID()),
		})
	}
}

func (c *collector) addRelated(ctx context.Context, hyperConverged jsontree.Object) {
	var references []corev1.ObjectReference
	if !c.succeeded(jsontree.Convert(jsontree.Get[any](hyperConverged, "status.relatedObjects"), &references)) {
		return
	}
	mapper := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.Typed.Discovery()))
	for _, reference := range references {
		kind := reference.GroupVersionKind()
		mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
		if !c.succeeded(err) || mapping.Resource.GroupResource() == kinds.Secret.Resource().GroupResource() {
			continue
		}
		if mapping.Scope.Name() == meta.RESTScopeNameRoot {
			reference.Namespace = ""
		}
		object, err := c.Dynamic.Resource(mapping.Resource).Namespace(reference.Namespace).Get(ctx, reference.Name,
			metav1.GetOptions{})
		if c.succeeded(err) {
			c.addObject(object)
		}
	}
}

func (c *collector) addLogs(ctx context.Context) {
	pods, err := c.Typed.CoreV1().Pods(c.Namespace).List(ctx, metav1.ListOptions{})
	if !c.succeeded(err) {
		return
	}
	for _, pod := range pods.Items {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if container.State.Waiting == nil {
				c.addLog(ctx, pod.Name, container.Name, false)
			}
			if container.RestartCount > 0 {
				c.addLog(ctx, pod.Name, container.Name, true)
			}
		}
	}
}

func (c *collector) addLog(ctx context.Context, pod, container string, previous bool) {
	name := path.Join("logs", pod, container+".log")
	if previous {
		name = path.Join("logs", pod, container+".previous.log")
	}
	options := &corev1.PodLogOptions{
		Container: container, Previous: previous, TailLines: new(int64(logLines)), LimitBytes: new(int64(logBytes)),
	}
	log, err := c.Typed.CoreV1().Pods(c.Namespace).GetLogs(pod, options).Do(ctx).Raw()
	if err != nil {
		c.succeeded(fmt.Errorf("%s: %w", name, err))
		return
	}
	c.addText(name, string(log))
}
