package facts

import (
	"context"
	"fmt"
	"slices"

	netutils "k8s.io/utils/net"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

const deschedulerNamespace = "openshift-kube-descheduler-operator"

// deschedulerProfilesForVMs are the descheduler profiles that move VMs safely.
var deschedulerProfilesForVMs = []string{"KubeVirtRelieveAndMigrate", "DevKubeVirtRelieveAndMigrate", "LongLifecycle"}

func (o *Observer) observeOpenShift(ctx context.Context, cluster *Cluster) error {
	version, err := o.Cache.Get(ctx, kinds.ClusterVersion, "", "version")
	if version == nil {
		return err
	}
	cluster.OpenShift = true
	cluster.TLSProfile = singleton[*hcov1.TLSSecurityProfile](ctx, o, kinds.APIServer, "", "spec.tlsSecurityProfile")
	cluster.BaseDomain = singleton[string](ctx, o, kinds.DNS, "", "spec.baseDomain")

	networks := singleton[[]clusterNetwork](ctx, o, kinds.Network, "", "status.clusterNetwork")
	cluster.IPStack = Fact[IPStack]{Value: stackOf(networks.Value), Err: networks.Err}

	descheduler := singleton[*deschedulerSpec](ctx, o, kinds.KubeDescheduler, deschedulerNamespace, "spec")
	cluster.DeschedulerMisconfigured = Fact[bool]{Value: descheduler.Value.isMisconfigured(), Err: descheduler.Err}
	return nil
}

// singleton reads one field of the object named cluster. A missing object or field is the zero value.
func singleton[T any](ctx context.Context, o *Observer, kind kinds.Kind, namespace, path string) Fact[T] {
	var fact Fact[T]
	object, err := o.Cache.Get(ctx, kind, namespace, "cluster")
	if object != nil {
		err = jsontree.Convert(jsontree.Get[any](object.Object, path), &fact.Value)
	}
	if err != nil {
		fact.Err = fmt.Errorf("reading %s of %s cluster: %w", path, kind.Kind, err)
	}
	return fact
}

type clusterNetwork struct {
	CIDR string `json:"cidr"`
}

func stackOf(networks []clusterNetwork) IPStack {
	var v4, v6 bool
	for _, network := range networks {
		v4 = v4 || netutils.IsIPv4CIDRString(network.CIDR)
		v6 = v6 || netutils.IsIPv6CIDRString(network.CIDR)
	}
	switch {
	case v4 && v6:
		return DualStack
	case v6:
		return IPv6SingleStack
	}
	return IPv4SingleStack
}

type deschedulerSpec struct {
	Profiles []string `json:"profiles"`
}

func (d *deschedulerSpec) isMisconfigured() bool {
	return d != nil && !slices.ContainsFunc(d.Profiles, func(profile string) bool {
		return slices.Contains(deschedulerProfilesForVMs, profile)
	})
}
