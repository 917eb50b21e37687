package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hyperconverged-operator/hyperconverged/internal/packaging"
)

func TestWrongParameterIsNamed(t *testing.T) {
	for want, spoil := range map[string]func(*packaging.Release){
		`repository "https://example.org/a"`: func(r *packaging.Release) { r.Repository = "https://example.org/a" },
		`repository "example.org//a"`:        func(r *packaging.Release) { r.BundleRepository = "example.org//a" },
		`replaces "1.20.0"`:                  func(r *packaging.Release) { r.Replaces = "1.20.0" },
		`replaces "hyperconverged.v2.0.0"`:   func(r *packaging.Release) { r.Version, r.Replaces = "2.0.0", "hyperconverged.v2.0.0" },
	} {
		release := packaging.Current()
		spoil(&release)
		if err := generate(release, destinations{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestMissingCatalogIsNoEmptyOne(t *testing.T) {
	if _, err := imagesIn(t.TempDir() + "/absent"); !strings.Contains(fmt.Sprint(err), "absent") {
		t.Errorf("got %v, want the folder's name", err)
	}
}
