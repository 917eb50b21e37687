package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/hyperconverged-operator/hyperconverged/internal/hcoctl/offline"
	"github.com/hyperconverged-operator/hyperconverged/internal/hcoctl/preview"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/manifest"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/self"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/checks"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/config"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/conversion"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/installed"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/render"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/snapshot"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

// Request says which settings to hold against a cluster.
type Request struct {
	// Namespace is the platform's. If empty, it is that of the HyperConverged in the snapshot, or else the usual one.
	Namespace  string
	Env        config.Env
	Components component.List
	// File is nil for the settings that are in force or, before an install, for the defaults.
	File *manifest.Document
}

// SettingsOf returns the operands' specs: those in the cluster or, for a file or a first install, those to come.
func SettingsOf(ctx context.Context, s *snapshot.Snapshot, request Request) (checks.Settings, error) {
	hyperConverged, err := request.hyperConverged(ctx, s)
	if err != nil {
		return checks.Settings{}, err
	}
	cluster := offline.Assumed{Nodes: s.Nodes, Env: request.Env, OpenShift: checks.IsOpenShift(s)}
	in, err := cluster.Observe(ctx, hyperConverged)
	if err != nil {
		return checks.Settings{}, fmt.Errorf("reading the HyperConverged: %w", err)
	}
	in.Installed, in.Operands = installed.Of(in.HyperConverged), map[string]component.OperandState{}
	found := checks.Settings{HyperConverged: in.HyperConverged, Components: request.Components}
	specs := map[kinds.Kind]*jsontree.Object{
		kinds.KubeVirt: &found.KubeVirt, kinds.CDI: &found.CDI, kinds.NetworkAddonsConfig: &found.NetworkAddons,
	}
	for _, part := range request.Components {
		if part.Driver != nil && in.Want(part).Exists() {
			found.Drivers = append(found.Drivers, part)
		}
		if part.Operand == nil || specs[part.Operand.Kind] == nil {
			continue
		}
		resource := s.Active(part.Operand.Kind)
		if resource != nil {
			in.Operands[part.Name] = component.OperandState{Live: resource.Object}
		}
		isManaged := cmp.Or(in.Spec.Components[part.Name].ManagementState, hcov1.Managed) == hcov1.Managed
		if in.Want(part).Exists() && (resource == nil || request.File != nil && isManaged) {
			rendered, err := render.Operand(part, in)
			if err != nil {
				return checks.Settings{}, fmt.Errorf("rendering %s: %w", part.Name, err)
			}
			resource = rendered.Desired
		}
		if resource != nil {
			spec := jsontree.Object{}
			maps.Copy(spec, jsontree.Get[jsontree.Object](resource.Object, "spec"))
			*specs[part.Operand.Kind] = spec
		}
	}
	return found, nil
}

// hyperConverged returns the v1 object as it is stored, or would be.
func (r Request) hyperConverged(ctx context.Context, s *snapshot.Snapshot) (stored jsontree.Object, err error) {
	namespace := r.Namespace
	for _, object := range s.Objects(kinds.HyperConverged) {
		if object.GetName() == hcov1.Name && cmp.Or(namespace, object.GetNamespace()) == object.GetNamespace() {
			namespace = object.GetNamespace()
			if stored, err = conversion.ToV1(object.Object); err != nil {
				return nil, fmt.Errorf("reading the HyperConverged: %w", err)
			}
		}
	}
	if r.File == nil && stored != nil {
		return stored, nil
	}
	namespace = cmp.Or(namespace, self.Namespace)
	written := kinds.HyperConverged.Object(namespace, hcov1.Name)
	written.Object["spec"] = jsontree.Object{}
	if r.File != nil {
		written = r.File.Intent(namespace)
	}
	submission, err := offline.Submit(ctx, written, stored != nil)
	if err != nil {
		return nil, err
	} else if submission.Stored == nil {
		return nil, submission.Errors.ToAggregate()
	}
	if stored != nil {
		err = preview.CarryOver(submission.Stored, stored, *r.File)
	}
	return submission.Stored, err
}
