package engine

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/hyperconverged-operator/hyperconverged/internal/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/fleet/plugins"
	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/watch"
	fleetv1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/fleet/v1alpha1"
)

// PluginProblems returns, by name, why any Plugin is not carried out in full.
func (e *Engine) PluginProblems(ctx context.Context) (map[string]error, error) {
	hyperConverged, err := e.writer.Cache.HyperConverged(ctx, e.namespace)
	if err != nil {
		return nil, err
	}
	_, problems, err := e.observeWithPlugins(ctx, hyperConverged)
	return problems, err
}

func (e *Engine) observeWithPlugins(ctx context.Context, hyperConverged jsontree.Object) (component.Input, map[string]error, error) {
	in, err := e.observe(ctx, hyperConverged)
	if err != nil {
		return in, nil, err
	}
	fleet, err := e.observeFleet(ctx)
	// Whoever has no rights in the fleet's API has no fleet. Any other failure must not pass for a removal.
	if err != nil && !watch.IsNotServed(err) && !apierrors.IsForbidden(err) {
		return in, nil, err
	}
	in, problems := fleet.Fold(in)
	return in, problems, nil
}

func (e *Engine) observeFleet(ctx context.Context) (plugins.Fleet, error) {
	cache, query := e.writer.Cache, watch.Query{Kind: kinds.Plugin, Namespace: e.namespace}
	fleet := plugins.Fleet{Allowed: map[string][]string{}, Components: e.components, Catalog: e.installer.Catalog}
	sources, err := cache.Objects(ctx, watch.Query{Kind: kinds.FleetSource, Namespace: e.namespace})
	if err != nil {
		return fleet, err
	}
	for _, source := range sources.List() {
		var allowed []string
		if err := jsontree.Convert(jsontree.Get[any](source.Object, "spec.allowedPlugins"), &allowed); err != nil {
			return fleet, err
		}
		fleet.Allowed[source.GetName()] = allowed
	}
	if len(fleet.Allowed) == 0 {
		cache.Forget(query)
		return fleet, nil
	}

	crds, err := cache.CRDs(ctx)
	if err != nil {
		return fleet, err
	}
	fleet.HasCRD = func(kind kinds.Kind) bool { return crds.Get("", kind.CRD()) != nil }
	mirrored, err := cache.Objects(ctx, query)
	if err != nil {
		return fleet, err
	}
	for _, live := range mirrored.List() {
		var plugin fleetv1.Plugin
		if err := jsontree.Convert(live.Object, &plugin); err != nil {
			return fleet, err
		}
		fleet.Plugins = append(fleet.Plugins, plugin)
	}
	return fleet, nil
}
