package fleet

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hyperconverged-operator/hyperconverged/internal/apply"
	"github.com/hyperconverged-operator/hyperconverged/internal/fleet/protocol"
	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/watch"
)

// addedKey marks a ServiceAccount that has entries of ours. The annotation lists them, and the label finds the account
// once no FleetSource names it.
const addedKey = "fleet.hco.kubevirt.io/pull-secrets"

// amendAccounts gives the named ServiceAccounts our pull secrets, and takes them from all others.
func (p *pass) amendAccounts(ctx context.Context, untouched map[string]bool) {
	entries, named := map[types.NamespacedName][]string{}, map[string]bool{}
	for _, s := range p.active() {
		for _, account := range s.Spec.ServiceAccounts {
			named[account] = true
			for _, namespace := range s.namespaces {
				key := types.NamespacedName{Namespace: namespace, Name: account}
				entries[key] = append(entries[key], p.pullSecretsIn(namespace, s)...)
			}
		}
	}

	queries := []watch.Query{{Kind: kinds.ServiceAccount, Labels: addedKey}}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		queries = append(queries, watch.Query{Kind: kinds.ServiceAccount, Name: name})
	}
	for _, query := range queries {
		store, err := p.watch(ctx, query)
		if !p.note(p.sources, kinds.ServiceAccount.Kind, "*", apply.Result{}, err) {
			p.hasLeftovers = true
			continue
		}
		inParallel(ctx, store.List(), func(live *unstructured.Unstructured) {
			key := types.NamespacedName{Namespace: live.GetNamespace(), Name: live.GetName()}
			if untouched[key.Namespace] || query.Name == "" && named[key.Name] {
				return
			}
			stored, err := p.Amend(ctx, store, live, func(account *unstructured.Unstructured) { setPullSecrets(account, entries[key]) })
			result := apply.Result{Live: stored}
			if stored != live {
				result.Action = apply.Updated
			}
			p.note(p.sources, kinds.ServiceAccount.Kind, key.String(), result, err)
		})
	}
}

// pullSecretsIn leaves out a name that someone else's Secret has.
func (p *pass) pullSecretsIn(namespace string, s *source) (names []string) {
	for _, registry := range s.lists[protocol.Registries].mirrored {
		if name := pullSecretPrefix + registry.GetName(); p.copies.Get(namespace, name) != nil {
			names = append(names, name)
		}
	}
	return names
}

// setPullSecrets makes wanted our entries. One that the account had of its own stays its own.
func setPullSecrets(account *unstructured.Unstructured, wanted []string) {
	before := strings.Fields(account.GetAnnotations()[addedKey])
	var entries []any
	var present, ours []string
	for _, entry := range jsontree.Objects(account.Object, "imagePullSecrets") {
		if name := jsontree.Get[string](entry, "name"); slices.Contains(wanted, name) || !slices.Contains(before, name) {
			entries, present = append(entries, entry), append(present, name)
		}
	}
	for _, name := range wanted {
		isPresent := slices.Contains(present, name)
		if !isPresent {
			entries = append(entries, jsontree.Object{"name": name})
		}
		if !isPresent || slices.Contains(before, name) {
			ours = append(ours, name)
		}
	}

	if delete(account.Object, "imagePullSecrets"); entries != nil {
		account.Object["imagePullSecrets"] = entries
	}
	for field, value := range map[string]string{"labels": "true", "annotations": strings.Join(ours, " ")} {
		if ours == nil {
			unstructured.RemoveNestedField(account.Object, "metadata", field, addedKey)
		} else {
			_ = unstructured.SetNestedField(account.Object, value, "metadata", field, addedKey) // These are always maps.
		}
	}
}
