package faults

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/hyperconverged-operator/hyperconverged/internal/standin"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
)

func TestARivalIsNamedAndMetWithBackOff(t *testing.T) {
	t.Parallel()
	c, addons := h.Start(t, h.Options{}), h.Operand("cnao")
	stopStandIns := c.RunStandIns(t, standin.Options{})
	c.RunOperator(t, nil)
	c.Install(t, "")
	stopStandIns()

	isNamed := func(s h.Status) error {
		return h.Contains(s.Component("cnao").Message, "rival keeps changing spec.imagePullPolicy", "60 a minute")
	}
	// On a machine so slow that the first repair is over a minute old by then, it takes more rounds.
	var rounds int
	for isRepaired := true; isRepaired; rounds++ {
		if c.Patch(t, addons, "spec: {imagePullPolicy: Never}", client.FieldOwner("rival")); rounds < 60 {
			c.AwaitField(t, addons, "spec.imagePullPolicy", nil)
			if rounds == 4 {
				c.AwaitStatus(t, isNamed)
			}
		} else if c.Settle(t); rounds == 120 {
			t.Fatal("it is still repaired each time")
		} else {
			isRepaired = c.Get(t, addons).Object["spec"].(map[string]any)["imagePullPolicy"] == nil
		}
	}
	c.AwaitStatus(t, isNamed)

	// The admin's own edit does not wait.
	c.Patch(t, h.HC(), "spec: {networking: {addons: {linuxBridge: false}}}")
	c.AwaitField(t, addons, "spec.linuxBridge", nil)
}
