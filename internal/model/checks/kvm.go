package checks

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/terminal"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/facts"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/snapshot"
)

// heartbeatTimeout is KubeVirt's own.
const heartbeatTimeout = 5 * time.Minute

// The obstacles that only the checks tell apart.
const (
	staleHeartbeat facts.Obstacle = "without a heartbeat of virt-handler for over 5 minutes"
	// notKnown is a node from which virt-handler has had no chance to report.
	notKnown facts.Obstacle = "not known"
)

const handlerAdvice = "See why it does not run there: kubectl get pods -A -l kubevirt.io=virt-handler -o wide"

var faults = []struct {
	obstacle facts.Obstacle
	fix      string
}{
	{facts.NoKVM, facts.NoKVMAdvice},
	{facts.NoTun, "Load the kernel module tun there"},
	{facts.NoVhostNet, "Load the kernel module vhost_net there"},
	{facts.NoHandler, handlerAdvice},
	{facts.Unschedulable, handlerAdvice},
	{staleHeartbeat, handlerAdvice + ". If it runs, check the node's clock"},
}

func (c *checker) checkKVM() {
	if len(c.Nodes) == 0 {
		c.add(Warning, c.settingsObject(), "The cluster has no node yet, so no VM can run", "Add nodes, and check again")
	}
	nodes := facts.Schedulability{}
	for _, node := range c.vmNodes {
		obstacle := c.obstacleOf(node)
		nodes[obstacle] = append(nodes[obstacle], node.Name)
	}
	severity := Warning
	if len(nodes.Able())+len(nodes[notKnown]) == 0 {
		severity = Error
	}
	before := len(c.findings)
	for _, fault := range faults {
		if names := nodes[fault.obstacle]; names != nil {
			c.add(severity, named(kinds.Node, names...), c.describe(nodes, fault.obstacle), fault.fix)
		}
	}
	if severity == Error && len(c.findings) == before && len(c.vmNodes) > 0 {
		names := namesOf(c.vmNodes, func(*corev1.Node) bool { return true })
		if c.Active(kinds.KubeVirt) == nil {
			severity = Warning // A cluster that is still coming up is no reason not to install.
		}
		c.add(severity, named(kinds.Node, names...),
			"No new VM can start, as every node for VMs is cordoned, not Ready or short of resources: "+terminal.Some(names),
			"Uncordon one, or see what is wrong: kubectl describe node "+names[0])
	}
	if names := nodes[notKnown]; names != nil && c.Probed == nil {
		c.add(Warning, named(kinds.Node, names...),
			"Cannot know whether there is KVM on "+terminal.Some(names)+" until virt-handler runs there",
			"`hcoctl check --probe` finds out, with a pod on each node")
	}
}

// NodesToProbe returns the nodes for VMs of which only a probe can tell whether they have KVM.
func NodesToProbe(s *snapshot.Snapshot, settings Settings) []string {
	c := newChecker(s, settings)
	return namesOf(c.vmNodes, func(node *corev1.Node) bool { return c.obstacleOf(node) == notKnown })
}

func (c *checker) describe(nodes facts.Schedulability, obstacle facts.Obstacle) string {
	names := nodes[obstacle]
	if obstacle == facts.NoKVM {
		lacking := namesOf(c.vmNodes, func(node *corev1.Node) bool {
			return !c.Probed[node.Name] && !facts.NodeOf(node, nil).HasKVM
		})
		return fmt.Sprintf("%d of %d nodes offer %s; it is missing on %s", len(c.vmNodes)-len(lacking), len(c.vmNodes),
			facts.KVMDevice, terminal.Some(names))
	}
	return fmt.Sprintf("%s %s, so no new VM starts there: %s", terminal.Count(len(names), "node is", "nodes are"),
		obstacle, terminal.Some(names))
}

func (c *checker) obstacleOf(node *corev1.Node) facts.Obstacle {
	isEmulated := facts.IsEmulated(c.KubeVirt)
	obstacle := facts.NodeOf(node, nil).Obstacle(facts.WorkloadsOf(c.KubeVirt).Tolerations, isEmulated)
	hasNoHandler := obstacle == facts.NoHandler || obstacle == facts.Unschedulable // An uninstall leaves the label.
	hasKVM, isProbed := c.Probed[node.Name]
	switch heartbeat := facts.HeartbeatOf(node); {
	case hasNoHandler && !c.expectsHandler(node) && (isEmulated || hasKVM):
		return facts.NoObstacle
	case hasNoHandler && !c.expectsHandler(node) && isProbed:
		return facts.NoKVM
	case hasNoHandler && !c.expectsHandler(node):
		return notKnown
	case (hasNoHandler || obstacle == facts.NoObstacle) && !heartbeat.IsZero() && c.Time.Sub(heartbeat) > heartbeatTimeout:
		return staleHeartbeat
	}
	return obstacle
}

// expectsHandler reports whether the KubeVirt that is installed should have virt-handler on a node by now.
func (c *checker) expectsHandler(node *corev1.Node) bool {
	live := c.Active(kinds.KubeVirt)
	if live == nil || jsontree.Get[string](live.Object, "status.observedKubeVirtVersion") == "" {
		return false
	}
	handler := handlerPod(jsontree.Get[jsontree.Object](live.Object, "spec"))
	return steadyCluster([]*corev1.Node{node}).Fit(handler, nil).Best != ""
}

func (c *checker) checkUnreadyNodes() {
	vms := map[string][]string{}
	for _, instance := range c.Instances {
		if !instance.HasEnded() {
			vms[instance.Status.NodeName] = append(vms[instance.Status.NodeName], instance.Key().String())
		}
	}
	for _, node := range c.Nodes {
		readiness, names := facts.ReadinessOf(node), slices.Sorted(slices.Values(vms[node.Name]))
		if readiness == corev1.ConditionTrue || names == nil && !slices.Contains(c.vmNodes, node) {
			continue
		}
		message, fix := node.Name+" is not Ready", "See why: kubectl describe node "+node.Name
		if names != nil && readiness == corev1.ConditionUnknown {
			message += ", and its VMs stay down until it is fenced: " + terminal.Some(names)
			fix = "Bring it back. Or " + facts.LostNodeAdvice(node)
		} else if names != nil {
			message += ". Its kubelet still reports, so its VMs may still run: " + terminal.Some(names)
		}
		c.add(Warning, append(named(kinds.Node, node.Name), named(kinds.VirtualMachineInstance, names...)...), message, fix)
	}
}

// checkDevices warns, as nothing else does: a VM that asks for such a device just waits.
func (c *checker) checkDevices() {
	for _, list := range []string{"pciHostDevices", "mediatedDevices", "usb"} {
		for _, device := range jsontree.Objects(c.KubeVirt, "configuration.permittedHostDevices."+list) {
			name := jsontree.Get[string](device, "resourceName")
			if slices.ContainsFunc(c.Nodes, func(node *corev1.Node) bool {
				return !node.Status.Allocatable.Name(corev1.ResourceName(name), resource.DecimalSI).IsZero()
			}) {
				continue
			}
			fix := "Check its selector in spec.virtualization.permittedHostDevices, and that the node has it ready for " +
				"VFIO. A node offers it only once the setting is in force"
			if device["externalResourceProvider"] == true {
				fix = "Run the device plugin that offers it, as externalResourceProvider is true"
			}
			c.add(Warning, c.settingsObject(),
				"No node offers the permitted device "+name+", so a VM that asks for it waits", fix)
		}
	}
}
