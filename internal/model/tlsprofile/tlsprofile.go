// Package tlsprofile turns a TLS security profile into a minimum version and a list of ciphers.
package tlsprofile

import (
	"cmp"
	"crypto/tls"
	"slices"
	"sync"

	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

type cipher struct {
	openSSL string
	id      uint16
}

// ciphers is the Old profile. Intermediate and Modern are its beginnings.
var ciphers = []cipher{
	{"TLS_AES_128_GCM_SHA256", tls.TLS_AES_128_GCM_SHA256},
	{"TLS_AES_256_GCM_SHA384", tls.TLS_AES_256_GCM_SHA384},
	{"TLS_CHACHA20_POLY1305_SHA256", tls.TLS_CHACHA20_POLY1305_SHA256},

	{"ECDHE-ECDSA-AES128-GCM-SHA256", tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256},
	{"ECDHE-RSA-AES128-GCM-SHA256", tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256},
	{"ECDHE-ECDSA-AES256-GCM-SHA384", tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384},
	{"ECDHE-RSA-AES256-GCM-SHA384", tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384},
	{"ECDHE-ECDSA-CHACHA20-POLY1305", tls.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256},
	{"ECDHE-RSA-CHACHA20-POLY1305", tls.TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256},

	{"ECDHE-ECDSA-AES128-SHA256", tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256},
	{"ECDHE-RSA-AES128-SHA256", tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256},
	{"ECDHE-ECDSA-AES128-SHA", tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA},
	{"ECDHE-RSA-AES128-SHA", tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA},
	{"ECDHE-ECDSA-AES256-SHA", tls.TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA},
	{"ECDHE-RSA-AES256-SHA", tls.TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA},
	{"AES128-GCM-SHA256", tls.TLS_RSA_WITH_AES_128_GCM_SHA256},
	{"AES256-GCM-SHA384", tls.TLS_RSA_WITH_AES_256_GCM_SHA384},
	{"AES128-SHA256", tls.TLS_RSA_WITH_AES_128_CBC_SHA256},
	{"AES128-SHA", tls.TLS_RSA_WITH_AES_128_CBC_SHA},
	{"AES256-SHA", tls.TLS_RSA_WITH_AES_256_CBC_SHA},
	{"DES-CBC3-SHA", tls.TLS_RSA_WITH_3DES_EDE_CBC_SHA},
}

const modernCiphers, intermediateCiphers = 3, 9

var versions = map[hcov1.TLSVersion]uint16{
	hcov1.VersionTLS10: tls.VersionTLS10,
	hcov1.VersionTLS11: tls.VersionTLS11,
	hcov1.VersionTLS12: tls.VersionTLS12,
	hcov1.VersionTLS13: tls.VersionTLS13,
}

// Effective returns the profile in force: the HyperConverged's own, else the cluster's, else Intermediate.
func Effective(own, cluster *hcov1.TLSSecurityProfile) hcov1.TLSSecurityProfile {
	var profile hcov1.TLSSecurityProfile
	switch {
	case own != nil:
		profile = *own.DeepCopy()
	case cluster != nil:
		profile = usable(*cluster.DeepCopy())
	default:
		profile = intermediate()
	}
	if profile.Custom != nil && profile.Custom.Ciphers == nil {
		profile.Custom.Ciphers = []string{} // TLS 1.3 allows no cipher, but CDI's schema requires the member.
	}
	return profile
}

func intermediate() hcov1.TLSSecurityProfile {
	return hcov1.TLSSecurityProfile{Type: hcov1.TLSProfileIntermediate, Intermediate: &hcov1.PredefinedTLSProfile{}}
}

// usable fits the cluster's profile, which our admission never saw, to what the operands accept.
func usable(profile hcov1.TLSSecurityProfile) hcov1.TLSSecurityProfile {
	switch {
	case profile.Type == "" && profile.Custom == nil:
		return intermediate()
	case profile.Type != hcov1.TLSProfileCustom:
	case profile.Custom == nil:
		settings := Resolve(intermediate())
		profile.Custom = &hcov1.CustomTLSProfile{MinTLSVersion: settings.MinVersion, Ciphers: settings.Ciphers}
	default:
		profile.Custom.Ciphers = slices.DeleteFunc(profile.Custom.Ciphers, func(name string) bool { return idOf(name) == 0 })
	}
	return profile
}

// Settings are what a profile stands for.
type Settings struct {
	MinVersion hcov1.TLSVersion
	// Ciphers has OpenSSL's names.
	Ciphers []string
}

// Resolve spells a profile out.
func Resolve(profile hcov1.TLSSecurityProfile) Settings {
	predefined := func(version hcov1.TLSVersion, count int) Settings {
		settings := Settings{MinVersion: version}
		for _, cipher := range ciphers[:count] {
			settings.Ciphers = append(settings.Ciphers, cipher.openSSL)
		}
		return settings
	}
	switch {
	case profile.Custom != nil && IsVersion(profile.Custom.MinTLSVersion):
		return Settings{MinVersion: profile.Custom.MinTLSVersion, Ciphers: profile.Custom.Ciphers}
	case profile.Custom != nil:
		return Settings{MinVersion: hcov1.VersionTLS12, Ciphers: profile.Custom.Ciphers}
	case profile.Modern != nil:
		return Settings{MinVersion: hcov1.VersionTLS13}
	case profile.Type == hcov1.TLSProfileModern:
		return predefined(hcov1.VersionTLS13, modernCiphers)
	case profile.Type == hcov1.TLSProfileOld:
		return predefined(hcov1.VersionTLS10, len(ciphers))
	}
	return predefined(hcov1.VersionTLS12, intermediateCiphers)
}

// IsVersion reports whether a version is one of the four.
func IsVersion(version hcov1.TLSVersion) bool { return versions[version] != 0 }

// IANACiphers returns the ciphers under the names that Go programs take, without those that Go lacks.
func (s Settings) IANACiphers() []string {
	var names []string
	for _, id := range s.cipherIDs() {
		names = append(names, ianaNames()[id])
	}
	return names
}

// ianaNames takes the place of tls.CipherSuiteName, which makes the list of all suites for each name.
var ianaNames = sync.OnceValue(func() map[uint16]string {
	names := map[uint16]string{}
	for _, known := range ciphers {
		names[known.id] = tls.CipherSuiteName(known.id)
	}
	return names
})

// OpenSSLCiphers returns the known ciphers that OpenSSL's cipher list takes, which those of TLS 1.3 are not among.
func (s Settings) OpenSSLCiphers() []string {
	return slices.DeleteFunc(slices.Clone(s.Ciphers), func(name string) bool {
		return !slices.ContainsFunc(ciphers[modernCiphers:], func(c cipher) bool { return c.openSSL == name })
	})
}

// Configure restricts a server's configuration to the settings.
func (s Settings) Configure(config *tls.Config) {
	config.MinVersion = cmp.Or(versions[s.MinVersion], tls.VersionTLS12)
	config.CipherSuites = s.cipherIDs()
}

func (s Settings) cipherIDs() []uint16 {
	var ids []uint16
	for _, name := range s.Ciphers {
		if id := idOf(name); id != 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

func idOf(name string) uint16 {
	if i := slices.IndexFunc(ciphers, func(c cipher) bool { return c.openSSL == name }); i >= 0 {
		return ciphers[i].id
	}
	return 0
}
