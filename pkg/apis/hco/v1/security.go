package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Security sets certificate lifetimes and the TLS profile.
type Security struct {
	// certConfig sets the lifetimes of the operands' self-signed certificates. Each is a duration of at least 10m.
	// +optional
	// +default={}
	CertConfig CertConfig `json:"certConfig,omitzero"`

	// tlsSecurityProfile sets the TLS versions and ciphers that the platform accepts. Left out, it is the API
	// server's profile on OpenShift, and Intermediate elsewhere.
	// +optional
	TLSSecurityProfile *TLSSecurityProfile `json:"tlsSecurityProfile,omitempty"`
}

// CertConfig sets the lifetimes of self-signed certificates.
type CertConfig struct {
	// ca is the lifetime of certificate authorities.
	// +optional
	// +default={}
	CA CALifetime `json:"ca,omitzero"`

	// server is the lifetime of server certificates.
	// +optional
	// +default={}
	Server ServerLifetime `json:"server,omitzero"`
}

// CALifetime is the lifetime of a certificate authority.
type CALifetime struct {
	// duration is how long a CA is valid. It may not be shorter than a server certificate's.
	// +optional
	// +default="48h0m0s"
	Duration *metav1.Duration `json:"duration,omitempty"`

	// renewBefore is how long before it expires a CA is replaced. It may not exceed duration.
	// +optional
	// +default="24h0m0s"
	RenewBefore *metav1.Duration `json:"renewBefore,omitempty"`
}

// ServerLifetime is the lifetime of a server certificate.
type ServerLifetime struct {
	// duration is how long a certificate is valid.
	// +optional
	// +default="24h0m0s"
	Duration *metav1.Duration `json:"duration,omitempty"`

	// renewBefore is how long before it expires a certificate is replaced. It may not exceed duration.
	// +optional
	// +default="12h0m0s"
	RenewBefore *metav1.Duration `json:"renewBefore,omitempty"`
}

// TLSProfileType names a TLS profile.
//
// +kubebuilder:validation:Enum=Old;Intermediate;Modern;Custom
type TLSProfileType string

// The TLS profiles.
const (
	TLSProfileOld          TLSProfileType = "Old"
	TLSProfileIntermediate TLSProfileType = "Intermediate"
	TLSProfileModern       TLSProfileType = "Modern"
	TLSProfileCustom       TLSProfileType = "Custom"
)

// TLSVersion is a version of the TLS protocol.
//
// +kubebuilder:validation:Enum=VersionTLS10;VersionTLS11;VersionTLS12;VersionTLS13
type TLSVersion string

// The TLS versions.
const (
	VersionTLS10 TLSVersion = "VersionTLS10"
	VersionTLS11 TLSVersion = "VersionTLS11"
	VersionTLS12 TLSVersion = "VersionTLS12"
	VersionTLS13 TLSVersion = "VersionTLS13"
)

// TLSSecurityProfile has the layout of OpenShift's type of that name.
type TLSSecurityProfile struct {
	// type chooses the profile: Old (TLS 1.0 and later), Intermediate (1.2), Modern (1.3) or Custom.
	// +optional
	Type TLSProfileType `json:"type,omitempty"`

	// old is {} beside type Old.
	// +optional
	// +nullable
	Old *PredefinedTLSProfile `json:"old,omitempty"`

	// intermediate is {} beside type Intermediate.
	// +optional
	// +nullable
	Intermediate *PredefinedTLSProfile `json:"intermediate,omitempty"`

	// modern is {} beside type Modern.
	// +optional
	// +nullable
	Modern *PredefinedTLSProfile `json:"modern,omitempty"`

	// custom spells the profile out. Type Custom needs it.
	// +optional
	// +nullable
	Custom *CustomTLSProfile `json:"custom,omitempty"`
}

// PredefinedTLSProfile marks the choice of a profile that has no settings.
type PredefinedTLSProfile struct{}

// CustomTLSProfile spells a TLS profile out.
type CustomTLSProfile struct {
	// ciphers lists cipher suites by their OpenSSL names. Below TLS 1.3, HTTP/2 needs ECDHE-RSA-AES128-GCM-SHA256
	// or ECDHE-ECDSA-AES128-GCM-SHA256 among them. With TLS 1.3 the list must be empty.
	// +optional
	// +listType=atomic
	Ciphers []string `json:"ciphers,omitzero"`

	// minTLSVersion is the oldest version that is accepted.
	// +optional
	MinTLSVersion TLSVersion `json:"minTLSVersion,omitempty"`
}
