// Package v1alpha1 is the fleet.hco.kubevirt.io API, through which one server gives many clusters their registries,
// SSH users and add-ons.
//
// +kubebuilder:object:generate=true
// +groupName=fleet.hco.kubevirt.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "fleet.hco.kubevirt.io", Version: "v1alpha1"}

// AddToScheme registers this version's types.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&FleetSource{}, &FleetSourceList{}, &Registry{}, &RegistryList{}, &User{}, &UserList{}, &Plugin{}, &PluginList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
