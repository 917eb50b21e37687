package hcoctl_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/hyperconverged-operator/hyperconverged/internal/hcoctl/check"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
)

const unmovable = `{status: {conditions: [{type: LiveMigratable, status: "False", reason: DisksNotLiveMigratable}],
  volumeStatus: [{persistentVolumeClaimInfo: {claimName: data, accessModes: [ReadWriteOnce]}}]}}`

// expectVMs compares each VM's "OUTCOME: REASON" with the start of what is wanted, and then with its other parts.
func expectVMs(t *testing.T, r result, want map[string]string) {
	t.Helper()
	vms := decode[check.Forecast](t, r).VMs
	if len(vms) != len(want) {
		t.Fatalf("got %d VMs, want %d:\n%s", len(vms), len(want), r.out)
	}
	for _, vm := range vms {
		outcome, reason, _ := strings.Cut(want[vm.Name], ": ")
		if string(vm.Outcome) != outcome || !strings.Contains(vm.Reason, reason) {
			t.Errorf("%s: got %s: %s\nwant %s", vm.Name, vm.Outcome, vm.Reason, want[vm.Name])
		}
	}
}

func TestTheForecastMatchesARealDrain(t *testing.T) {
	drain := func(recording string) result {
		return run(t, "", "check", "drain", "node-2", "-o", "json", "--from", h.Recorded(t, "clusters", recording))
	}
	want := map[string]string{
		"db": "Blocks: claim db is ReadWriteOnce", "licensed": "Blocks: no other node has example.org/licence=true",
		"nested": "External",
	}
	expectVMs(t, drain("drain-after.yaml").expect(t, 1), want)
	maps.Copy(want, map[string]string{
		"web": "Migrates: node-1, node-3", "files": "Migrates: node-1, node-3",
		"cache": "Restarts: claim cache is ReadWriteOnce", "ci": "Restarts: evictionStrategy is None",
		"batch": "Stops: runStrategy Manual", "scratch": "Stops: no VirtualMachine",
	})
	expectVMs(t, drain("drain-before.yaml").expect(t, 1, "5 minutes or more behind shop/licensed"), want)
}

func TestTheFailoverOfARealLostNode(t *testing.T) {
	result := run(t, "", "check", "failover", "node-3", "-o", "json", "--from",
		h.Recorded(t, "clusters", "node-lost.yaml"))
	expectVMs(t, result.expect(t, 0, "Nothing restarts until the node is fenced"),
		map[string]string{"plain": "Restarts: fits on node-2", "quorum-a": "Restarts: fits on node-1"})
}

