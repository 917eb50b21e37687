package settings

import (
	"errors"
	"fmt"
	"strings"

	"github.com/robfig/cron/v3"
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
		case TemplateEnabled(template):
			problems = append(problems, validateImport(path.Child("spec"), name, template.Spec)...)
		}
	}
	return problems
}

func validateImport(path *field.Path, name string, spec *hcov1.DataImportCronSpec) (problems field.ErrorList) {
	if source := spec.Template.Spec.Source; source == nil || *source == (hcov1.DataVolumeSource{}) {
		problems = append(problems, field.Required(path.Child("template", "spec", "source"),
			fmt.Sprintf("template %q needs a source, such as registry.url", name)))
	}
	if err := checkSchedule(spec.Schedule); err != nil {
		problems = append(problems, field.Invalid(path.Child("schedule"), spec.Schedule,
			fmt.Sprintf("template %q needs a cron schedule, such as \"0 3 * * *\": %v", name, err)))
	}
	return problems
}

// checkSchedule allows an empty schedule, which a built-in image takes as the cluster's own.
func checkSchedule(schedule string) error {
	switch {
	case schedule == "":
		return nil
	case strings.Contains(schedule, "TZ="): // The parser panics on some of these, and a CronJob takes none.
		return errors.New("a time zone is not supported")
	}
	_, err := cron.ParseStandard(schedule)
	return err
}
