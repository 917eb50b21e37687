// Package setup puts the operator and further releases into a cluster, and takes them out, for hcoctl.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/hyperconverged-operator/hyperconverged/internal/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/live"
	"github.com/hyperconverged-operator/hyperconverged/internal/terminal"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

const pollInterval = 200 * time.Millisecond

// Cluster is a cluster, and where to tell the user what happens in it.
type Cluster struct {
	*live.Cluster
	Components component.List
	Out        io.Writer
}

func (c Cluster) say(format string, args ...any) { fmt.Fprintf(c.Out, format+"\n", args...) }

// progress prints a line about something whenever there is news of it.
type progress struct {
	Cluster
	said map[string]string
}

func (c Cluster) progress() progress { return progress{c, map[string]string{}} }

func (p progress) tell(subject, news string) {
	if p.said[subject] != news && news != "" {
		p.say("  %s: %s", subject, terminal.Line(news))
	}
	p.said[subject] = news
}

func (p progress) tellComponents(components []hcov1.ComponentStatus) {
	for _, c := range components {
		if c.State == hcov1.ComponentNotInstalled && p.said[c.Name] == "" {
			continue
		}
		news := strings.TrimSpace(string(c.State) + " " + c.ObservedVersion)
		if c.Message != "" {
			news += " (" + c.Message + ")"
		}
		p.tell(c.Name, news)
	}
}

// await repeats a step until it has nothing to wait for. It outlasts errors, which come and go while webhooks do, and
// names the last one if the context ends first.
func (p progress) await(ctx context.Context, what string, step func(context.Context) (isDone bool, err error)) error {
	var last error
	if wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		isDone, err := step(ctx)
		if final, isFinal := errors.AsType[finalError](err); isFinal {
			last = final.error
			return false, err
		} else if ctx.Err() == nil {
			last = err
		}
		if last != nil {
			p.tell("trying again", last.Error())
		}
		return isDone && err == nil, nil
	}) == nil {
		return nil
	} else if ctx.Err() == nil {
		return last
	}
	return errors.Join(fmt.Errorf("waiting for %s: %w", what, context.Cause(ctx)), last)
}

// finalError is one that waiting does not mend.
type finalError struct{ error }
