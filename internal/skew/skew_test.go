package skew_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hyperconverged-operator/hyperconverged/internal/skew"
)

func TestRoute(t *testing.T) {
	releases := []string{"v1.7.1", "v1.8.0", "v1.8.4", "v1.9.0", "v1.10.0", "v2.0.0", "v2.1.0"}
	minor := skew.Rule{OneMinor: true}
	for _, c := range []struct {
		rule             skew.Rule
		from, goal, want string
	}{
		{minor, "v1.7.1", "v1.9.0", "[v1.8.4 v1.9.0]"},
		{minor, "1.8.0", "v1.8.4", "[v1.8.4]"},
		{minor, "v1.8.4", "v1.10.0", "[v1.9.0 v1.10.0]"},
		{minor, "v1.9.0", "v2.1.0", "[v1.10.0 v2.0.0 v2.1.0]"},
		{minor, "v1.10.0", "v2.0.0", "[v2.0.0]"},
		{minor, "v1.5.0", "v1.9.0", "leads through v1.6"},
		{minor, "v1.5.0", "v2.0.0", "leads through v1.6"},
		{minor, "v1.9.0", "v1.8.4", "v1.8.4 is a downgrade from v1.9.0"},
		{minor, "latest", "v1.9.0", `the running version is "latest"`},
		{skew.Rule{}, "v1.0.0", "v1.9.0", "[v1.9.0]"},
		{skew.Rule{}, "devel", "v1.9.0", "[v1.9.0]"},
		{skew.Rule{}, "v1.9.1", "v1.9.0", "downgrade"},
		{skew.Rule{Oldest: "v0.89.0"}, "0.88.0", "v1.9.0", "bring it to v0.89.0"},
	} {
		route, err := c.rule.Route(c.from, c.goal, releases)
		if got := fmt.Sprint(route, err); !strings.Contains(got, c.want) {
			t.Errorf("%+v from %s to %s: got %s, want %s", c.rule, c.from, c.goal, got, c.want)
		}
	}
}
