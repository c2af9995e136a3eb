// Package report prints whether an operator agrees with Go.
package report

import (
	"cmp"
	"fmt"

	"github.com/warpvec/warpvec/internal/testsupport/trial"
	"github.com/warpvec/warpvec/ops"
)

// On prints "name: ok", or the refusal. It panics if the translation gives a wrong result.
func On(name string, f func(a, b int) int) {
	if err := ops.Check(f); err != nil {
		fmt.Printf("%s: %v\n", name, err)
		return
	}
	c := trial.Of(name, f)
	outcomes, err := trial.OnHost([]trial.Case{c})
	if err = cmp.Or(err, c.Compare(outcomes[0])); err != nil {
		panic(err)
	}
	fmt.Printf("%s: ok\n", name)
}
