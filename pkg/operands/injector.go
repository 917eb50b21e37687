package operands

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/hyperconverged-operator/hyperconverged/internal/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/facts"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

const readsInjector = "spec.deployment.deployNetworkResourcesInjector"

// injector reports on the network resources injector, which adds secondary networks' devices to VM pods.
var injector = component.Component{
	Name:  "network-resources-injector",
	Role:  facts.InjectorDeployment,
	Reads: []string{readsInjector},
	Wanted: func(in component.Input) component.Want {
		return component.If(wantsInjector(in), readsInjector+" is false")
	},
	Conditions: injectorConditions,
}

func wantsInjector(in component.Input) bool {
	return ptr.Deref(in.Spec.Deployment.DeployNetworkResourcesInjector, true)
}

func injectorConditions(in component.Input) []metav1.Condition {
	condition := metav1.Condition{Type: hcov1.ConditionNetworkResourcesInjectorReady, Status: metav1.ConditionFalse}
	switch in.Cluster.Injector {
	case facts.NotFound:
		condition.Reason, condition.Message = "DeploymentNotFound", "does not exist"
	case facts.NotReady:
		condition.Reason, condition.Message = "DeploymentNotReady", "has pods that are not ready"
	case facts.Ready:
		condition.Status, condition.Reason, condition.Message = metav1.ConditionTrue, "DeploymentReady", "is ready"
	}
	condition.Message = "Deployment " + facts.InjectorDeployment + " " + condition.Message
	return []metav1.Condition{condition}
}
