package offline

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/manifest"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/proxy"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/shape"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/config"
	"github.com/hyperconverged-operator/hyperconverged/internal/tenant"
)

const maxEnvBytes = 64 << 10

// assignments matches a text whose first line, after any comments, is NAME=value.
var assignments = regexp.MustCompile(`^(\s*#[^\r\n]*[\r\n])*\s*(export\s+)?\w+\s*=`)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ReadEnv reads the operator's whole environment from a YAML mapping, or from lines of NAME=value. A misspelt name is
// an error. It returns a warning if the file has other names that nothing reads, or none at all.
func ReadEnv(name string, r io.Reader, components component.List) (env config.Env, warning string, err error) {
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxEnvBytes+1))
	if err != nil {
		return config.Env{}, "", err
	}
	fault := func(format string, args ...any) error {
		return &manifest.Error{File: name, Problem: fmt.Sprintf(format, args...)}
	}
	var variables map[string]string
	switch {
	case len(content) > maxEnvBytes:
		err = fault("the file is over the limit of %d KiB", maxEnvBytes>>10)
	case assignments.Match(content):
		// The library's error quotes the rest of the file, which may have a proxy's password.
		if variables, err = godotenv.Unmarshal(lineEnds.Replace(string(content))); err != nil || variables[""] != "" {
			err = fault("each line must be NAME=value, with a value of several lines in double quotes")
		}
	default:
		variables, err = mappingIn(name, content)
	}
	if err != nil {
		return config.Env{}, "", err
	}

	var unread []string
	known := append(Variables(components), "GOGC", "GOMAXPROCS")
	for _, variable := range slices.Sorted(maps.Keys(variables)) {
		if slices.Contains(known, variable) || slices.Contains(config.UpstreamOnly(), variable) {
			continue
		}
		if likely := shape.Closest(variable, known); likely != "" {
			return config.Env{}, "", fault("the operator reads no variable %s; did you mean %s?", variable, likely)
		}
		unread = append(unread, variable)
	}
	if env, err = config.ParseMap(variables); err != nil {
		return config.Env{}, "", fault("%v", err)
	}
	if len(variables) == 0 {
		warning = "the file sets no variable, so not even the shipped ones are assumed"
	} else if unread != nil {
		warning = "the operator does not read " + strings.Join(unread, ", ")
	}
	return env, warning, nil
}

// Variables returns the names of all that the operator reads from its environment.
func Variables(components component.List) []string {
	names := slices.AppendSeq(config.Names(), maps.Keys(tenant.Images()))
	for _, name := range proxy.Names() {
		names = append(names, name, strings.ToLower(name))
	}
	for _, c := range components {
		names = append(names, c.Images...)
		if c.Operand != nil && c.Operand.VersionEnv != "" {
			names = append(names, c.Operand.VersionEnv)
		}
	}
	return names
}

func mappingIn(name string, content []byte) (map[string]string, error) {
	file, err := manifest.Read(name, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	if len(file.Documents) > 1 {
		return nil, &manifest.Error{File: name, Problem: "must be one mapping of variables to their values"}
	}
	variables := map[string]string{}
	for _, document := range file.Documents {
		for _, variable := range slices.Sorted(maps.Keys(document.Object)) {
			switch value := document.Object[variable].(type) {
			case nil:
				variables[variable] = ""
			case string, bool, int64:
				variables[variable] = fmt.Sprint(value)
			default: // As a number, the version 1.20 would be 1.2.
				return nil, document.Fault(variable, "must be of type string: put the value in quotes, or in a | block")
			}
		}
	}
	return variables, nil
}
