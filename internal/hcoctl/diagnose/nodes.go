package diagnose

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/hyperconverged-operator/hyperconverged/internal/kube/watch"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/facts"
)

// Node is a node that is not Ready.
type Node struct {
	Name string `json:"name"`
	// VMs names, as NAMESPACE/NAME, those that were running on it.
	VMs []string `json:"vms,omitempty"`
	Cause
}

// vmsToName is how many of a node's VMs the text names.
const vmsToName = 5

// nodes returns those that are not Ready. The notes on the topology tell a user who may not list nodes.
func (e examiner) nodes(ctx context.Context) (nodes []Node) {
	list := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return e.Typed.CoreV1().Nodes().List(ctx, options)
	})
	_ = list.EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
		node := object.(*corev1.Node)
		for _, condition := range node.Status.Conditions {
			if condition.Type == corev1.NodeReady && condition.Status != corev1.ConditionTrue {
				nodes = append(nodes, e.unreadyNode(ctx, node, condition.Status == corev1.ConditionUnknown))
			}
		}
		return nil
	})
	return nodes
}

// unreadyNode tells a node that has gone silent from one whose kubelet still reports, and whose VMs may still run.
func (e examiner) unreadyNode(ctx context.Context, live *corev1.Node, isSilent bool) Node {
	name := live.Name
	node := Node{Name: name, Cause: Cause{Problem: name + " is not Ready.", Next: "kubectl describe node " + name}}
	var err error
	node.VMs, err = e.vmsOn(ctx, name)
	names := strings.Join(node.VMs[:min(len(node.VMs), vmsToName)], ", ")
	if len(node.VMs) > vmsToName {
		names += ", ..."
	}
	switch count := len(node.VMs); {
	case err != nil:
		node.Problem += " Its VMs could not be listed: " + err.Error()
	case count == 0:
		node.Problem += " No VM was on it."
	case !isSilent:
		node.Problem += fmt.Sprintf(" Its kubelet still reports, so its VMs may still run (%d: %s).", count, names)
	case count == 1:
		node.Problem += fmt.Sprintf(" 1 VM was on it, and stays down until it is fenced (%s).", names)
	default:
		node.Problem += fmt.Sprintf(" %d VMs were on it, and stay down until it is fenced (%s).", count, names)
	}
	if isSilent && len(node.VMs) > 0 {
		node.Next = "bring it back. Or " + facts.LostNodeAdvice(live)
	}
	return node
}

func (e examiner) vmsOn(ctx context.Context, node string) (names []string, err error) {
	query := watch.Query{Kind: kinds.VirtualMachineInstance, Labels: "kubevirt.io/nodeName=" + node}
	instances, err := watch.List(ctx, e.Dynamic, query)
	for _, instance := range instances {
		if phase := jsontree.Get[string](instance.Object, "status.phase"); phase != "Succeeded" && phase != "Failed" {
			names = append(names, instance.GetNamespace()+"/"+instance.GetName())
		}
	}
	return names, client.IgnoreNotFound(err)
}
