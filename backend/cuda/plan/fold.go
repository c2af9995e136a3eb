package plan

import (
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
)

// Fold is an associative operator, and optionally a range whose one element is the initial value.
type Fold struct {
	Init     *ranges.Node
	Operator any

	InitOnlyIfEmpty bool // For Reduce: whether Init is only the result for no elements.
}

// Single returns the range whose one element is f(0). It takes far less time to make than a range that the CPU can read too.
func Single(element reflect.Type, f any) *ranges.Node {
	return mapped(element, f, countingUp(reflect.TypeFor[int](), 1))
}

// fold adds the members init and f.
func (l *Launch) fold(f Fold) {
	l.optional("init", f.Init, reading)
	l.operator("f", f.Operator)
}

// maxCombinedSize limits the use of local memory: a thread holds a few sums, and the driver reserves that for as many
// threads as the GPU can hold.
const maxCombinedSize = 2<<10 + 8 // With room for ArgMin's index.

// canCombine reports whether the values can be reduced or scanned. If not, the plan has failed.
func (p *Plan) canCombine(values *ranges.Node) bool {
	if values.Size() > maxCombinedSize {
		p.fail(fmt.Errorf("%w: %v has %d bytes, and a GPU reduces and scans elements of up to 2 KiB",
			errs.TooLarge, values.Element, values.Size()))
	}
	return p.err == nil
}
