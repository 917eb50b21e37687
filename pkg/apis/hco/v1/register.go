// Package v1 is the stored version of the hco.kubevirt.io API.
//
// +kubebuilder:object:generate=true
// +groupName=hco.kubevirt.io
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "hco.kubevirt.io", Version: "v1"}

// AddToScheme registers this version's types.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &HyperConverged{}, &HyperConvergedList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
