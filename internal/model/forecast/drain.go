package forecast

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/terminal"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/facts"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/snapshot"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

const drainLeavesOut = "Not modelled: quotas, limits on attached volumes, other pods' disruption budgets, and guests " +
	"that are too busy to finish a migration."

const blocksAdvice = "For a VM that blocks, remove the cause, or stop it with `virtctl stop` until the drain has ended."

const hasNoModelLabel = "it has its node's own CPU model, and the node has no label that names it"

// Drain tells what `kubectl drain` of some nodes would do to their VMs.
func Drain(s *snapshot.Snapshot, nodes []string) (Forecast, error) {
	nodes = slices.Compact(slices.Sorted(slices.Values(nodes)))
	sim, err := newSimulation(s, nodes)
	if err != nil {
		return Forecast{}, err
	}
	e := sim.evacuate(nodes, corev1.TaintNodeUnschedulable)
	forecast := Forecast{VMs: []VM{}}
	var moves []*move
	for _, node := range nodes {
		for _, g := range sim.guests[node] {
			if m, settled := e.evict(g); m != nil {
				moves = append(moves, m)
			} else {
				forecast.VMs = append(forecast.VMs, settled)
			}
		}
	}
	e.place(moves)
	for _, m := range moves {
		forecast.VMs = append(forecast.VMs, sim.afterEviction(m))
	}
	sortVMs(forecast.VMs)
	forecast.Notes = sim.slotNotes(nodes, moves)
	if forecast.Count(Blocks) > 0 {
		forecast.Notes = append(forecast.Notes, blocksAdvice)
	}
	forecast.Notes = append(forecast.Notes, drainLeavesOut)
	return forecast, nil
}

// evict answers an eviction as KubeVirt's webhook does. It returns a move, or else the VM's outcome.
func (e *evacuation) evict(g guest) (*move, VM) {
	switch strategy := e.EvictionStrategy(g.Instance); {
	case facts.ReadinessOf(e.Node(g.node)) == corev1.ConditionUnknown:
		return nil, g.forecast(Blocks, "its node does not report, so it can neither migrate nor be shut down; "+
			"see `hcoctl check failover "+g.node+"`")
	case g.DeletionTimestamp != nil, strategy == hcov1.EvictionStrategyNone:
	case strategy == hcov1.EvictionStrategyExternal:
		return nil, g.forecast(External, "evictionStrategy is External: the drain waits until another controller removes it")
	case g.IsMigratable() && e.whyNoneMigrates() != "":
		return nil, g.forecast(Blocks, e.whyNoneMigrates())
	case g.IsMigratable():
		if target := e.migrationTarget(g); target != nil {
			return &move{guest: g, target: target, isMigration: true}, VM{}
		}
		return nil, g.forecast(Blocks, hasNoModelLabel)
	case strategy == hcov1.EvictionStrategyLiveMigrate:
		return nil, g.forecast(Blocks, "LiveMigrate, but "+g.WhyNotMigratable())
	}
	e.unbind(g.pod)
	if why := e.whyStaysOff(g, false); why != "" {
		return nil, g.forecast(Stops, e.whyShutDown(g)+", and "+why)
	}
	return &move{guest: g, target: e.restartedLauncher(g)}, VM{}
}

// whyNoneMigrates names a limit of 0, under which KubeVirt leaves every migration pending. It returns "" for none.
func (s *simulation) whyNoneMigrates() string {
	for _, limit := range []string{"parallelMigrationsPerCluster", "parallelOutboundMigrationsPerNode"} {
		if jsontree.Get[any](s.configuration, "migrations."+limit) == int64(0) {
			return "no migration starts until you raise spec.virtualization.liveMigrationConfig." + limit + " from 0"
		}
	}
	return ""
}

func (s *simulation) whyShutDown(g guest) string {
	switch {
	case g.DeletionTimestamp != nil:
		return "it is already shutting down"
	case s.EvictionStrategy(g.Instance) == hcov1.EvictionStrategyNone:
		return "evictionStrategy is None: it is shut down"
	}
	return "LiveMigrateIfPossible, but " + g.WhyNotMigratable() + ": it is shut down"
}

func (s *simulation) afterEviction(m *move) VM {
	switch {
	case m.isMigration && m.fits():
		return s.forecastOf(m, Migrates, "fits on "+terminal.Some(m.fit.Nodes))
	case m.isMigration:
		return s.forecastOf(m, Blocks, m.misfit.Text+"; it also holds a migration slot for 5 minutes at a time")
	case m.fits():
		return s.forecastOf(m, Restarts, s.whyShutDown(m.guest)+", and starts on another node")
	}
	return s.forecastOf(m, Stops, s.whyShutDown(m.guest)+", and stays off while the node is cordoned, as "+m.misfit.Text)
}

// defaultOutboundMigrations is KubeVirt's own limit for a node.
const defaultOutboundMigrations = 2

// slotNotes names the nodes whose stuck VMs can take every migration slot from those that could move.
func (s *simulation) slotNotes(nodes []string, moves []*move) (notes []string) {
	slots := cmp.Or(jsontree.Get[int64](s.configuration, "migrations.parallelOutboundMigrationsPerNode"),
		defaultOutboundMigrations)
	stuck, hasOthers := map[string][]string{}, map[string]bool{}
	for _, m := range moves {
		if m.isMigration && m.fits() {
			hasOthers[m.node] = true
		} else if m.isMigration {
			stuck[m.node] = append(stuck[m.node], m.Key().String())
		}
	}
	for _, node := range nodes {
		if hasOthers[node] && int64(len(stuck[node])) >= slots {
			notes = append(notes, fmt.Sprintf("%s sends %s at a time, so the others can wait 5 minutes or more behind %s.",
				node, terminal.Count(int(slots), "VM", "VMs"), terminal.Some(stuck[node])))
		}
	}
	return notes
}
