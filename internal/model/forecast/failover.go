package forecast

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/terminal"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/facts"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/placement"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/snapshot"
)

const failoverLeavesOut = "Not modelled: quotas, limits on attached volumes, and storage that is lost with the node."

const noRoomAdvice = "For a VM with no room, give another node what the reason names, or stop VMs that matter less."

// Failover tells what the loss of a node would do to its VMs once it is fenced. Without a name it does so for each
// node, lost alone.
func Failover(s *snapshot.Snapshot, node string) (Forecast, error) {
	nodes := []string{node}
	if node == "" {
		nodes = nil
		for _, each := range s.Nodes {
			nodes = append(nodes, each.Name)
		}
	}
	sim, err := newSimulation(s, nodes)
	if err != nil {
		return Forecast{}, err
	}
	forecast := Forecast{VMs: []VM{}, Notes: []string{
		"Nothing restarts until the node is fenced. To fence it, " + facts.FencingAdvice(cmp.Or(node, "NODE")),
	}}
	if node != "" && facts.IsFenced(s.Node(node)) {
		forecast.Notes = []string{node + " is fenced, so its VMs restart once their pods have gone."}
	}
	for _, name := range nodes {
		if len(sim.guests[name]) > 0 {
			forecast.VMs = append(forecast.VMs, sim.lose(name)...)
		}
	}
	sortVMs(forecast.VMs)
	if forecast.Count(NoRoom) > 0 {
		forecast.Notes = append(forecast.Notes, noRoomAdvice)
	}
	controlPlane := slices.DeleteFunc(slices.Clone(s.Nodes), func(n *corev1.Node) bool {
		return !facts.IsControlPlane(n.ObjectMeta)
	})
	if len(controlPlane) == 1 && slices.Contains(nodes, controlPlane[0].Name) {
		forecast.Notes = append(forecast.Notes,
			controlPlane[0].Name+" is the only control-plane node. If the API server is lost with it, nothing restarts at all.")
	}
	forecast.Notes = append(forecast.Notes, failoverLeavesOut)
	return forecast, nil
}

var fence = []corev1.Taint{
	{Key: corev1.TaintNodeOutOfService, Value: "nodeshutdown", Effect: corev1.TaintEffectNoExecute},
}

func (s *simulation) lose(node string) (vms []VM) {
	e := s.evacuate([]string{node}, corev1.TaintNodeUnreachable)
	defer e.rollBack(0)
	var moves []*move
	for _, g := range s.guests[node] {
		e.unbind(g.pod)
		if why := s.whyStaysOff(g, true); why != "" {
			vms = append(vms, g.forecast(Stops, why))
		} else {
			moves = append(moves, &move{guest: g, target: s.restartedLauncher(g)})
		}
	}
	e.place(moves)
	for _, m := range moves {
		switch fits := "fits on " + terminal.Some(m.fit.Nodes); {
		case !m.fits():
			vms = append(vms, s.forecastOf(m, NoRoom, m.misfit.Text))
		case placement.UntoleratedTaint(fence, m.target.Tolerations) == "":
			vms = append(vms, s.forecastOf(m, Restarts, fits+", but it tolerates the fence, so delete its pod by force"))
		default:
			vms = append(vms, s.forecastOf(m, Restarts, fits))
		}
	}
	return vms
}
