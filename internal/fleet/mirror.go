package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/workqueue"

	"github.com/hyperconverged-operator/hyperconverged/internal/apply"
	"github.com/hyperconverged-operator/hyperconverged/internal/engine"
	"github.com/hyperconverged-operator/hyperconverged/internal/fleet/protocol"
	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/watch"
)

// writers is how many requests a pass has under way at once.
const writers = 8

func inParallel[T any](ctx context.Context, items []T, do func(T)) {
	workqueue.ParallelizeUntil(ctx, writers, len(items), func(i int) { do(items[i]) })
}

// mirror makes the resources match the sources' last good lists.
func (p *pass) mirror(ctx context.Context) {
	for _, list := range protocol.Lists() {
		mirrors, listed := p.mirrors[list], map[string]bool{}
		before := bySource(mirrors.List())
		for _, s := range p.active() {
			p.mirrorList(ctx, s, list, before[s.Name], listed)
			delete(before, s.Name)
		}
		for _, orphans := range before {
			p.remove(ctx, p.leaving(), mirrors, orphans)
		}
		mirrors.Tidy(func(_, id string) bool { return listed[id] })

		after := bySource(mirrors.List())
		for _, s := range p.sources {
			s.lists[list].mirrored = after[s.Name]
		}
	}

	isNeeded := func(_, name string) bool {
		return p.mirrors[protocol.Registries].Get(p.namespace, strings.TrimPrefix(name, credentialsPrefix)) != nil
	}
	p.remove(ctx, nil, p.credentials, slices.DeleteFunc(p.credentials.List(), func(secret *unstructured.Unstructured) bool {
		return isNeeded("", secret.GetName())
	}))
	p.credentials.Tidy(isNeeded)
}

// mirrorList adds the ids that it finds to listed.
func (p *pass) mirrorList(ctx context.Context, s *source, list *protocol.List, mirrored []*unstructured.Unstructured, listed map[string]bool) {
	state := s.lists[list]
	if state.Listing == nil {
		return
	}
	for _, problem := range state.Listing.Problems {
		s.problems = append(s.problems, problem.Problem)
	}
	if state.isHeld = state.IsInDoubt() && len(mirrored) > 0; state.isHeld {
		return
	}
	own := map[string]bool{}
	for _, item := range state.Listing.Items {
		own[item.ID], listed[item.ID] = true, true
	}
	p.remove(ctx, []*source{s}, p.mirrors[list], slices.DeleteFunc(mirrored, func(live *unstructured.Unstructured) bool { return own[live.GetName()] }))
	inParallel(ctx, state.Listing.Items, func(item protocol.Item) {
		if item.Spec != nil {
			p.mirrorItem(ctx, s, list, item)
		}
	})
}

func (p *pass) mirrorItem(ctx context.Context, s *source, list *protocol.List, item protocol.Item) {
	mirrors, concerned := p.mirrors[list], []*source{s}
	if live := mirrors.Get(p.namespace, item.ID); live != nil && sourceOf(live) != s.Name {
		p.note(concerned, list.Kind.Kind, item.ID, apply.Result{}, fmt.Errorf("FleetSource %s lists this id too: %w", sourceOf(live), apply.ErrForeign))
		return
	}
	var spec jsontree.Object
	if err := jsontree.Convert(item.Spec, &spec); err != nil {
		p.note(concerned, list.Kind.Kind, item.ID, apply.Result{}, err)
		return
	}
	spec["source"] = s.Name
	result, err := mirrors.Keep(ctx, p.namespace, item.ID, apply.NewContent(jsontree.Object{"spec": spec}))
	if p.note(concerned, list.Kind.Kind, item.ID, result, err) && item.Login != nil {
		p.keep(ctx, concerned, p.credentials, p.namespace, credentialsPrefix+item.ID, pullSecret(*item.Login))
	}
}

func (p *pass) keep(ctx context.Context, concerned []*source, into *apply.Collection, namespace, name string, content apply.Content) {
	result, err := into.Keep(ctx, namespace, name, content)
	p.note(concerned, into.Kind.Kind, namespace+"/"+name, result, err)
}

func (p *pass) remove(ctx context.Context, concerned []*source, from *apply.Collection, objects []*unstructured.Unstructured) {
	inParallel(ctx, objects, func(live *unstructured.Unstructured) {
		result, err := from.Remove(ctx, live)
		p.note(concerned, from.Kind.Kind, live.GetNamespace()+"/"+live.GetName(), result, err)
	})
}

func sourceOf(mirror *unstructured.Unstructured) string {
	return jsontree.Get[string](mirror.Object, "spec.source")
}

func bySource(mirrors []*unstructured.Unstructured) map[string][]*unstructured.Unstructured {
	grouped := map[string][]*unstructured.Unstructured{}
	for _, mirror := range mirrors {
		grouped[sourceOf(mirror)] = append(grouped[sourceOf(mirror)], mirror)
	}
	return grouped
}

// judge reports the mirrors that are of no use: plugins that the platform sets aside, and credentials that have ended.
func (p *pass) judge(ctx context.Context, platform *engine.Engine) {
	problems, err := platform.PluginProblems(ctx)
	if !watch.IsNotServed(err) {
		p.note(nil, "", "", apply.Result{}, err)
	}
	for _, s := range p.active() {
		for _, plugin := range s.lists[protocol.Plugins].mirrored {
			if problem := problems[plugin.GetName()]; problem != nil {
				s.complain(kinds.Plugin.Kind, plugin.GetName(), problem.Error())
			}
		}
		for _, registry := range s.lists[protocol.Registries].mirrored {
			stated := jsontree.Get[string](registry.Object, "spec.expiresAt")
			if expiry, err := time.Parse(time.RFC3339, stated); err == nil && expiry.After(p.now) {
				p.recheckIn(expiry.Sub(p.now))
			} else if err == nil {
				s.complain(kinds.Registry.Kind, registry.GetName(), "its credentials expired at "+stated+", and the server has sent no newer ones")
			}
		}
	}
}
