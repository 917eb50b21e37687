package skew_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/skew"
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
		{minor, "v1.8.0", "v1.9.0", "[v1.8.4 v1.9.0]"},
		{minor, "v1.7.0", "v1.8.0", "[v1.7.1 v1.8.0]"},
		{minor, "v1.8.1", "v1.8.2", "[v1.8.2]"},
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

func TestSupport(t *testing.T) {
	support := skew.Support{
		"1.7": {Oldest: "1.32", Newest: "1.34"},
		"1.8": {Oldest: "1.33", Newest: "1.35"},
		"1.9": {Oldest: "1.34", Newest: "1.36"},
	}
	releases := []string{"v1.7.1", "v1.7.4", "v1.8.4", "v1.9.0"}
	for kubernetes, want := range map[string]string{
		"1.30": "v1.7.4 v1.7.4 supports Kubernetes 1.32 to 1.34, and this cluster runs 1.30",
		"1.32": "v1.7.4 <nil>",
		"1.33": "v1.8.4 <nil>",
		"1.36": "v1.9.0 <nil>",
		"1.37": "v1.9.0 v1.9.0 supports Kubernetes 1.34 to 1.36, and this cluster runs 1.37",
		"":     "v1.9.0 <nil>",
	} {
		chosen := support.Newest(releases, kubernetes)
		if got := fmt.Sprint(chosen, " ", support.Check(chosen, kubernetes)); got != want {
			t.Errorf("on %q: got %s, want %s", kubernetes, got, want)
		}
	}
	for kubernetes, want := range map[string]string{"1.33": "v1.8.4", "1.34": "v1.10.0"} {
		if got := support.Newest([]string{"v1.8.4", "v1.10.0"}, kubernetes); got != want {
			t.Errorf("with a release of unknown range, on %s: got %s, want %s", kubernetes, got, want)
		}
	}
}

func TestIsBefore(t *testing.T) {
	for _, c := range []struct {
		version, other string
		want           bool
	}{
		{"v1.8.4", "1.9", true}, {"1.9.9", "v1.10.0", true}, {"v1.10.0", "2.0", true},
		{"v1.9.0", "v1.9.4", false}, {"v1.9.0-rc.1", "1.9", false}, {"v2.0.0", "1.9", false},
		{"latest", "1.9", false}, {"", "1.9", false}, {"v1.9.0", "", false},
	} {
		if got := skew.IsBefore(c.version, c.other); got != c.want {
			t.Errorf("%q before %q: got %t", c.version, c.other, got)
		}
	}
}
