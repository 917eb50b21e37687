// Package plugins decides which components a fleet's Plugins turn on, and at what versions.
//
// A Plugin that the platform could not carry out is set aside here, so that no server can make it unavailable.
package plugins

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hyperconverged-operator/hyperconverged/internal/catalog"
	"github.com/hyperconverged-operator/hyperconverged/internal/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/skew"
	fleetv1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/fleet/v1alpha1"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

// Fleet is what the cluster's servers ask for, and what there is to meet that with.
type Fleet struct {
	// Allowed maps each FleetSource to its allowedPlugins.
	Allowed map[string][]string
	// Plugins are ordered by name.
	Plugins []fleetv1.Plugin

	Components component.List
	Catalog    catalog.Catalog
	// HasCRD reports whether a kind is installed.
	HasCRD func(kinds.Kind) bool
}

// Fold returns a copy of in whose spec.components has the plugins too, and by name why any is not carried out in full.
func (f Fleet) Fold(in component.Input) (component.Input, map[string]error) {
	if len(f.Plugins) == 0 {
		return in, nil
	}
	folded := *in.HyperConverged
	folded.Spec.Components = map[string]hcov1.Component{}
	maps.Copy(folded.Spec.Components, in.Spec.Components)
	in.HyperConverged = &folded

	problems, takenBy := map[string]error{}, map[string]string{}
	for _, plugin := range f.Plugins {
		name := plugin.Spec.Implementation
		c, _ := f.Components.Find(name)
		switch {
		case !slices.Contains(f.Allowed[plugin.Spec.Source], name):
			problems[plugin.Name] = fmt.Errorf("allowedPlugins does not list %s", name)
		case c.Operator == nil:
			problems[plugin.Name] = fmt.Errorf("the operator has no component %s that it could install", name)
		case takenBy[name] != "":
			problems[plugin.Name] = fmt.Errorf("plugin %s asks for %s already", takenBy[name], name)
		default:
			takenBy[name] = plugin.Name
			if err := f.turnOn(in, c, plugin.Spec.Version); err != nil {
				problems[plugin.Name] = err
			}
		}
	}
	return in, problems
}

// turnOn sets the one field that a plugin may, unless the HyperConverged has. Its own setting is no problem.
func (f Fleet) turnOn(in component.Input, c component.Component, asked string) error {
	own := in.Spec.Components[c.Name]
	if own.Version != "" || own.ManagementState == hcov1.Removed {
		return nil
	}
	var err error
	if own.Version, err = f.version(c, own, in.Recorded(c.Name), asked); own.Version == "" {
		return err
	}
	in.Spec.Components[c.Name] = own
	if want := in.Want(c); !want.Exists() {
		return fmt.Errorf("%s stays off: %s", c.Name, want.Why)
	}
	return err
}

// version falls back on the one that runs, as a mistyped version must not remove a component.
func (f Fleet) version(c component.Component, own hcov1.Component, recorded hcov1.ComponentStatus, asked string) (string, error) {
	releases := f.Catalog.Versions(c.Name)
	isRunByOthers := recorded.Operator == hcov1.OperatorExternal && recorded.ObservedVersion != "" && own.Operator != hcov1.OperatorBundled
	if own.Operator == hcov1.OperatorExternal || isRunByOthers || len(releases) == 0 && recorded.Strategy == "" {
		switch {
		case !f.HasCRD(c.Operand.Kind):
			return "", errors.New("its operator is neither installed nor ours to install from the catalog")
		case skew.IsVersion(recorded.ObservedVersion) && skew.Compare(recorded.ObservedVersion, asked) != 0:
			return asked, fmt.Errorf("%s is on, but at %s, as its operator is external", c.Name, recorded.ObservedVersion)
		}
		return asked, nil
	}

	running := slices.MaxFunc([]string{"", recorded.ObservedVersion, f.Catalog.Find(c.Name, recorded.TargetVersion)}, skew.Compare)
	if recorded.Strategy == "" && recorded.ObservedVersion == "" {
		running = ""
	}
	goal := f.Catalog.Find(c.Name, asked)
	switch {
	case running != "" && skew.Compare(running, asked) == 0:
		return running, nil
	case goal == "":
		return running, fmt.Errorf("the catalog has no release %s of %s", asked, c.Name)
	case running != "":
		if _, err := c.Operator.Upgrades.Route(running, goal, releases); err != nil {
			return running, err
		}
	}
	return goal, nil
}
