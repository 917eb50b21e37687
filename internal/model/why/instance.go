package why

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/facts"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/health"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/placement"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/snapshot"
)

// whyNotRunning is for a VM whose instance has not ended.
func (s subject) whyNotRunning() *Answer {
	status, describe := s.instance.Status, s.command("kubectl describe vmi", s.key.Name)
	var pod *snapshot.Pod
	for _, launcher := range s.Launchers()[s.instance.UID] {
		if pod == nil || launcher.NodeName == status.NodeName {
			pod = launcher
		}
	}
	nodeName := status.NodeName
	if pod != nil {
		nodeName = cmp.Or(nodeName, pod.NodeName)
	}
	node := s.Node(nodeName)
	switch paused := status.Conditions.Get("Paused"); {
	case node != nil && facts.ReadinessOf(node) == corev1.ConditionUnknown:
		return because(kinds.Node, node.Name,
			"Its node, "+node.Name+", does not report. KubeVirt starts it nowhere else until that node is fenced",
			"Bring the node back. Or "+facts.LostNodeAdvice(node))
	case s.instance.DeletionTimestamp != nil:
		return s.ofVM("It is shutting down", describe)
	case paused.IsTrue() && paused.Reason == "PausedIOError":
		return s.ofVM("It is paused, as a disk gave an I/O error", "Check its storage; a full volume is the usual cause")
	case paused.IsTrue():
		return s.ofVM("It is paused: "+paused.Text(), s.command("virtctl unpause vm", s.key.Name))
	case status.Phase == "Running":
		answer := s.ofVM("It runs on "+status.NodeName, "")
		if ready := status.Conditions.Get("Ready"); ready.IsFalse() {
			answer.Cause += ", but is not Ready: " + cmp.Or(ready.Text(), "its pod is not")
			answer.Next = describe
		}
		answer.Running = true
		return answer
	case node != nil && facts.ReadinessOf(node) == corev1.ConditionFalse:
		return because(kinds.Node, node.Name, "Its node, "+node.Name+", is not Ready", "kubectl describe node "+node.Name)
	}
	broken, pending := s.whyNoDisk(s.instance.Spec.Volumes)
	var unsynchronized *Answer
	if synchronized := status.Conditions.Get("Synchronized"); synchronized.IsFalse() {
		unsynchronized = because(kinds.VirtualMachineInstance, s.key.Name,
			"KubeVirt cannot start it: "+synchronized.Text(), describe)
	}
	starting := s.ofVM("It is starting, in phase "+cmp.Or(status.Phase, "Pending")+
		s.lastWarning(kinds.VirtualMachineInstance, s.key.Name), "Wait a minute, or: "+describe)
	return cmp.Or(broken, s.whyNoNode(pod), s.whyNoContainer(pod), pending, unsynchronized, s.whyNoKubeVirt(), starting)
}

// whyNoNode explains a pod that the scheduler has turned down. The snapshot may lack other namespaces' pods, so where
// it finds a node that would do, the scheduler's own words stand.
func (s subject) whyNoNode(pod *snapshot.Pod) *Answer {
	scheduled := s.instance.Status.Conditions.Get("PodScheduled")
	isRefused := pod != nil && pod.Problem != nil && pod.Problem.Trouble == health.Unschedulable
	if !isRefused && !scheduled.IsFalse() {
		return nil
	} else if pod == nil {
		return s.ofVM("Its pod is unschedulable: "+scheduled.Text(), "hcoctl check")
	}
	const other = "Change what the VM asks for and restart it, or give it a node that suits"
	cause, next := "Its pod is unschedulable: "+scheduled.Text(), other
	if isRefused {
		cause = "Its pod " + pod.Problem.Text
	}
	cluster := placement.NewCluster(s.Nodes, s.NamespaceLabels())
	for _, bound := range s.Pods {
		cluster.Bind(&bound.Pod)
	}
	wanted := pod.Pod
	wanted.Volumes, _ = s.VolumesOf(pod.Namespace, pod.Claims)
	var misfit placement.Misfit
	if len(s.Nodes) > 0 && cluster.Fit(&wanted, nil).Best == "" {
		misfit = cluster.Explain(&wanted, nil)
		cause = "Its pod cannot be scheduled: " + misfit.Text
	}
	switch {
	case misfit.IsRoom && placement.NewCluster(s.Nodes, nil).Fit(&placement.Pod{
		Requests: wanted.Requests, Tolerations: wanted.Tolerations,
	}, nil).Best == "":
		next = "It is larger than any node that it may use, so make it smaller"
	case misfit.IsRoom:
		next = "Stop another VM, add a node, or make this one smaller"
	case strings.Contains(cause, string(facts.KVMDevice)):
		next = facts.NoKVMAdvice + ". Then restart the VM"
	case strings.Contains(misfit.Text, "kubevirt.io/"):
		next = "hcoctl check"
	case strings.Contains(cause, "unbound immediate PersistentVolumeClaims"):
		return nil // The claim has the cause.
	}
	return because(kinds.Pod, pod.Name, cause, next)
}

func (s subject) whyNoContainer(pod *snapshot.Pod) *Answer {
	if pod == nil || pod.NodeName == "" {
		return nil
	}
	describe, event := s.command("kubectl describe pod", pod.Name), s.LastWarning(kinds.Pod, pod.Namespace, pod.Name)
	switch {
	case pod.Problem != nil && pod.Problem.Trouble == health.CannotPull:
		return because(kinds.Pod, pod.Name, "Its pod "+pod.Problem.Text,
			"Check the image's name, and that "+pod.NodeName+" can reach its registry and log in")
	case pod.Problem != nil:
		return because(kinds.Pod, pod.Name, "Its pod "+pod.Problem.Text, describe)
	case event.Message != "" && event.Reason != "FailedScheduling" && s.instance.Status.Phase == "Scheduling":
		return because(kinds.Pod, pod.Name, "Its pod has not started on "+pod.NodeName+": "+event.Message, describe)
	}
	return nil
}
