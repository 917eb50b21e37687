package packaging

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/rbac"
	"github.com/hyperconverged-operator/hyperconverged/internal/self"
	"github.com/hyperconverged-operator/hyperconverged/internal/serving"
)

// Bundle returns a registry+v1 bundle, with its Dockerfile and its entry for a file-based catalog.
func (r Release) Bundle(grants []rbac.Grant) (Files, error) {
	crds, err := readCRDs()
	if err != nil {
		return nil, err
	}
	local, wide := rbac.Rules(slices.DeleteFunc(slices.Clone(grants), func(grant rbac.Grant) bool { return grant.OutsideOLM }))
	csv, err := r.csv(crds, wide)
	if err != nil {
		return nil, err
	}
	files := Files{
		"manifests/" + r.Package + ".clusterserviceversion.yaml": documents(csv),

		"metadata/annotations.yaml": documents(object{"annotations": r.bundleAnnotations()}),
		"Dockerfile":                r.bundleDockerfile(),
		"catalog/catalog.yaml":      r.catalogEntry(crds),
	}
	for _, crd := range crds {
		name := jsontree.Get[string](crd, "metadata.name")
		if name == kinds.HyperConverged.CRD() {
			jsontree.Set(crd, "spec.conversion", r.conversionStanza())
		}
		files["manifests/"+name+".yaml"] = documents(crd)
	}

	// The CSV's own "permissions" would be made cluster-wide. OLM fills in the namespace of these.
	anywhere := Release{}
	for _, made := range append(anywhere.bound(kinds.Role, kinds.RoleBinding, self.Name, local), anywhere.disruptionBudget()) {
		kind := strings.ToLower(jsontree.Get[string](made, "kind"))
		files["manifests/"+jsontree.Get[string](made, "metadata.name")+"."+kind+".yaml"] = documents(made)
	}
	return files, nil
}

// conversionStanza has no CA. An upgrade overwrites the live CRD with this one well before OLM writes its stanza again,
// and in between a request through v1beta1 has to fail: without any stanza it would succeed, and lose fields.
func (r Release) conversionStanza() object {
	return object{"strategy": "Webhook", "webhook": object{
		"conversionReviewVersions": serving.ReviewVersions(),
		"clientConfig": object{"service": object{
			"namespace": r.Namespace, "name": serving.ServiceName, "port": serving.Port, "path": serving.ConvertPath,
		}},
	}}
}

func (r Release) bundleAnnotations() map[string]string {
	const prefix = "operators.operatorframework.io.bundle."
	return map[string]string{
		prefix + "mediatype.v1":         "registry+v1",
		prefix + "manifests.v1":         "manifests/",
		prefix + "metadata.v1":          "metadata/",
		prefix + "package.v1":           r.Package,
		prefix + "channels.v1":          r.Channel,
		prefix + "channel.default.v1":   r.Channel,
		"com.redhat.openshift.versions": "v4.17", // The first with oldestKubernetes.
	}
}

func (r Release) bundleDockerfile() []byte {
	text := []byte(header + "FROM scratch\n")
	annotations := r.bundleAnnotations()
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		text = fmt.Appendf(text, "LABEL %s=%s\n", key, annotations[key])
	}
	return append(text, "COPY manifests /manifests/\nCOPY metadata /metadata/\n"...)
}

func (r Release) catalogEntry(crds []object) []byte {
	properties := list{object{"type": "olm.package", "value": object{"packageName": r.Package, "version": r.Version}}}
	for _, crd := range crds {
		for _, version := range jsontree.Objects(crd, "spec.versions") {
			properties = append(properties, object{"type": "olm.gvk", "value": object{
				"group": jsontree.Get[string](crd, "spec.group"), "kind": jsontree.Get[string](crd, "spec.names.kind"), "version": version["name"],
			}})
		}
	}
	entry := object{"name": r.csvName()}
	if r.Replaces != "" {
		entry["replaces"] = r.Replaces
	}
	return documents(
		object{"schema": "olm.package", "name": r.Package, "defaultChannel": r.Channel, "description": summary, "icon": icon()},
		object{"schema": "olm.channel", "package": r.Package, "name": r.Channel, "entries": list{entry}},
		object{
			"schema": "olm.bundle", "package": r.Package, "name": r.csvName(), "image": r.BundleRepository + ":" + r.Version,
			"properties": properties, "relatedImages": r.relatedImages(),
		},
	)
}
