package servingcert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/kube/apply"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/managed"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/pki"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/requeue"
)

// RenewLive renews the certificates among a component's live objects, for a time in which it cannot be rendered. It
// returns how soon the next is due.
func RenewLive(
	ctx context.Context, w apply.Writer, objects []*unstructured.Unstructured, now time.Time,
) (due time.Duration, err error) {
	err = replaceAll(ctx, w, objects, func(secret *unstructured.Unstructured, set pki.Set) (pki.Set, error) {
		policy := policyOf(secret)
		renewed, _, err := set.Renew(policy, now, set.Bundle())
		due = requeue.Sooner(due, renewed.NextRenewal(policy, now).Sub(now))
		return renewed, err
	})
	return due, err
}

// UnattendedYears is the lifetime of a certificate that no operator will renew.
const UnattendedYears = 10

// Extend gives the Secrets among live objects certificates that last without the operator. It returns their names.
func Extend(
	ctx context.Context, w apply.Writer, objects []*unstructured.Unstructured, now time.Time,
) (names []string, err error) {
	until := now.AddDate(UnattendedYears, 0, 0)
	err = replaceAll(ctx, w, objects, func(secret *unstructured.Unstructured, set pki.Set) (pki.Set, error) {
		if set.Certificate() == nil {
			return set, nil
		}
		names = append(names, secret.GetName())
		if set.Certificate().Leaf.NotAfter.After(until.AddDate(-1, 0, 0)) {
			return set, nil
		}
		return set.Reissue(secret.GetName(), now, until.Sub(now))
	})
	return names, err
}

type replacer func(secret *unstructured.Unstructured, set pki.Set) (pki.Set, error)

// replaceAll gives each marked Secret the set that replace returns. The webhooks get its CAs first.
func replaceAll(ctx context.Context, w apply.Writer, objects []*unstructured.Unstructured, replace replacer) error {
	var errs []error
	for _, secret := range objects {
		if secret.GetAnnotations()[pki.HostsAnnotation] == "" {
			continue
		}
		before := decode(secret)
		set, err := replace(secret, before)
		if err == nil && !maps.EqualFunc(set.Encode(), before.Encode(), bytes.Equal) {
			err = store(ctx, w, objects, secret, set)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func store(
	ctx context.Context, w apply.Writer, objects []*unstructured.Unstructured, secret *unstructured.Unstructured,
	set pki.Set,
) error {
	for _, live := range objects {
		if live.GetAnnotations()[pki.TrustAnnotation] != secret.GetNamespace()+"/"+secret.GetName() {
			continue
		}
		webhooks := jsontree.Objects(live.DeepCopy().Object, "webhooks")
		for _, webhook := range webhooks {
			jsontree.Set(webhook, "clientConfig.caBundle", set.Bundle())
		}
		if err := patch(ctx, w, live, "webhooks", webhooks); err != nil {
			return err
		}
	}
	return patch(ctx, w, secret, "data", set.Encode())
}

// patch replaces one field, unless the object has changed.
func patch(ctx context.Context, w apply.Writer, live *unstructured.Unstructured, field string, value any) error {
	kind, err := w.KindOf(ctx, live)
	if err == nil {
		_, err = w.Patch(ctx, kind, live, jsontree.Object{
			"metadata": jsontree.Object{"resourceVersion": live.GetResourceVersion()}, field: value,
		})
	}
	if err != nil {
		return fmt.Errorf("renewing the certificate in %s: %w", managed.Describe(live), err)
	}
	return nil
}
