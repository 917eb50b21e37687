// Package servingcert gives other programs' webhooks their certificates, so that none needs cert-manager.
//
// Rendering stays pure and holds no key: it marks a Secret and the webhook configurations that trust it, and Fill
// completes them just before they are applied.
package servingcert

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/lru"

	"github.com/hyperconverged-operator/hyperconverged/internal/kube/apply"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/managed"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/pki"
)

var (
	caLifetime   = pki.Lifetime{Duration: 730 * pki.Day, RenewBefore: 365 * pki.Day}
	leafLifetime = pki.Lifetime{Duration: 180 * pki.Day, RenewBefore: 90 * pki.Day}
)

// Fill completes, in place, a marked Secret or webhook configuration, and leaves any other object alone. The Secret
// must be applied first. For that, it also returns how soon it has to be filled again.
func Fill(
	ctx context.Context, w apply.Writer, object *unstructured.Unstructured, now time.Time,
) (time.Duration, error) {
	annotations := object.GetAnnotations()
	if _, isMarked := annotations[pki.HostsAnnotation]; isMarked {
		return renew(ctx, w, object, now)
	}
	if namespace, name, isMarked := strings.Cut(annotations[pki.TrustAnnotation], "/"); isMarked {
		set, err := stored(ctx, w, namespace, name)
		if err != nil {
			return 0, err
		} else if set.Certificate() == nil {
			return 0, fmt.Errorf("%s waits for the certificate in Secret %s", managed.Describe(object), name)
		}
		for _, webhook := range jsontree.Objects(object.Object, "webhooks") {
			jsontree.Set(webhook, "clientConfig.caBundle", base64.StdEncoding.EncodeToString(set.Bundle()))
		}
	}
	return 0, nil
}

func renew(
	ctx context.Context, w apply.Writer, secret *unstructured.Unstructured, now time.Time,
) (time.Duration, error) {
	set, err := stored(ctx, w, secret.GetNamespace(), secret.GetName())
	if err != nil {
		return 0, err
	}
	policy := policyOf(secret)
	// The reconcile that stored a CA also handed it to the webhooks.
	if set, _, err = set.Renew(policy, now, set.Bundle()); err != nil {
		return 0, err
	}
	var data jsontree.Object
	err = jsontree.Convert(set.Encode(), &data)
	secret.Object["data"] = data
	return set.NextRenewal(policy, now).Sub(now), err
}

func policyOf(secret *unstructured.Unstructured) pki.Policy {
	hosts := strings.Split(secret.GetAnnotations()[pki.HostsAnnotation], ",")
	return pki.Policy{Name: secret.GetName(), Hosts: hosts, CA: caLifetime, Leaf: leafLifetime}
}

// stored returns a Secret's certificates. They are empty if it is missing or spoiled.
func stored(ctx context.Context, w apply.Writer, namespace, name string) (pki.Set, error) {
	live, err := w.Managed(ctx, kinds.Secret, namespace, name)
	if live == nil {
		return pki.Set{}, err
	}
	return decode(live), nil
}

// decoded has Sets by the digest of their data. Each reconcile reads them all, and checking a signature is slow.
var decoded = lru.New(16)

// decode returns an empty set for a Secret that is spoiled.
func decode(secret *unstructured.Unstructured) pki.Set {
	digest := jsontree.Digest(secret.Object["data"])
	if set, isKnown := decoded.Get(digest); isKnown {
		return set.(pki.Set)
	}
	set, _ := pki.Decode(jsontree.Data(secret.Object))
	decoded.Add(digest, set)
	return set
}
