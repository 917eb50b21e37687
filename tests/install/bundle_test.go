package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/manifests"
	"github.com/operator-framework/api/pkg/validation"
	validators "github.com/operator-framework/api/pkg/validation/interfaces"

	"github.com/hyperconverged-operator/hyperconverged/internal/packaging"
	"github.com/hyperconverged-operator/hyperconverged/internal/rbac"
	"github.com/hyperconverged-operator/hyperconverged/pkg/operands"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
)

func loadBundle(t *testing.T, folder string) *manifests.Bundle {
	bundle, err := manifests.GetBundleFromDir(filepath.Join(folder, "manifests"))
	h.Check(t, err)
	return bundle
}

func expectValid(t *testing.T, bundle *manifests.Bundle) {
	// Of the others, the one for architectures pulls the images, and the rest are deprecated or for other formats.
	all := validators.Validators{
		validation.BundleValidator, validation.ClusterServiceVersionValidator, validation.CustomResourceDefinitionValidator,
		validation.ObjectValidator, validation.OperatorHubV2Validator, validation.StandardCapabilitiesValidator,
		validation.StandardCategoriesValidator, validation.GoodPracticesValidator, validation.AlphaDeprecatedAPIsValidator,
	}
	for _, result := range all.Validate(bundle.ObjectsToValidate()...) {
		for _, problem := range result.Errors {
			t.Error(problem)
		}
		for _, warning := range result.Warnings {
			// Installing the operands' operators, CRDs and all, is this operator's job. So is the injector's disruption budget.
			if !strings.Contains(warning.Detail, "permissions to create CRD") && !strings.Contains(warning.Detail, "create/update poddisruptionbudgets") {
				t.Error(warning)
			}
		}
	}
}

func TestBundleIsValid(t *testing.T) {
	bundle := loadBundle(t, filepath.Join(h.Root(), "bundle"))
	h.Check(t, h.Equal(bundle.CSV.Name, "hyperconverged.v"+packaging.Current().Version))
	expectValid(t, bundle)
}

func TestBundleAsUpstreamsSuccessor(t *testing.T) {
	release := packaging.Current()
	release.Package, release.Version, release.Replaces = "community-kubevirt-hyperconverged", "1.21.0", "kubevirt-hyperconverged-operator.v1.20.0"
	release.CatalogImages = []string{"quay.io/kubevirt/virt-launcher:v1.9.0"}
	grants, err := rbac.Operator(operands.All())
	h.Check(t, err)
	files, err := release.Bundle(grants)
	h.Check(t, err)
	folder := t.TempDir()
	for name, content := range files {
		h.Check(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		h.Check(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}

	bundle := loadBundle(t, folder)
	expectValid(t, bundle)
	h.Check(t, h.Equal([]string{bundle.CSV.Spec.Version.String(), bundle.CSV.Spec.Replaces}, []string{release.Version, release.Replaces}))
	h.Check(t, h.Contains(fmt.Sprint(bundle.CSV.Spec.RelatedImages), release.CatalogImages[0], "kubevirt-csi-driver"))
	h.Check(t, h.Contains(string(files["catalog/catalog.yaml"]), "replaces: "+release.Replaces, "package: "+release.Package))
	h.Check(t, h.Contains(string(files["metadata/annotations.yaml"]), "package.v1: "+release.Package))
}
