// Package apis holds the operator's API types, one package for each group and version.
package apis

//go:generate controller-gen object paths=./...
