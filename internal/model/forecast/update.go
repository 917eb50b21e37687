package forecast

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/terminal"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/snapshot"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

// Update tells what KubeVirt would do to each running VM once its launcher is outdated, given the KubeVirt resource's
// workloadUpdateMethods. Few migrate at a time, and each frees its room, so they do not compete for it.
func Update(s *snapshot.Snapshot, methods []string) Forecast {
	sim, _ := newSimulation(s, nil) // It fails only for a node that is named.
	forecast := Forecast{VMs: []VM{}}
	for node, guests := range sim.guests {
		for _, g := range guests {
			if s.Node(node) != nil && g.Status.Phase == "Running" {
				forecast.VMs = append(forecast.VMs, sim.update(g, methods))
			}
		}
	}
	sortVMs(forecast.VMs)
	return forecast
}

func (s *simulation) update(g guest, methods []string) VM {
	migrates, evicts := slices.Contains(methods, "LiveMigrate"), slices.Contains(methods, "Evict")
	strategy := s.EvictionStrategy(g.Instance)
	isShutDownByEviction := strategy == hcov1.EvictionStrategyNone ||
		strategy == hcov1.EvictionStrategyLiveMigrateIfPossible && !g.IsMigratable()
	switch {
	case !migrates && !evicts:
		return g.forecast(StaysOutdated, "workloadUpdateMethods is empty")
	case migrates && g.IsMigratable():
		return s.migrateAlone(g)
	case evicts && isShutDownByEviction:
		if why := s.whyStaysOff(g, false); why != "" {
			return g.forecast(Stops, "it is evicted, and "+why)
		}
		return g.forecast(Restarts, "it is evicted: "+s.whyShutDown(g))
	case !g.IsMigratable():
		return g.forecast(StaysOutdated, g.WhyNotMigratable())
	case strategy == hcov1.EvictionStrategyExternal:
		return g.forecast(StaysOutdated, "evictionStrategy is External, so its eviction waits for another controller")
	}
	return s.migrateAlone(g)
}

func (s *simulation) migrateAlone(g guest) VM {
	if why := s.whyNoneMigrates(); why != "" {
		return g.forecast(StaysOutdated, why)
	}
	m, source := &move{guest: g, target: s.migrationTarget(g), isMigration: true}, sets.New(g.node)
	if m.target == nil {
		return g.forecast(StaysOutdated, hasNoModelLabel)
	}
	if m.fit = s.cluster.Fit(m.target, source); m.fits() {
		return s.forecastOf(m, Migrates, "fits on "+terminal.Some(m.fit.Nodes))
	}
	m.misfit = s.cluster.Explain(m.target, source)
	return s.forecastOf(m, StaysOutdated, m.misfit.Text)
}
