// Package skew works out which upgrades an operator supports. Versions may have a leading v or not.
package skew

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

// Rule limits one upgrade. The zero value allows any higher version.
type Rule struct {
	// OneMinor allows only a later patch or the next minor version.
	OneMinor bool
	// Oldest, if set, is the lowest version that can be upgraded at all.
	Oldest string
}

// IsVersion reports whether a text is a version, such as v1.2.3.
func IsVersion(text string) bool {
	_, err := semver.Parse(strings.TrimPrefix(text, "v"))
	return err == nil
}

// Same reports whether two texts are one version, or one tag that is no version.
func Same(a, b string) bool { return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v") }

// Compare orders two versions. A text that is no version comes before all that are.
func Compare(a, b string) int { return parse(a).Compare(parse(b)) }

func parse(text string) semver.Version {
	version, _ := semver.Parse(strings.TrimPrefix(text, "v"))
	return version
}

// Minor returns a version without its v and its patch, such as 1.9. It is empty for a text that is no version.
func Minor(text string) string {
	version, err := semver.ParseTolerant(text)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%d.%d", version.Major, version.Minor)
}

// IsBefore reports whether a version is of an earlier minor version than another. A text that is no version, such as
// the tag of a development build, counts as the newest.
func IsBefore(version, other string) bool {
	a, err := semver.ParseTolerant(version)
	b, _ := semver.ParseTolerant(other)
	return err == nil && cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(a.Minor, b.Minor)) < 0
}

// Route returns the releases that lead from one version to a higher one, the goal last. It fails, naming the cause,
// unless the whole way is open. Under OneMinor, each minor version is left from its newest patch.
func (r Rule) Route(from, goal string, releases []string) ([]string, error) {
	switch {
	case Compare(goal, from) < 0:
		return nil, fmt.Errorf("%s is a downgrade from %s, and versions only go up", goal, from)
	case r != Rule{} && !IsVersion(from):
		return nil, fmt.Errorf("the running version is %q, so there is no telling whether %s can follow it", from, goal)
	case r.Oldest != "" && Compare(from, r.Oldest) < 0:
		return nil, fmt.Errorf("%s is too old to be upgraded to %s: bring it to %s or later first", from, goal, r.Oldest)
	}

	var route []string
	end := parse(goal)
	releases = append(slices.Clip(releases), goal)
	patch := newestOf(releases, parse(from).Major, parse(from).Minor, goal)
	if r.OneMinor && Compare(patch, from) > 0 {
		route = append(route, patch)
	}
	for at := parse(from); r.OneMinor && (at.Major != end.Major || at.Minor != end.Minor); {
		step := newestOf(releases, at.Major, at.Minor+1, goal)
		endsMajor := !slices.ContainsFunc(releases, func(release string) bool {
			return parse(release).Major == at.Major && parse(release).Minor > at.Minor
		})
		if endsMajor {
			step = newestOf(releases, at.Major+1, 0, goal)
		}
		if step == "" {
			return nil, fmt.Errorf("the way from %s to %s leads through v%d.%d, and the catalog has no such release", from,
				goal, at.Major, at.Minor+1)
		}
		route, at = append(route, step), parse(step)
	}
	return slices.Compact(append(route, goal)), nil
}

func newestOf(releases []string, major, minor uint64, upTo string) string {
	matching := slices.DeleteFunc(slices.Clone(releases), func(release string) bool {
		return parse(release).Major != major || parse(release).Minor != minor || Compare(release, upTo) > 0
	})
	return slices.MaxFunc(append(matching, ""), Compare)
}
