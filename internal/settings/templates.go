package settings

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

const (
	// TemplateEnableAnnotation switches a boot image template on or off.
	TemplateEnableAnnotation = "dataimportcrontemplate.kubevirt.io/enable"
	// BindImmediatelyAnnotation has CDI import a disk before any VM asks for it.
	BindImmediatelyAnnotation = "cdi.kubevirt.io/storage.bind.immediate.requested"
)

// TemplateEnabled reports whether a boot image template is switched on.
func TemplateEnabled(template hcov1.DataImportCronTemplate) bool {
	value, isSet := template.Metadata.Annotations[TemplateEnableAnnotation]
	return !isSet || strings.EqualFold(value, "true")
}

func validateTemplates(templates []hcov1.DataImportCronTemplate) field.ErrorList {
	var problems field.ErrorList
	seen := map[string]bool{}
	for i, template := range templates {
		path, name := specPath.Child("workloadSources", "dataImportCronTemplates").Index(i), template.Metadata.Name
		if seen[name] {
			problems = append(problems, field.Invalid(path.Child("metadata", "name"), name, "must differ from every other template's name"))
		}
		seen[name] = true

		switch enable := template.Metadata.Annotations[TemplateEnableAnnotation]; {
		case !TemplateEnabled(template) && !strings.EqualFold(enable, "false"):
			problems = append(problems, field.NotSupported(
				path.Child("metadata", "annotations").Key(TemplateEnableAnnotation), enable, []string{"true", "false"}))
		case TemplateEnabled(template) && template.Spec == nil:
			problems = append(problems, field.Required(path.Child("spec"),
				fmt.Sprintf("template %q needs a spec, or the annotation %s: \"false\"", name, TemplateEnableAnnotation)))
		}
	}
	return problems
}
