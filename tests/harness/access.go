package harness

import (
	"fmt"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
)

// Right is what a SubjectAccessReview asks about.
type Right = authorizationv1.ResourceAttributes

// AwaitRight waits until a ServiceAccount has a right, or lacks it. The authorizer reads roles from a cache.
func (c *Cluster) AwaitRight(t testing.TB, namespace, account string, right Right, want bool) {
	t.Helper()
	Eventually(t, func() error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "system:serviceaccount:" + namespace + ":" + account, ResourceAttributes: &right,
		}}
		if err := c.Client.Create(t.Context(), review); err != nil || review.Status.Allowed == want {
			return err
		}
		return fmt.Errorf("%s may %s %s in %q: %t", account, right.Verb, right.Resource, right.Namespace, !want)
	})
}