func TestForecasts(t *testing.T) {
	type patches = []string
	type vms = map[string]string
	const (
		web      = "VirtualMachineInstance/shop/web: "
		onlyN2   = "Node/n3: null"
		shutDown = web + "{spec: {evictionStrategy: None}}"
		apart    = `{spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
  {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}}}`
		localDisk = web + `{spec: {volumes: [{dataVolume: {name: data}}]}}
PersistentVolumeClaim/shop/data: {spec: {volumeName: pv}}
PersistentVolume/pv: {spec: {nodeAffinity: {required: {nodeSelectorTerms: [
  {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [n1]}]}]}}}}`
		newerCPU = `Node/n1: {metadata: {labels: {host-model-required-features.node.kubevirt.io/amx: "true"}}}`
	)
	// Each cluster has a VM named web, of 10 GiB, on n1. Each node has 16 GiB.
	for name, c := range map[string]struct {
		command string
		cluster patches
		code    int
		want    vms
	}{
		"room":          {"drain n1", nil, 0, vms{"web": "Migrates: fits on n2, n3"}},
		"an empty node": {"drain node/n2", nil, 0, nil},
		"two nodes":     {"drain n1 n2", nil, 0, vms{"web": "Migrates: fits on n3"}},
		"every node":    {"drain n1 n2 n3", nil, 1, vms{"web": "Blocks: no other node"}},
		"room for one of two": {"drain n1", patches{onlyN2, vm("db", "n1", "7Gi")}, 1,
			vms{"web": "Migrates: if smaller VMs move first",
				"db": "Blocks: room for its memory once the other VMs have moved"}},
		"an evicted pod takes the room": {"drain n1", patches{onlyN2, `Pod/shop/api: {
  metadata: {ownerReferences: [{kind: ReplicaSet, name: api, controller: true}]},
  spec: {nodeName: n1, containers: [{resources: {requests: {memory: 7Gi}}}]}}`}, 1, vms{"web": "Blocks: memory"}},
		"a cordon and a taint": {"drain n1", patches{"Node/n2: {spec: {unschedulable: true}}", "Node/n3: " + tainted}, 1,
			vms{"web": "Blocks: taint dedicated (n3), cordoned (n2)"}},
		"anti-affinity": {"drain n1", patches{vm("db", "n2", "1Gi"), web + apart}, 0, vms{"web": "Migrates: fits on n3"}},
		"no KVM elsewhere": {"drain n1", patches{onlyN2, "Node/n2: " + withoutKVM}, 1,
			vms{"web": "Blocks: no other node offers devices.kubevirt.io/kvm"}},
		"a migration needs the CPU": {"drain n1", patches{newerCPU}, 1,
			vms{"web": "Blocks: cpu-feature.node.kubevirt.io/amx"}},
		"a restart does not": {"drain n1", patches{newerCPU, shutDown}, 0, vms{"web": "Restarts"}},
		"a local disk":       {"drain n1", patches{shutDown, localDisk}, 0, vms{"web": "Stops: can reach volume pv"}},
		"an unknown disk": {"drain n1", patches{localDisk, "PersistentVolume/pv: null"}, 0,
			vms{"web": "Migrates: not modelled: where the volume of claim data can go"}},
		"another scheduler": {"drain n1", patches{"Pod/shop/web: {spec: {schedulerName: stork}}"}, 0,
			vms{"web": "Migrates: not modelled: its scheduler, stork"}},
		"a lost node": {"drain n1", patches{"Node/n1: " + lost}, 1, vms{"web": "Blocks: hcoctl check failover n1"}},
		"a limit of 0": {"drain n1",
			patches{kubeVirt + ": {spec: {configuration: {migrations: {parallelMigrationsPerCluster: 0}}}}"}, 1,
			vms{"web": "Blocks: parallelMigrationsPerCluster from 0"}},
		"a dump without pods": {"drain n1", patches{"Pod/shop/web: null\nPod/kube-system/etcd: null"}, 2,
			vms{"web": "Migrates: not modelled: its size"}},
		"a dump without instances": {"drain n1", patches{web + "null"}, 2, nil},

		"failover": {"failover n1", patches{web + unmovable}, 0, vms{"web": "Restarts: fits on n2, n3"}},
		"each node is lost alone": {"failover", patches{vm("db", "n2", "10Gi")}, 0,
			vms{"web": "Restarts: fits on n3", "db": "Restarts: fits on n3"}},
		"no room": {"failover", patches{onlyN2, vm("db", "n2", "10Gi")}, 1, vms{"web": "NoRoom: memory", "db": "NoRoom"}},
		"Manual":  {"failover n1", patches{"VirtualMachine/shop/web: {spec: {runStrategy: Manual}}"}, 0, vms{"web": "Stops"}},
		"RerunOnFailure": {"failover n1", patches{"VirtualMachine/shop/web: {spec: {runStrategy: RerunOnFailure}}"}, 0,
			vms{"web": "Restarts"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dump := dumpOf(t, append([]string{vm("web", "n1", "10Gi")}, c.cluster...)...)
			expectVMs(t, run(t, dump, strings.Fields("check "+c.command+" -o json --from -")...).expect(t, c.code), c.want)
		})
	}
}

func TestAForecastNeedsItsNodes(t *testing.T) {
	run(t, dumpOf(t), "check", "drain", "n4", "--from", "-").expect(t, 2, `no node "n4"`)
	run(t, dumpOf(t), "check", "drain", "--from", "-").expect(t, 2, "name the nodes")
	run(t, dumpOf(t, eachNode("null")), "check", "failover", "--from", "-").expect(t, 2, "the dump has no Node")
}

func TestAForecastThatFailsSaysWhatToDo(t *testing.T) {
	dump := dumpOf(t, vm("web", "n1", "10Gi"), vm("db", "n2", "10Gi"), "Node/n3: null")
	run(t, dump, "check", "drain", "n1", "--from", "-").expect(t, 1, "virtctl stop")
	run(t, dump, "check", "failover", "n1", "--from", "-").expect(t, 1, "give another node")
}

func TestANodeThatIsFencedIsNotToBeFencedAgain(t *testing.T) {
	dump := dumpOf(t, vm("web", "n1", "10Gi"), "Node/n1: "+lost,
		"Node/n1: {spec: {taints: [{key: node.kubernetes.io/out-of-service, effect: NoExecute}]}}")
	for _, command := range []string{"check", "check failover n1", "why vm/web -n shop"} {
		out := run(t, dump, strings.Fields(command+" --from -")...).out
		if strings.Contains(out, "kubectl taint") || !strings.Contains(out, "restart once their pods have gone") {
			t.Errorf("%s says:\n%s", command, out)
		}
	}
}
