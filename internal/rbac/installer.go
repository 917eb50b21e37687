package rbac

import "github.com/hyperconverged-operator/hyperconverged/internal/kinds"

// Installer returns the rights for installing the operands' own operators. They amount to cluster-admin, so they ship
// as a role of their own.
func Installer() []Grant {
	return []Grant{
		because("Give the operands' operators their rights, which exceed our own. Whoever may do this can give itself any right.").
			everywhere(kinds.ClusterRole, verbs{"escalate", "bind"}).
			everywhere(kinds.Role, verbs{"escalate", "bind"}),
		because("Apply and remove the objects of a release. A catalog can add releases and components of any kind, so no list of kinds would hold.").
			everywhere(kinds.New("*/v1", "", "*", 0), verbs{"get", "list", "watch", "create", "update", "patch", "delete"}),
	}
}
