package installstrategy

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/custody"
	"github.com/hyperconverged-operator/hyperconverged/internal/facts"
	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/mirror"
	"github.com/hyperconverged-operator/hyperconverged/internal/podspec"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

// tailor gives a workload's pods the cluster's settings.
func tailor(workload *unstructured.Unstructured, version string, settings Settings) error {
	jsontree.Annotate(workload.Object, custody.VersionAnnotation, version)
	pod := podspec.Of(workload)
	if pod == nil {
		return errors.New("it has no spec.template.spec")
	}
	mirrored := func(image string) string {
		if slices.Contains(slices.Collect(maps.Values(settings.Values)), image) {
			return image // A placeholder's value is final.
		}
		return mirror.Image(image, settings.Mirrors)
	}
	proxied, choosesProxied := workload.GetAnnotations()["config.openshift.io/inject-proxy"]
	for _, container := range podspec.AllContainers(workload) {
		container["image"] = mirrored(jsontree.Get[string](container, "image"))
		for _, variable := range jsontree.Objects(container, "env") {
			switch name, value := jsontree.Get[string](variable, "name"), jsontree.Get[string](variable, "value"); {
			case strings.HasSuffix(name, "_IMAGE") && value != "":
				variable["value"] = mirrored(value)
			case name == "OPERATOR_VERSION" && value == "" && variable["valueFrom"] == nil:
				variable["value"] = version // Without it, SSP calls itself "devel".
			}
		}
		if !choosesProxied || slices.Contains(strings.Split(strings.ReplaceAll(proxied, " ", ""), ","), jsontree.Get[string](container, "name")) {
			for _, name := range slices.Sorted(maps.Keys(settings.Proxy)) {
				putByName(container, "env", jsontree.Object{"name": name, "value": settings.Proxy[name]})
			}
		}
		if settings.LogLevel != "" && settings.LogLevel != hcov1.LogNormal {
			raiseLogLevel(container, settings.LogLevel)
		}
	}
	for _, name := range settings.PullSecrets {
		putByName(pod, "imagePullSecrets", jsontree.Object{"name": name})
	}
	if workload.GetKind() != "Deployment" {
		return nil // A DaemonSet serves the nodes that its release says.
	}
	return place(pod, settings)
}

// putByName adds an item to a list, in the place of any that has its name.
func putByName(holder jsontree.Object, list string, item jsontree.Object) {
	holder[list] = append(slices.DeleteFunc(jsontree.Get[[]any](holder, list), func(old any) bool {
		return jsontree.Get[string](old, "name") == item["name"]
	}), item)
}

// raiseLogLevel knows the three ways in which the operators are told.
func raiseLogLevel(container jsontree.Object, level hcov1.LogLevel) {
	for _, variable := range jsontree.Objects(container, "env") {
		switch variable["name"] {
		case "VERBOSITY":
			variable["value"] = level.Verbosity()
		case "CNAO_LOG_LEVEL":
			variable["value"] = "-1" // It counts as zap does, and this is its lowest.
		}
	}
	args := jsontree.Get[[]any](container, "args")
	for i, arg := range args {
		text, _ := arg.(string)
		switch flag, _, hasValue := strings.Cut(text, "="); {
		case flag != "-v" && flag != "--v":
		case hasValue:
			args[i] = flag + "=" + level.Verbosity()
		case i+1 < len(args):
			args[i+1] = level.Verbosity()
		}
	}
}

const requiredNodes = "requiredDuringSchedulingIgnoredDuringExecution"

// place lays the admin's choice of nodes over the release's.
func place(pod jsontree.Object, settings Settings) error {
	var placement jsontree.Object
	if err := jsontree.Convert(settings.Placement, &placement); err != nil {
		return err
	}
	choosesNodes := len(settings.Placement.NodeSelector) > 0 || facts.RequiredNodes(&settings.Placement) != nil
	if nodes := jsontree.Get[jsontree.Object](pod, "affinity.nodeAffinity"); (choosesNodes || settings.NoControlPlaneNodes) && requiresControlPlane(nodes) {
		delete(nodes, requiredNodes)
	}
	for _, field := range []string{"nodeSelector", "affinity"} {
		if own := jsontree.Get[jsontree.Object](pod, field); own != nil {
			maps.Copy(own, jsontree.Get[jsontree.Object](placement, field))
		} else if placement[field] != nil {
			pod[field] = placement[field]
		}
	}
	jsontree.Append(pod, "tolerations", jsontree.Get[[]any](placement, "tolerations")...)
	return nil
}

func requiresControlPlane(nodeAffinity jsontree.Object) bool {
	for _, term := range jsontree.Objects(nodeAffinity, requiredNodes+".nodeSelectorTerms") {
		for _, expression := range jsontree.Objects(term, "matchExpressions") {
			if expression["key"] == facts.ControlPlaneLabel && expression["operator"] == "Exists" {
				return true
			}
		}
	}
	return false
}
