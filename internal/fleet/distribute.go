package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hyperconverged-operator/hyperconverged/internal/apply"
	"github.com/hyperconverged-operator/hyperconverged/internal/fleet/protocol"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	fleetv1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/fleet/v1alpha1"
)

// delivery is one Secret that a namespace is to have.
type delivery struct {
	types.NamespacedName
	content   apply.Content
	concerned []*source
}

// distribute gives each namespace the Secrets of the sources that select it, and withdraws the others.
func (p *pass) distribute(ctx context.Context) {
	selected, untouched := p.selectNamespaces()
	// Keys come first, as a revocation is the most urgent.
	deliveries, wanted := p.keyDeliveries(selected, untouched), map[types.NamespacedName]bool{}
	for _, s := range p.active() {
		for _, registry := range s.lists[protocol.Registries].mirrored {
			var content apply.Content
			original := p.credentials.Get(p.namespace, credentialsPrefix+registry.GetName())
			if original != nil {
				content = apply.ContentOf(original)
			}
			for _, namespace := range s.namespaces {
				// Without the original, a copy stays as it is until the server has been heard.
				key := types.NamespacedName{Namespace: namespace, Name: pullSecretPrefix + registry.GetName()}
				if wanted[key] = true; original != nil {
					deliveries = append(deliveries, delivery{key, content, []*source{s}})
				}
			}
		}
	}
	inParallel(ctx, deliveries, func(d delivery) { p.keep(ctx, d.concerned, p.copies, d.Namespace, d.Name, d.content) })

	p.amendAccounts(ctx, untouched)
	// A missing Secret of keys would keep every VM that names it from starting, so that one is only ever emptied.
	p.remove(ctx, p.sources, p.copies, slices.DeleteFunc(p.copies.List(), func(live *unstructured.Unstructured) bool {
		namespace, name := live.GetNamespace(), live.GetName()
		return name == sshKeysSecret || untouched[namespace] || wanted[types.NamespacedName{Namespace: namespace, Name: name}]
	}))
	p.copies.Tidy(func(namespace, name string) bool {
		return wanted[types.NamespacedName{Namespace: namespace, Name: name}] || name == sshKeysSecret && selected[namespace] != nil
	})
}

// selectNamespaces returns the sources that select each namespace, and the namespaces to leave as they are: those that
// are being deleted, and, while a selector is mistyped, those that it may have selected.
func (p *pass) selectNamespaces() (selected map[string][]*source, untouched map[string]bool) {
	selected, untouched = map[string][]*source{}, map[string]bool{}
	active := p.active()
	isUnsure := slices.ContainsFunc(active, func(s *source) bool { return s.selector == nil })
	for _, namespace := range p.namespaces.List() {
		name := namespace.Name
		for _, s := range active {
			if namespace.DeletionTimestamp == nil && s.selector != nil && s.selector.Matches(labels.Set(namespace.Labels)) {
				selected[name], s.namespaces = append(selected[name], s), append(s.namespaces, name)
			}
		}
		untouched[name] = namespace.DeletionTimestamp != nil || isUnsure && selected[name] == nil
	}
	return selected, untouched
}

// keyDeliveries renders each distinct Secret once, however many namespaces get it.
func (p *pass) keyDeliveries(selected map[string][]*source, untouched map[string]bool) (deliveries []delivery) {
	rendered := map[string]apply.Content{}
	for _, namespace := range p.namespaces.List() {
		sources := selected[namespace.Name]
		// An empty Secret, made before the first list, would let a VM boot that nobody can log in to.
		isDue := slices.ContainsFunc(sources, func(s *source) bool { return s.lists[protocol.Users].wasEverFetched() })
		if untouched[namespace.Name] || !isDue && p.copies.Get(namespace.Name, sshKeysSecret) == nil {
			continue
		}
		audience := audienceOf(namespace)
		var from []string
		for _, s := range sources {
			from = append(from, s.Name)
		}
		recipe := fmt.Sprintf("%q %t %q", from, audience == nil, audience)
		if _, isRendered := rendered[recipe]; !isRendered {
			rendered[recipe] = renderKeys(namespace.Name, sources, audience)
		}
		if sources == nil {
			sources = p.sources // One of them has let go of the namespace.
		}
		deliveries = append(deliveries, delivery{types.NamespacedName{Namespace: namespace.Name, Name: sshKeysSecret}, rendered[recipe], sources})
	}
	return deliveries
}

func (l *listState) wasEverFetched() bool {
	return l.Listing != nil || l.recorded.LastSuccessTime != nil || len(l.mirrored) > 0
}

func renderKeys(namespace string, sources []*source, audience []string) apply.Content {
	var users []*unstructured.Unstructured
	for _, s := range sources {
		for _, user := range s.lists[protocol.Users].mirrored {
			if audience == nil || slices.Contains(audience, user.GetName()) {
				users = append(users, user)
			}
		}
	}
	content, omitted := sshKeys(users)
	for _, s := range sources {
		if omitted > 0 {
			s.complain(kinds.Secret.Kind, namespace+"/"+sshKeysSecret, fmt.Sprintf(
				"%d keys do not fit in 1 MiB, here and in every namespace with the same users; narrow them with the annotation %s", omitted, fleetv1.UsersAnnotation))
		}
	}
	return content
}

// audienceOf returns the ids that a namespace narrows its keys to, or nil if it takes all.
func audienceOf(namespace *metav1.PartialObjectMetadata) []string {
	text, isNarrowed := namespace.Annotations[fleetv1.UsersAnnotation]
	if !isNarrowed {
		return nil
	}
	// A list in brackets, or on several lines, is read as it was meant.
	return append([]string{}, strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`,;[]"'`, r)
	})...)
}
