// Package traps has operators that are easy to mistake for others. Its files are copied to a module of their own, and
// built there in many ways.
package traps

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"strings"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// Trap is an operator. If it is translated, it must agree with Go.
type Trap struct {
	trial.Case
	Refusal  string // Words of the refusal that is expected; empty if there must be none.
	Optional bool   // Whether it may be refused or not.
}

func accept[A, B, R any](name string, f func(A, B) R) Trap { return Trap{Case: trial.Of(name, f)} }

func refuse[A, B, R any](why string, f func(A, B) R) Trap {
	return Trap{Case: trial.Of(why, f), Refusal: why}
}

// Run checks all traps, and any others.
func Run(others ...Trap) error {
	var problems []error
	var translated []trial.Case
	for _, trap := range append(append(identification(), captures()...), others...) {
		err := ops.Check(trap.Func)
		if err == nil {
			translated = append(translated, trap.Case)
		}
		if !trap.Optional && ((err == nil) != (trap.Refusal == "") || err != nil && !strings.Contains(err.Error(), trap.Refusal)) {
			problems = append(problems, fmt.Errorf("%s: expected %s, got %v", trap.Name, cmp.Or(trap.Refusal, "no refusal"), err))
		}
	}
	outcomes, err := trial.OnHost(translated)
	if err != nil {
		return errors.Join(append(problems, err)...)
	}
	for i, c := range translated {
		problems = append(problems, c.Compare(outcomes[i]))
	}
	fmt.Println(len(translated), "operators were translated")
	return errors.Join(problems...)
}
