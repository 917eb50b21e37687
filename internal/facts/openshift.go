package facts

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	netutils "k8s.io/utils/net"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/shape"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

const deschedulerNamespace = "openshift-kube-descheduler-operator"

// deschedulerProfilesForVMs are the descheduler profiles that move VMs safely.
var deschedulerProfilesForVMs = []string{"KubeVirtRelieveAndMigrate", "DevKubeVirtRelieveAndMigrate", "LongLifecycle"}

func (o *Observer) observeOpenShift(ctx context.Context, cluster *Cluster, has func(kinds.Kind) bool) error {
	version, err := o.Cache.Get(ctx, kinds.ClusterVersion, "", "version")
	// Deleting it by mistake must not take network add-ons away from running VMs.
	if err != nil || version == nil && (!has(kinds.ClusterVersion) || !o.hasSeenOpenShift.Load()) {
		return err
	}
	cluster.OpenShift = true
	o.hasSeenOpenShift.Store(true)
	cluster.Console = has(kinds.ConsolePlugin) && has(kinds.ConsoleCLIDownload)
	cluster.Perses = has(kinds.PersesDashboard) && has(kinds.PersesDatasource)
	cluster.Hosted, cluster.Proxy, cluster.Ingress = o.observeHosted(ctx), o.observeProxy(ctx), o.observeIngress(ctx)
	cluster.TLSProfile = singleton[*hcov1.TLSSecurityProfile](ctx, o, kinds.APIServer, "", "spec.tlsSecurityProfile")
	cluster.BaseDomain = singleton[string](ctx, o, kinds.DNS, "", "spec.baseDomain")

	networks := singleton[[]clusterNetwork](ctx, o, kinds.Network, "", "status.clusterNetwork")
	cluster.IPStack = Fact[IPStack]{Value: stackOf(networks.Value), Err: networks.Err}

	cluster.DeschedulerMisconfigured = o.observeDescheduler(ctx)
	return nil
}

// AssumeOpenShift adds what a usual OpenShift cluster has, for work without a cluster.
func (c *Cluster) AssumeOpenShift() {
	c.OpenShift, c.Console, c.Monitoring = true, true, true
	c.BaseDomain.Value, c.IPStack.Value = "example.com", IPv4SingleStack
	c.Ingress.Value.Domain = "apps.example.com"
}

func (o *Observer) observeHosted(ctx context.Context) Fact[bool] {
	topology := singleton[string](ctx, o, kinds.Infrastructure, "", "status.controlPlaneTopology")
	labels := singleton[map[string]string](ctx, o, kinds.Infrastructure, "", "metadata.labels")
	isHosted := topology.Value == "External" && labels.Value["hypershift.openshift.io/managed"] == "true"
	return Fact[bool]{Value: isHosted, Err: cmp.Or(topology.Err, labels.Err)}
}

// observeProxy reads the status, since only that exempts the cluster's own addresses.
func (o *Observer) observeProxy(ctx context.Context) Fact[map[string]string] {
	status := singleton[proxyStatus](ctx, o, kinds.ClusterProxy, "", "status")
	variables := map[string]string{"HTTP_PROXY": status.Value.HTTP, "HTTPS_PROXY": status.Value.HTTPS, "NO_PROXY": status.Value.None}
	maps.DeleteFunc(variables, func(_, value string) bool { return value == "" })
	return Fact[map[string]string]{Value: variables, Err: status.Err}
}

type proxyStatus struct {
	HTTP  string `json:"httpProxy"`
	HTTPS string `json:"httpsProxy"`
	None  string `json:"noProxy"`
}

// singleton reads one field of the object named cluster. A missing object or field is the zero value.
func singleton[T any](ctx context.Context, o *Observer, kind kinds.Kind, namespace, path string) Fact[T] {
	var fact Fact[T]
	object, err := o.Cache.Get(ctx, kind, namespace, "cluster")
	if object != nil {
		value := jsontree.Get[any](object.Object, path)
		if err = jsontree.Convert(value, &fact.Value); err != nil {
			// The decoder's own words name Go's types, and not the field.
			if _, problems := shape.Conform[T](jsontree.ParsePath(path), value); len(problems) > 0 {
				fact.Err = fmt.Errorf("%s cluster is malformed: %w", kind.Kind, problems[0])
				return fact
			}
		}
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
		return dualStack
	case v6:
		return IPv6SingleStack
	}
	return IPv4SingleStack
}

func (o *Observer) observeDescheduler(ctx context.Context) Fact[bool] {
	exists := singleton[string](ctx, o, kinds.KubeDescheduler, deschedulerNamespace, "metadata.name").Value != ""
	profiles := singleton[[]string](ctx, o, kinds.KubeDescheduler, deschedulerNamespace, "spec.profiles")
	suitsVMs := slices.ContainsFunc(profiles.Value, func(profile string) bool { return slices.Contains(deschedulerProfilesForVMs, profile) })
	return Fact[bool]{Value: exists && !suitsVMs, Err: profiles.Err}
}

// observePlatform returns what OpenShift says the cluster runs on, such as AWS. It is empty elsewhere.
func (o *Observer) observePlatform(ctx context.Context) Fact[string] {
	return singleton[string](ctx, o, kinds.Infrastructure, "", "status.platformStatus.type")
}
