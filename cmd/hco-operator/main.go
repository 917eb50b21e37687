// Command hco-operator turns a HyperConverged into a virtualization platform.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	netutils "k8s.io/utils/net"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/self"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/catalog"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/config"
	"github.com/hyperconverged-operator/hyperconverged/internal/operator"
)

func main() {
	runtime.MemProfileRate = 0 // Nothing serves the profile, whose samples take memory.
	if os.Getenv("GOGC") == "" {
		go keepHeapSmall()
	}
	// The operator waits far more than it computes, and Go keeps memory for each core that it may use.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	if err := run(); err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "hco-operator:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var options operator.Options
	kubeconfig := clientcmd.NewDefaultClientConfigLoadingRules()
	flags := pflag.NewFlagSet("hco-operator", pflag.ContinueOnError)
	flags.StringVar(&kubeconfig.ExplicitPath, "kubeconfig", "",
		"the cluster to manage (default: $KUBECONFIG, or the one that this pod is in)")
	flags.StringVar(&options.Namespace, "namespace", os.Getenv("OPERATOR_NAMESPACE"),
		"the namespace of the operator and of the HyperConverged (default: $OPERATOR_NAMESPACE)")
	flags.StringVar(&options.WebhookURL, "webhook-url", "",
		"outside a cluster: listen at https://HOST:PORT, and point the API server there")
	flags.StringVar(&options.WebhookBindAddress, "webhook-bind-address", "",
		"where to serve the webhooks (default: that of --webhook-url, else :4343)")
	flags.StringVar(&options.MetricsBindAddress, "metrics-bind-address", fmt.Sprint(":", self.MetricsPort),
		"where to serve /metrics; 0 for nowhere")
	flags.BoolVar(&options.MetricsSecure, "metrics-secure", true,
		"serve metrics over HTTPS, to clients that Kubernetes authorizes")
	flags.StringVar(&options.HealthProbeBindAddress, "health-probe-bind-address", fmt.Sprint(":", self.ProbePort),
		"where to serve /livez and /readyz; 0 for nowhere")
	flags.BoolVar(&options.LeaderElect, "leader-elect", true,
		"reconcile only while holding the lease, so that replicas can stand by")
	catalogDir := flags.String("catalog-dir", "",
		"the releases of the operands' operators, as COMPONENT/VERSION/operator.yaml; "+
			"without any, someone else installs them")
	verbosity := flags.IntP("verbosity", "v", 0, "how much to log: 0 says what changed, and more says why")
	printsVersion := flags.Bool("version", false, "print the version and exit")
	if err := flags.Parse(os.Args[1:]); err != nil {
		return err
	}

	switch {
	case *printsVersion:
		fmt.Println("hco-operator", self.Version())
		return nil
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; a switch is turned off as --leader-elect=false", flags.Arg(0))
	case options.Namespace == "":
		return errors.New("set --namespace or OPERATOR_NAMESPACE")
	}
	if problems := validation.IsDNS1123Label(options.Namespace); len(problems) > 0 {
		return fmt.Errorf("--namespace %q: %s", options.Namespace, strings.Join(problems, "; "))
	}
	if err := cmp.Or(
		checkAddress("--metrics-bind-address", options.MetricsBindAddress),
		checkAddress("--health-probe-bind-address", options.HealthProbeBindAddress),
	); err != nil {
		return err
	}
	if options.Env, err = config.Parse(os.Getenv); err != nil {
		return err
	}
	if options.Catalog, err = catalog.Open(*catalogDir); err != nil {
		return fmt.Errorf("--catalog-dir: %w", err)
	}
	cluster, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(kubeconfig, nil).ClientConfig()
	if err != nil {
		return fmt.Errorf("--kubeconfig: %w", err)
	}

	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{
		Level: slog.Level(-*verbosity), ReplaceAttr: nameDebugLevels,
	}))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	return operator.Run(signals.SetupSignalHandler(), cluster, options)
}

// nameDebugLevels calls every verbosity DEBUG. slog would call verbosity 1 "DEBUG+3".
func nameDebugLevels(_ []string, attribute slog.Attr) slog.Attr {
	if level, isLevel := attribute.Value.Any().(slog.Level); isLevel && level < slog.LevelInfo {
		attribute.Value = slog.AnyValue(slog.LevelDebug)
	}
	return attribute
}

func checkAddress(flag, address string) error {
	_, port, _ := net.SplitHostPort(address)
	if _, err := netutils.ParsePort(port, true); err != nil && address != "0" {
		return fmt.Errorf("%s %q: must be HOST:PORT, :PORT or 0", flag, address)
	}
	return nil
}
