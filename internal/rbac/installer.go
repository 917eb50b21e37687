package rbac

import "github.com/hyperconverged-operator/hyperconverged/internal/kinds"

// Installer returns the rights for installing the operands' own operators. They amount to cluster-admin, so they ship
// as a role of their own.
func Installer() []Grant {
	managing := verbs{"get", "list", "watch", "create", "update", "patch", "delete"}
	manage := func(reason string, list ...kinds.Kind) Grant {
		grant := because(reason)
		for _, kind := range list {
			grant = grant.everywhere(kind, managing)
		}
		return grant
	}
	return []Grant{
		manage("Apply and remove the objects of a published release, and find an operator that someone else installed.",
			kinds.CustomResourceDefinition, kinds.Deployment, kinds.DaemonSet, kinds.PodDisruptionBudget, kinds.PriorityClass,
			kinds.Service, kinds.ServiceAccount, kinds.ValidatingWebhookConfiguration, kinds.MutatingWebhookConfiguration,
			kinds.Issuer, kinds.Certificate),
		manage("Give those operators their rights, which exceed our own.",
			kinds.ClusterRole, kinds.ClusterRoleBinding, kinds.Role, kinds.RoleBinding).
			everywhere(kinds.ClusterRole, verbs{"escalate", "bind"}).
			everywhere(kinds.Role, verbs{"escalate", "bind"}),
		manage("Store install strategies, and keep the certificates of an operator that expects them to be provided.",
			kinds.ConfigMap, kinds.Secret),
		because("Give the namespace the labels that a release asks for, such as its pod security level.").
			everywhere(kinds.Namespace, verbs{"get", "list", "watch", "patch"}),
	}
}
