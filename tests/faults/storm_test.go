package faults

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/hyperconverged-operator/hyperconverged/internal/apply"
	"github.com/hyperconverged-operator/hyperconverged/internal/cli"
	"github.com/hyperconverged-operator/hyperconverged/internal/config"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/standin"
	"github.com/hyperconverged-operator/hyperconverged/pkg/operands"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
)

var (
	firstSeed = flag.Uint64("first-seed", 1, "the seed of the first storm")
	seeds     = flag.Uint64("seeds", 1, "how many storms")
	steps     = flag.Int("steps", 60, "how many steps each has")
)

const foreignName = "someone-elses"

// storm is a platform on which users, other controllers and the network all act at random.
type storm struct {
	*h.Cluster
	*testing.T
	random    *rand.Rand
	transport *transport
	witness   *witness
	// replicas both think that they lead.
	replicas     [2]*h.Operator
	webhooks     [2]string
	stopStandIns func()
	mark         int
}

func TestStorms(t *testing.T) {
	t.Parallel()
	var happened tally
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			// As `hcoctl render` assumes, there is cert-manager, and the injector's pods never get ready.
			s := &storm{Cluster: h.Start(t, h.Options{CRDs: standin.CertManagerCRDs()}), T: t, random: rand.New(rand.NewPCG(seed, 0)), witness: &witness{t: t}, mark: 10}
			s.transport = &transport{tally: &happened, random: rand.New(rand.NewPCG(seed, 1))}
			s.run(&happened)
		})
	}
	t.Log(&happened)
}

func (s *storm) run(happened *tally) {
	t := s.T
	s.stopStandIns = s.RunStandIns(t, standin.Options{})
	vm, foreign := kinds.VirtualMachine.Object("default", "db"), kinds.ConfigMap.Object(h.Namespace, foreignName)
	foreign.SetLabels(map[string]string{"app": h.HC().GetName(), apply.ManagedByLabel: apply.FieldManager})
	s.Create(t, vm, foreign)
	s.webhooks = [2]string{h.FreeAddress(t), h.FreeAddress(t)}
	s.startReplica(0)
	s.startReplica(1)
	s.Create(t, h.NewHC(t, s.nextMark()))
	s.transport.setBroken(true)
	h.Eventually(t, func() error {
		return h.Contains(fmt.Sprint(s.Client.Delete(t.Context(), h.HC(), client.DryRunAll)), "default/db")
	})

	// Steps are dealt from a shuffled deck, so that even a short storm has every sort.
	var deck []step
	for range *steps {
		if len(deck) == 0 {
			for _, sort := range allSteps {
				deck = append(deck, slices.Repeat([]step{sort}, sort.copies)...)
			}
			s.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		if deck[0].take(s) == nil { // A user's request can meet a fault too, by way of admission.
			happened.add(deck[0].name)
		}
		deck = deck[1:]
		time.Sleep(time.Duration(s.random.IntN(200)) * time.Millisecond)
	}

	s.transport.setBroken(false)
	s.stopStandIns() // New ones put right the statuses that the storm has set.
	s.RunStandIns(t, standin.Options{})
	h.Eventually(t, func() error { return s.TryPatch(t, h.HC(), "spec: {components: null}") })
	s.AwaitAvailable(t)
	h.Eventually(t, s.compareWithRender)
	s.AwaitAvailable(t)
	// A watch that the storm broke can take half a minute to come back.
	h.Eventually(t, func() error { return h.Equal(s.RequestsDuring(t, func() {}), []h.Request{}) })
	h.Check(t, h.Equal(s.witness.claims.Load() > 0, true))
	s.uninstall(vm)
}

func (s *storm) startReplica(i int) {
	// Pods share a Service. Here they share a URL, which is the first one's.
	s.replicas[i] = s.LaunchOperator(s.T, config.Shipped(), "--webhook-url=https://"+s.webhooks[0], "--webhook-bind-address="+s.webhooks[i], s.Intercept(s.T, func(request *http.Request, server http.RoundTripper) (*http.Response, error) {
		return s.transport.intercept(request, witnessed{s.witness, server})
	}))
}

func (s *storm) nextMark() string {
	s.mark++
	return fmt.Sprintf("spec: {virtualization: {liveMigrationConfig: {parallelMigrationsPerCluster: %d}}}", s.mark)
}

func (s *storm) compareWithRender() error {
	streams, in, out, errOut := genericiooptions.NewTestIOStreams()
	text, err := s.Get(s.T, h.HC()).MarshalJSON()
	h.Check(s.T, err)
	if in.Write(text); cli.Run(s.Context(), strings.Fields("hcoctl render -f -"), streams) != 0 {
		s.Fatal(errOut)
	}
	rendered := h.Parse(s.T, out.String())
	for _, c := range operands.All() {
		if c.Operand == nil {
			continue
		}
		named := h.Operand(c.Name)
		live, i := s.Get(s.T, named), slices.IndexFunc(rendered, func(object *unstructured.Unstructured) bool { return apply.IsSame(object, named) })
		if (live == nil) != (i < 0) {
			err = errors.Join(err, fmt.Errorf("%s exists: %t, and is rendered: %t", c.Name, live != nil, i >= 0))
		} else if live != nil {
			if differences := (apply.Operand{Desired: rendered[i], Padding: c.Operand.Padding}).Differences(live); len(differences) > 0 {
				err = errors.Join(err, fmt.Errorf("%s differs: %v", c.Name, differences))
			}
		}
	}
	return err
}

// uninstall gets a deletion past admission, so that only the reconciler's own check stands between it and the VM.
func (s *storm) uninstall(vm *unstructured.Unstructured) {
	t := s.T
	s.replicas[0].Kill()
	s.replicas[1].Kill()
	s.WithoutAdmission(t, func() error { return s.Client.Delete(t.Context(), h.HC()) })
	s.transport.setBroken(true)
	s.startReplica(0)
	s.startReplica(1)
	s.AwaitStatus(t, func(status h.Status) error {
		return status.Has("ReconcileComplete", "False", "UninstallBlocked", "default/db")
	})
	for range 10 {
		s.Patch(t, kinds.Node.Object("", standin.Nodes()[0].Name), fmt.Sprintf("metadata: {labels: {kubernetes.io/arch: %s}}", pick(s, "amd64", "arm64")))
		time.Sleep(100 * time.Millisecond)
	}
	s.witness.mayRemove.Store(true)
	s.Delete(t, vm)
	s.AwaitGone(t, h.Operand("kubevirt"))
	s.transport.setBroken(false)
	s.AwaitGone(t, h.HC(), h.Operand("cdi"), h.Operand("cnao"), h.Operand("aaq"))
}
