package operands

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/alerting"
	"github.com/hyperconverged-operator/hyperconverged/internal/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/dashboards"
	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
)

const dashboardsNamespace = "openshift-config-managed"

// consoleDashboard is the one that OpenShift's console shows by itself.
var consoleDashboard = component.Component{
	Name:   "console-dashboard",
	Role:   "compute",
	Apart:  true,
	Wanted: onOpenShift(withConsole),
	Places: []component.Place{{Kind: kinds.ConfigMap, Namespace: dashboardsNamespace}},
	Objects: func(component.Input) ([]*unstructured.Unstructured, error) {
		text, err := dashboards.TopConsumers.ForConsole()
		object := kinds.ConfigMap.Object(dashboardsNamespace, "grafana-dashboard-kubevirt-top-consumers")
		object.SetLabels(map[string]string{"console.openshift.io/dashboard": "true"})
		object.Object["data"] = jsontree.Object{"kubevirt-top-consumers.json": text}
		return manifests{object}, err
	},
}

var persesManifests = embedded("perses.yaml")

// persesDashboards stand without a HyperConverged, as the rest of monitoring does.
var persesDashboards = component.Component{
	Name:     "perses-dashboards",
	Role:     monitoringRole,
	Standing: true,
	Apart:    true,
	Wanted:   func(in component.Input) component.Want { return monitoringIf(in, in.Cluster.Perses) },
	Places:   persesManifests.places(kinds.PersesDashboard),
	Objects: func(in component.Input) ([]*unstructured.Unstructured, error) {
		objects, err := persesManifests.fill(in, nil)
		if err != nil {
			return nil, err
		}
		datasource := objects.first(kinds.PersesDatasource).GetName()
		for _, dashboard := range dashboards.All {
			object := kinds.PersesDashboard.Object(in.Namespace, dashboard.Name)
			object.Object["spec"] = dashboard.ForPerses(datasource)
			objects = append(objects, object)
		}
		return objects.ownedByInstallation(in), nil
	},
}

// clusterAlerts are about the nodes, volumes and guests that the platform runs on and for.
var clusterAlerts = component.Component{
	Name:     "cluster-alerts",
	Role:     monitoringRole,
	Standing: true,
	Apart:    true,
	Wanted: func(in component.Input) component.Want {
		return monitoringIf(in, in.Cluster.OpenShift && in.Cluster.Monitoring)
	},
	Places: component.Here(kinds.PrometheusRule),
	Objects: func(in component.Input) ([]*unstructured.Unstructured, error) {
		rule := kinds.PrometheusRule.Object(in.Namespace, "kubevirt-cnv-prometheus-rules")
		rule.SetLabels(selectableLabels(in))
		var groups []any
		err := jsontree.Convert(alerting.ClusterGroups(in.Env.Monitoring.RunbookURLTemplate), &groups)
		jsontree.Set(rule.Object, "spec.groups", groups)
		return manifests{rule}.ownedByInstallation(in), err
	},
}

func monitoringIf(in component.Input, applies bool) component.Want {
	if !applies {
		return onlyIf(false)
	}
	return component.If(!in.Env.Monitoring.Disabled, "MONITORING_ENABLED is false")
}

// ownedByInstallation has objects that outlive the HyperConverged go with the operator.
func (m manifests) ownedByInstallation(in component.Input) manifests {
	if owner := cmp.Or(in.Cluster.Installation.Deployment, in.Cluster.Installation.ClusterRole); owner != nil {
		for _, object := range m {
			object.SetOwnerReferences([]metav1.OwnerReference{*owner})
		}
	}
	return m
}
