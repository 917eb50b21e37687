package facts

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/terminal"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/placement"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

// Obstacle is why a node cannot run a new VM. It completes "the node is" or "the nodes are".
type Obstacle string

// The obstacles, in the order in which they are looked for.
const (
	NoObstacle    Obstacle = ""
	Unready       Obstacle = "not Ready"
	Cordoned      Obstacle = "cordoned"
	Tainted       Obstacle = "tainted"
	NoHandler     Obstacle = "without virt-handler"
	Unschedulable Obstacle = "marked " + SchedulableLabel + "=false"
	NoKVM         Obstacle = "without " + Obstacle(KVMDevice)
	NoTun         Obstacle = "without " + Obstacle(TunDevice)
	NoVhostNet    Obstacle = "without " + Obstacle(VhostNetDevice)
)

// Obstacles lists them all.
var Obstacles = []Obstacle{Unready, Cordoned, Tainted, NoHandler, Unschedulable, NoKVM, NoTun, NoVhostNet}

// Obstacle tells whether the node can run a usual VM. A taint that virt-handler is told to tolerate is taken to
// reserve the node for VMs, which then tolerate it too.
func (n *Node) Obstacle(tolerations []corev1.Toleration, isEmulated bool) Obstacle {
	switch {
	case n.IsUnready:
		return Unready
	case n.IsCordoned:
		return Cordoned
	case placement.UntoleratedTaint(n.Taints, tolerations) != "":
		return Tainted
	case !n.HasHandler:
		return NoHandler
	case !n.IsSchedulable:
		return Unschedulable
	case !n.HasKVM && !isEmulated:
		return NoKVM
	case !n.HasTun:
		return NoTun
	case !n.HasVhostNet && !isEmulated:
		return NoVhostNet
	}
	return NoObstacle
}

// Schedulability has the sorted names of the nodes, by what keeps a new VM off them.
type Schedulability map[Obstacle][]string

// SchedulabilityOf sorts nodes under the spec of a KubeVirt resource, which may be nil.
func SchedulabilityOf(nodes []*Node, kubeVirt jsontree.Object) Schedulability {
	tolerations, isEmulated := WorkloadsOf(kubeVirt).Tolerations, IsEmulated(kubeVirt)
	sorted := Schedulability{}
	for _, node := range nodes {
		obstacle := node.Obstacle(tolerations, isEmulated)
		sorted[obstacle] = append(sorted[obstacle], node.Name)
	}
	for _, names := range sorted {
		slices.Sort(names)
	}
	return sorted
}

// Able returns the nodes that can run a VM.
func (s Schedulability) Able() []string { return s[NoObstacle] }

// Describe says how many nodes have an obstacle, and names the first few.
func (s Schedulability) Describe(obstacle Obstacle) string {
	return fmt.Sprintf("%s %s (%s)", terminal.Count(len(s[obstacle]), "is", "are"), obstacle, terminal.Some(s[obstacle]))
}

// NoKVMAdvice is what to do where no node has KVM.
const NoKVMAdvice = "Turn on virtualization in the BIOS, or for a test cluster set spec.virtualization.emulation: true"

// FencingAdvice says how to free the VMs of a node that is lost.
func FencingAdvice(node string) string {
	return "make sure that it is powered off, as a VM that runs twice ruins its disk, and then: " +
		"kubectl taint node " + node + " " + corev1.TaintNodeOutOfService + "=nodeshutdown:NoExecute"
}

// IsFenced reports whether an admin has declared a node powered off.
func IsFenced(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Key == corev1.TaintNodeOutOfService && taint.Effect == corev1.TaintEffectNoExecute
	})
}

// LostNodeAdvice says what to do about the VMs of a node that does not report, other than to bring it back.
func LostNodeAdvice(node *corev1.Node) string {
	if IsFenced(node) {
		return "wait, as it is fenced already, and its VMs restart once their pods have gone: " +
			"kubectl get pods -A --field-selector spec.nodeName=" + node.Name
	}
	return FencingAdvice(node.Name)
}

// IsEmulated reports whether the spec of a KubeVirt resource lets VMs run without KVM.
func IsEmulated(kubeVirt jsontree.Object) bool {
	return jsontree.Get[bool](kubeVirt, "configuration.developerConfiguration.useEmulation")
}

// WorkloadsOf returns where the spec of a KubeVirt resource puts virt-handler.
func WorkloadsOf(kubeVirt jsontree.Object) (workloads hcov1.NodePlacement) {
	_ = jsontree.Convert(jsontree.Get[any](kubeVirt, "workloads.nodePlacement"), &workloads) // Its CRD has this type.
	return workloads
}
