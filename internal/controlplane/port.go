package controlplane

import (
	"fmt"
	"net"
	"strconv"
	"sync"
)

const loopback = "127.0.0.1"

// handedOut keeps freePort from giving a port twice before its first user has bound it.
var handedOut sync.Map

// freePort returns a loopback port that nothing listens on.
func freePort() (int, error) {
	for {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
		if err != nil {
			return 0, fmt.Errorf("finding a free port: %w", err)
		}
		port := listener.Addr().(*net.TCPAddr).Port
		if err := listener.Close(); err != nil {
			return 0, fmt.Errorf("releasing port %d: %w", port, err)
		}
		if _, taken := handedOut.LoadOrStore(port, true); !taken {
			return port, nil
		}
	}
}

// FreeAddress returns a freePort as host:port.
func FreeAddress() (string, error) {
	port, err := freePort()
	if err != nil {
		return "", err
	}
	return net.JoinHostPort(loopback, strconv.Itoa(port)), nil
}
