package component

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/hyperconverged-operator/hyperconverged/internal/model/settings"
)

// Driver describes a CSI driver.
type Driver struct {
	// CSIDriver is the name under which it serves volumes, if it does.
	CSIDriver string
	// ConditionPrefix starts the types of its conditions.
	ConditionPrefix string
	// AllowDisabled lets it declare that it does not apply, and count as available.
	AllowDisabled bool
	// Gate is the feature gate that starts it, if any.
	Gate string
	// Details has what else its definition says. It is nil for a driver that has none.
	Details *DriverDetails
}

// DriverDetails is the part of a definition that is used as it is written.
type DriverDetails struct {
	Parameters map[string]Parameter `json:"parameters"`
	Health     DriverHealth         `json:"health"`
	// Needs says what it needs that no object shows, such as a program on each node.
	Needs []string `json:"needs"`
	// WebhooksFirst is for a release whose pods wait for its webhook configurations.
	WebhooksFirst bool `json:"webhooksFirst"`
	// ManualRemoval, if set, says how to remove it, as deleting its release does not.
	ManualRemoval string `json:"manualRemoval"`
	// HostedContainer names the container of its operator that takes a tenant's kubeconfig. Empty means the first.
	HostedContainer string `json:"hostedContainer"`
}

// Parameter is a value that the admin gives. One without a default is required.
type Parameter struct {
	Description string `json:"description"`
	Default     string `json:"default"`
	// Pattern, if set, is a regular expression that the whole value must match.
	Pattern string `json:"pattern"`
}

// Allows reports whether a value fits. The error is that of a pattern which is no regular expression.
func (p Parameter) Allows(value string) (bool, error) {
	if p.Pattern == "" {
		return true, nil
	}
	return regexp.MatchString("^(?:"+p.Pattern+")$", value)
}

// DriverHealth says where a driver's health shows.
type DriverHealth struct {
	// Workloads are in its namespace, whether its release or the driver itself makes them.
	Workloads []WorkloadName `json:"workloads"`
	// Its resource is ready if all of Ready hold, and degraded if any of Degraded does. Without Ready, the endings of
	// its conditions' types decide.
	Ready    []StatusTest `json:"ready"`
	Degraded []StatusTest `json:"degraded"`
	// Nodes are the objects that it keeps for each node, in its namespace.
	Nodes *NodeHealth `json:"nodes"`
}

// WorkloadName names a Deployment or a DaemonSet.
type WorkloadName struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// StatusTest holds if a field, or else the status of a condition, is among some values.
type StatusTest struct {
	Field     string `json:"field"`
	Condition string `json:"condition"`
	// In is [True] if it is empty.
	In []string `json:"in"`
}

// NodeHealth names a kind, and those of its conditions that must not be false.
type NodeHealth struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Conditions []string `json:"conditions"`
}

// Details returns what a component's definition says. It is empty for one that has none.
func (c Component) Details() DriverDetails {
	if c.Driver == nil || c.Driver.Details == nil {
		return DriverDetails{}
	}
	return *c.Driver.Details
}

// Parameters returns the value of each parameter that a component declares, and names those that are wrong.
func (in Input) Parameters(name string, declared map[string]Parameter) (values map[string]string,
	faults field.ErrorList) {
	given, path := in.Spec.Components[name].Parameters, settings.ComponentPath(name).Child("parameters")
	known, values := slices.Sorted(maps.Keys(declared)), map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if known == nil {
			faults = append(faults, field.Forbidden(path.Child(key), name+" has no parameters"))
		} else if !slices.Contains(known, key) {
			faults = append(faults, field.NotSupported(path.Child(key), key, known))
		}
	}
	for _, key := range known {
		parameter := declared[key]
		values[key] = cmp.Or(strings.TrimSpace(given[key]), parameter.Default)
		if values[key] == "" {
			faults = append(faults, field.Required(path.Child(key), parameter.Description))
		} else if fits, _ := parameter.Allows(values[key]); !fits { // The definition has been checked.
			faults = append(faults, field.Invalid(path.Child(key), values[key],
				"must be "+cmp.Or(parameter.Description, "a match of "+parameter.Pattern)))
		}
	}
	return values, faults
}
