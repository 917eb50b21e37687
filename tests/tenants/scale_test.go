package tenants

import (
	"fmt"
	"testing"

	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
)

// The living tenants are all one API server, and one in ten of them has storage there.
func TestAHundredTenants(t *testing.T) {
	w := start(t)
	var dead, living []tenant
	for i := range 10 {
		dead = append(dead, w.add(t, fmt.Sprint("dead", i), silent(t), "storage: {enabled: true}"))
	}
	for i := range 90 {
		living = append(living, w.add(t, fmt.Sprint("living", i), w.guest.Kubeconfig(), fmt.Sprintf("storage: {enabled: %t}", i%10 == 0)))
	}
	for _, c := range living {
		c.awaitAvailable(t)
	}
	for _, c := range dead {
		c.await(t, "TenantReachable", "False", "TenantUnreachable", "does not answer")
		c.await(t, "CloudProviderReady", "True", "")
	}

	h.Check(t, h.Equal(h.Writes(w.RequestsDuring(t, func() {})), []h.Request{}))
	w.operator.Kill()
	restart := w.RequestsDuring(t, func() {
		w.RunOperator(t, map[string]string{"TENANT_CSI_DRIVER_IMAGE": "registry.example.org/csi:v2"})
		service := loadBalancer(t, "team-dead0", "left", "tenancy.hco.kubevirt.io/uid: "+string(w.Get(t, dead[0].object).GetUID()))
		w.Create(t, service)
		dead[0].remove(t) // This takes as long as the other dead ones do to time out again.
		w.AwaitGone(t, service, dead[0].own(kinds.Deployment, "csi-controller"))
	})
	for _, write := range h.Writes(restart) {
		if namespace := write.ObjectRef.Namespace; namespace != "team-dead0" && namespace != h.Namespace && namespace != "" {
			t.Errorf("after a restart: %s", write)
		}
	}
}
