package upgradeplan

import (
	"slices"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/skew"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

// Outlook is the upgrade that is under way, or else the one that could be approved. It is empty if there is neither.
type Outlook struct {
	// Path has the steps that are left.
	Path       []string
	WaitingFor hcov1.UpgradeWait
}

// Outlook is for a plan that has advanced.
func (p Plan) Outlook() Outlook {
	if p.Action == Leave || p.Reported() == "" || p.Step == "" {
		return Outlook{}
	}
	if path := p.StepsLeft(); len(path) > len(p.Route) {
		return Outlook{Path: path}
	} else if path != nil {
		return Outlook{Path: path, WaitingFor: p.WaitingFor.Reason}
	}
	if p.unknownInput() != nil {
		return Outlook{}
	}
	// Where the catalog lacks a step to the newest release, an older one may still be within reach.
	newest := p.newest()
	for _, release := range slices.Backward(p.Releases) {
		if skew.Compare(release, p.Step) <= 0 || skew.Compare(release, newest) > 0 {
			continue
		}
		p.Goal = release
		if path, err := p.route(); err == nil {
			return Outlook{Path: path, WaitingFor: hcov1.WaitingForApproval}
		}
	}
	return Outlook{}
}

// StepsLeft returns the versions that will be installed without further approval. It is for a plan that has advanced.
func (p Plan) StepsLeft() []string {
	isUnderWay := p.Action == Apply && p.Step != "" &&
		(p.Deployment == nil && p.Reported() == "" || p.Reported() != "" && skew.Compare(p.Step, p.Reported()) > 0)
	if isUnderWay {
		return append([]string{p.Step}, p.Route...)
	} else if len(p.Route) == 0 {
		return nil
	}
	return p.Route
}

// IsVersionKept reports whether a refusal would leave the operand running as it is, which is no fault of the platform.
func (p Plan) IsVersionKept() bool {
	return p.HasOurDeployment() && p.Reported() != "" && p.Goal != "" && !skew.Same(p.Goal, p.Current())
}
