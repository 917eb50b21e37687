package facts

import (
	"context"

	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
)

// observePlatform returns what OpenShift says the cluster runs on, such as AWS. It is empty elsewhere.
func (o *Observer) observePlatform(ctx context.Context) Fact[string] {
	return singleton[string](ctx, o, kinds.Infrastructure, "", "status.platformStatus.type")
}
