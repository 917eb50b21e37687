package validation_test

import (
	"strings"
	"testing"
	"time"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree/treetest"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/conversion"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/settings"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/validation"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
	"github.com/hyperconverged-operator/hyperconverged/pkg/operands"
)

const (
	v1beta1   = "apiVersion: hco.kubevirt.io/v1beta1, "
	badDNS    = "networking: {kubeSecondaryDNSNameServerIP: nowhere}"
	shortCert = "security: {certConfig: {ca: {duration: 1m}}}"
)

func TestCheck(t *testing.T) {
	for name, test := range map[string]struct {
		old, object string
		// Each entry is the beginning of one message, in order.
		errors, warnings []string
	}{
		"empty": {object: `{}`},
		"wrong name": {
			object: `{metadata: {name: mine}}`,
			errors: []string{`metadata.name: Invalid value: "mine": must be kubevirt-hyperconverged`},
		},
		"every error is named at once": {
			object: `{spec: {` + badDNS + `, ` + shortCert + `}}`,
			errors: []string{"spec.networking.kubeSecondaryDNSNameServerIP: ", "spec.security.certConfig.ca.duration: "},
		},
		"a setting that also fails rendering is named once": {
			object: `{spec: {virtualization: {liveMigrationConfig: {bandwidthPerMigration: lots}}}}`,
			errors: []string{"spec.virtualization.liveMigrationConfig.bandwidthPerMigration: "},
		},
		"a limit that stops every migration": {
			object:   `{spec: {virtualization: {liveMigrationConfig: {parallelOutboundMigrationsPerNode: 0}}}}`,
			warnings: []string{"spec.virtualization.liveMigrationConfig.parallelOutboundMigrationsPerNode: 0 does not mean"},
		},
		"unknown component": {
			object: `{spec: {components: {kubvirt: {}}}}`,
			errors: []string{`spec.components.kubvirt: Unsupported value: "kubvirt": supported values: "kubevirt", "cdi"`},
		},
		"overrides of a component that is off": {
			object:   `{spec: {components: {aaq: {overrides: {priorityClass: 7}}}}}`,
			errors:   []string{"spec.components.aaq.overrides.priorityClass: AAQ: "},
			warnings: []string{"spec.components.aaq.overrides: has no effect, as aaq is not installed"},
		},
		"Managed does not switch a component on": {
			object: `{spec: {components: {aaq: {managementState: Managed}}}}`,
			warnings: []string{
				"spec.components.aaq.managementState: has no effect, as aaq is not installed: " +
					"spec.deployment.applicationAwareConfig.enable",
			},
		},
		"two boot images with one DataSource": {
			object: `{spec: {workloadSources: {dataImportCronTemplates: [
				{metadata: {name: a}, spec: &spec {managedDataSource: os, template: {spec: {source: {http: {url: a}}}}}},
				{metadata: {name: b}, spec: *spec}]}}}`,
			warnings: []string{`spec.workloadSources.dataImportCronTemplates[1].spec.managedDataSource: template "a" has`},
		},
		"a pause that is over": {
			object: `{spec: {components: {cdi: {managementState: Unmanaged, until: "2020-01-01T00:00:00Z"}, cnao: ` +
				`{managementState: Unmanaged}}}}`,
			warnings: []string{"spec.components.cdi.managementState: has no effect, as the pause ended at 2020"},
		},
		"an operand's gates in the wrong case": {
			object: `{spec: {components: {kubevirt: {featureGates: {Imagevolume: true, VSOCK: true, WorkloadEncryptionTDX: ` +
				`true, sidecar: true}}}}}`,
			warnings: []string{
				"spec.components.kubevirt.featureGates.Imagevolume: has no effect, as KubeVirt's gates are case-sensitive; " +
					"did you mean ImageVolume?",
				"spec.components.kubevirt.featureGates.sidecar: has no effect, as KubeVirt's gates are case-sensitive; " +
					"did you mean Sidecar?",
			},
		},
		"misspelt patch annotations": {
			object: `{metadata: {annotations: {cdi.kubevirt.io/jsonpatch: "[]", kubevirt.kubevirt.io/json-patch: ` +
				`"[]", example.org/jsonpatch: "[]"}}}`,
			warnings: []string{
				"metadata.annotations[cdi.kubevirt.io/jsonpatch]: has no effect, as no operand reads it; " +
					"did you mean containerizeddataimporter.",
				"metadata.annotations[kubevirt.kubevirt.io/json-patch]: has no effect, as no operand reads it; " +
					"did you mean kubevirt.kubevirt.io/jsonpatch?",
			},
		},
		"what was idle before": {
			old: `{spec: {components: {aaq: {overrides: {}}}}}`, object: `{spec: {components: {aaq: {overrides: {}}}}}`,
		},
		"a gate whose successor means the opposite": {
			object: `{spec: {featureGates: [{name: disableMDevConfiguration}]}}`,
			warnings: []string{
				"spec.featureGates.disableMDevConfiguration: deprecated; use " +
					"spec.virtualization.mediatedDevicesConfiguration.enabled: false",
			},
		},
		"a patch for an operand that this cluster lacks": {
			object: `{metadata: {annotations: {ssp.kubevirt.io/jsonpatch: "{"}}}`,
			errors: []string{"metadata.annotations[ssp.kubevirt.io/jsonpatch]: must be a JSON array"},
		},
		"a broken patch is named once": {
			object: `{metadata: {annotations: {kubevirt.kubevirt.io/jsonpatch: '[{"op": "remove", "path": "/infra"}]'}}}`,
			errors: []string{"metadata.annotations[kubevirt.kubevirt.io/jsonpatch]: operation 1"},
		},
		"tuning without its annotation": {
			object: `{spec: {virtualization: {tuningPolicy: annotation}}}`,
			errors: []string{"metadata.annotations[hco.kubevirt.io/tuningPolicy]: Required value"},
		},
		"misspelt gate": {
			object: `{spec: {featureGates: [{name: downwardMetric}]}}`,
			warnings: []string{
				"spec.featureGates.downwardMetric: unknown gate, so it has no effect; did you mean downwardMetrics?",
			},
		},
		"a gate against its field": {
			object: `{spec: {featureGates: [{name: persistentReservation}], storage: {persistentReservationConfiguration: ` +
				`{enabled: false}}}}`,
			errors:   []string{"spec.storage.persistentReservationConfiguration.enabled: Invalid value: false"},
			warnings: []string{"spec.featureGates.persistentReservation: deprecated"},
		},
		"a deprecated gate that was there before": {
			old:    `{spec: {featureGates: [{name: persistentReservation}]}}`,
			object: `{spec: {featureGates: [{name: persistentReservation}]}}`,
		},
		"an old error only warns": {
			old: `{spec: {` + badDNS + `, ` + shortCert + `}}`, object: `{spec: {` + badDNS + `}}`,
			warnings: []string{"spec.networking.kubeSecondaryDNSNameServerIP: still to be fixed"},
		},
		"an old error does not excuse a new one": {
			old: `{spec: {` + badDNS + `}}`, object: `{spec: {` + badDNS + `, ` + shortCert + `}}`,
			errors: []string{"spec.security.certConfig.ca.duration: "}, warnings: []string{"spec.networking."},
		},
		"another bad value is a new error": {
			old: `{spec: {` + badDNS + `}}`, object: `{spec: {networking: {kubeSecondaryDNSNameServerIP: "::1"}}}`,
			errors: []string{"spec.networking.kubeSecondaryDNSNameServerIP: "},
		},
		"an old error may move in its list": {
			old:      `{spec: {workloadSources: {dataImportCronTemplates: [{metadata: {name: a}}, {metadata: {name: b}}]}}}`,
			object:   `{spec: {workloadSources: {dataImportCronTemplates: [{metadata: {name: b}}]}}}`,
			warnings: []string{"spec.workloadSources.dataImportCronTemplates[0].spec: still to be fixed"},
		},
		"v1beta1 paths, in the text too": {
			object: `{` + v1beta1 + `spec: {certConfig: {ca: {duration: 1h, renewBefore: 2h}}}}`,
			errors: []string{
				`spec.certConfig.ca.renewBefore: Invalid value: "2h0m0s": must not be longer than spec.certConfig.ca.duration`,
			},
		},
		"v1beta1 points at a gate's successor in v1": {
			object: `{` + v1beta1 + `spec: {featureGates: {persistentReservation: true}}}`,
			warnings: []string{
				"spec.featureGates.persistentReservation: deprecated; use spec.storage.persistentReservationConfiguration",
			},
		},
		"v1beta1 spellings in another order": {
			object: `{` + v1beta1 + `spec: {mediatedDevicesConfiguration: {mediatedDevicesTypes: [a], mediatedDeviceTypes: [a],
				nodeMediatedDeviceTypes: [{mediatedDevicesTypes: [a, b], mediatedDeviceTypes: [b, a]}]}}}`,
			errors: []string{"spec.mediatedDevicesConfiguration.nodeMediatedDeviceTypes[0].mediatedDevicesTypes: "},
		},
	} {
		t.Run(name, func(t *testing.T) {
			write := validation.Write{Components: operands.All(), Submitted: hyperConverged(t, test.object)}
			var old jsontree.Object
			if test.old != "" {
				old = hyperConverged(t, test.old)
				write.Old = new(inputOf(t, old))
			}
			validation.Mutate(write.Submitted, old)
			write.New = inputOf(t, write.Submitted)

			result := write.Check()
			var warnings []string
			for _, warning := range result.Warnings {
				warnings = append(warnings, warning.String())
			}
			wantPrefixes(t, "errors", result.Refusals(), test.errors)
			wantPrefixes(t, "warnings", warnings, test.warnings)
		})
	}
}

func hyperConverged(t *testing.T, text string) jsontree.Object {
	object := treetest.Parse(t, text)
	if object["apiVersion"] == nil {
		object["apiVersion"] = hcov1.GroupVersion.String()
	}
	if jsontree.Get[string](object, "metadata.name") == "" {
		jsontree.Set(object, "metadata.name", hcov1.Name)
	}
	return object
}

func inputOf(t *testing.T, object jsontree.Object) component.Input {
	t.Helper()
	converted, err := conversion.ToV1(object)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := settings.Decode(converted)
	if err != nil {
		t.Fatal(err)
	}
	return component.Input{Settings: decoded, Now: time.Now()}
}

func wantPrefixes(t *testing.T, what string, got, want []string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s are %q, want %q", what, got, want)
	}
	for i := range want {
		if !strings.HasPrefix(got[i], want[i]) {
			t.Errorf("%s[%d] is %q, want it to begin with %q", what, i, got[i], want[i])
		}
	}
}
