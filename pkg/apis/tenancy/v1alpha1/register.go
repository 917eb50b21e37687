// Package v1alpha1 is the tenancy.hco.kubevirt.io API, for clusters whose nodes are virtual machines of the platform.
//
// +kubebuilder:object:generate=true
// +groupName=tenancy.hco.kubevirt.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "tenancy.hco.kubevirt.io", Version: "v1alpha1"}

// AddToScheme registers this version's types.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &TenantCluster{}, &TenantClusterList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
