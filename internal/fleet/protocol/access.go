package protocol

import (
	"errors"
	"net/netip"
	"strings"
)

// AuthScheme comes before the cluster's key in the Authorization header.
const AuthScheme = "JWT"

// CleanAPIKey returns a key without what an editor or a shell put around it.
func CleanAPIKey(key string) (string, error) {
	key = strings.TrimSpace(strings.TrimPrefix(key, "\ufeff"))
	if key == "" {
		return "", errors.New("the API key is empty")
	} else if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("the API key must be one word of printable ASCII")
	}
	return key, nil
}

// IsLoopback reports whether a host is this machine, which alone may be spoken to without TLS.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
