package gather

import (
	"encoding/json"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
)

const redacted = "REDACTED@"

var (
	urlCredentials = regexp.MustCompile(`://[^\s/"]+@`)
	// A proxy's URL may lack the scheme, and its password may not be escaped.
	proxyCredentials = regexp.MustCompile(`^(?:\w+://)?(.+@)`)
	// The query of an image's URL is often its signature. In JSON it goes on past \u0026, and ends before \".
	urlQuery = regexp.MustCompile(`(://[^\s"?]+\?)(?:[^\s"\\]|\\[^\s"])+`)
)

// redactor takes users, passwords and queries out of URLs.
type redactor struct {
	// proxyLogins are those seen so far. Free text, such as a log, gives no other way to tell where one starts.
	proxyLogins sets.Set[string]
}

// learn notes the credentials of every proxy that a field or a variable names.
func (r redactor) learn(name string, tree any) {
	switch tree := tree.(type) {
	case jsontree.Object:
		for key, member := range tree {
			if variable, isNamed := tree["name"].(string); isNamed && key == "value" {
				key = variable
			} else if pointer, isOperation := tree["path"].(string); isOperation && key == "value" {
				key = pointer // Of a JSON patch.
			}
			r.learn(key, member)
		}
	case []any:
		for _, item := range tree {
			r.learn(name, item)
		}
	case string:
		if match := proxyCredentials.FindStringSubmatch(tree); match != nil && isProxyURL(name) {
			r.proxyLogins.Insert(match[1])
		}
		r.learn(name, listIn(tree))
	}
}

// listIn decodes a text that is a JSON list, as a patch annotation is. For any other it returns nil.
func listIn(text string) (list []any) {
	if json.Unmarshal([]byte(text), &list) != nil {
		return nil
	}
	return list
}

// isProxyURL is true of HTTPS_PROXY and httpsProxy, and their like.
func isProxyURL(name string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "")
	return strings.HasSuffix(name, "httpproxy") || strings.HasSuffix(name, "httpsproxy") || name == "allproxy"
}

// tree redacts every string, in place.
func (r redactor) tree(tree any) any {
	switch tree := tree.(type) {
	case jsontree.Object:
		for key, member := range tree {
			tree[key] = r.tree(member)
		}
	case []any:
		for i, item := range tree {
			tree[i] = r.tree(item)
		}
	case string:
		// JSON's escapes could hide a password from the search of a text.
		if list := listIn(tree); list != nil {
			if before, after := jsontree.Text(list), jsontree.Text(r.tree(list)); before != after {
				return after
			}
		}
		return r.text(tree)
	}
	return tree
}

func (r redactor) text(text string) string {
	if !strings.ContainsAny(text, "@?") {
		return text
	}
	for login := range r.proxyLogins {
		text = strings.ReplaceAll(text, login, redacted)
	}
	text = urlCredentials.ReplaceAllLiteralString(text, "://"+redacted)
	return urlQuery.ReplaceAllString(text, "${1}REDACTED")
}

// privateKey matches the fields and annotations in which VMs, DataVolumes and volumes may carry credentials.
var privateKey = regexp.MustCompile(`(?i)((user|network|ignition)Data(Base64)?|kernelArgs|extraHeaders|hookSidecars|` +
	`volumeAttributes|mountOptions|password|passphrase|token|userkey|(access|secret)_?key)$`)

// redactPrivate replaces strings in place, so that the object keeps its type.
func redactPrivate(tree any, isPrivate bool) any {
	switch tree := tree.(type) {
	case jsontree.Object:
		for key, member := range tree {
			tree[key] = redactPrivate(member, isPrivate || privateKey.MatchString(key))
		}
	case []any:
		for i, item := range tree {
			tree[i] = redactPrivate(item, isPrivate)
		}
	case string:
		if isPrivate {
			return "REDACTED"
		}
	}
	return tree
}
