package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Registry mirrors an image registry of a FleetSource, under its id. Its credentials are in the Secret
// fleet-credentials-ID beside it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=fleet
// +kubebuilder:printcolumn:name="Server",type=string,JSONPath=`.spec.serverAddress`
// +kubebuilder:printcolumn:name="Provider",type=string,JSONPath=`.spec.provider`
// +kubebuilder:printcolumn:name="Expires",type=string,JSONPath=`.spec.expiresAt`
// +kubebuilder:printcolumn:name="Source",type=string,JSONPath=`.spec.source`
type Registry struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is what the server lists. An edit is undone.
	// +required
	Spec RegistrySpec `json:"spec"`
}

// RegistryList is a list of Registries.
//
// +kubebuilder:object:root=true
type RegistryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Registry `json:"items"`
}

// RegistrySpec is what a server lists of a registry.
type RegistrySpec struct {
	// source is the FleetSource that lists it.
	// +required
	Source string `json:"source"`

	// serverAddress is the registry's host, with any port and path.
	// +required
	ServerAddress string `json:"serverAddress"`

	// provider tells what sort of credentials it takes.
	// +optional
	Provider string `json:"provider,omitempty"`

	// description is the server's.
	// +optional
	Description string `json:"description,omitempty"`

	// expiresAt is when the credentials end, if they do. New ones are asked for before then.
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`
}

// User mirrors a person of a FleetSource, under their id, who may log in to virtual machines.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=fleet
// +kubebuilder:printcolumn:name="Full name",type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name="Source",type=string,JSONPath=`.spec.source`
type User struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is what the server lists. An edit is undone.
	// +required
	Spec UserSpec `json:"spec"`
}

// UserList is a list of Users.
//
// +kubebuilder:object:root=true
type UserList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []User `json:"items"`
}

// UserSpec is what a server lists of a user.
type UserSpec struct {
	// source is the FleetSource that lists it.
	// +required
	Source string `json:"source"`

	// name is the person's.
	// +optional
	Name string `json:"name,omitempty"`

	// sshKeys are their public keys, ordered by fingerprint.
	// +optional
	// +listType=atomic
	SSHKeys []SSHKey `json:"sshKeys,omitempty"`
}

// SSHKey is a public key.
type SSHKey struct {
	// fingerprint is the key's SHA-256, as ssh-keygen -l prints it.
	// +required
	Fingerprint string `json:"fingerprint"`

	// key is the key's type and value, without options or a comment.
	// +required
	// +kubebuilder:validation:Pattern=`^[a-z0-9@.-]+ [A-Za-z0-9+/]+=*$`
	Key string `json:"key"`
}

// Plugin mirrors an add-on that a FleetSource asks for, under its id. It takes effect only if allowedPlugins lists it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=fleet
// +kubebuilder:printcolumn:name="Implementation",type=string,JSONPath=`.spec.implementation`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.spec.version`
// +kubebuilder:printcolumn:name="Source",type=string,JSONPath=`.spec.source`
type Plugin struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is what the server lists. An edit is undone.
	// +required
	Spec PluginSpec `json:"spec"`
}

// PluginList is a list of Plugins.
//
// +kubebuilder:object:root=true
type PluginList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Plugin `json:"items"`
}

// PluginSpec is what a server lists of a plugin.
type PluginSpec struct {
	// source is the FleetSource that lists it.
	// +required
	Source string `json:"source"`

	// implementation names a component.
	// +required
	Implementation string `json:"implementation"`

	// version is a release of it in the operator's catalog.
	// +required
	Version string `json:"version"`

	// type is the server's word for its sort, such as csi.
	// +optional
	Type string `json:"type,omitempty"`

	// description is the server's.
	// +optional
	Description string `json:"description,omitempty"`
}
