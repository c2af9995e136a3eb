package algo

import (
	"fmt"

	"github.com/warpvec/warpvec/backend/cpu"
	"github.com/warpvec/warpvec/backend/cuda/plan"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/ranges"
	"github.com/warpvec/warpvec/iter"
)

// compaction is a call whose output has an unknown length, which can be returned or left on the device.
type compaction struct {
	call  ranges.Call
	onGPU func(*plan.Plan)
	onCPU func(*cpu.Scratch) (int, error)
}

// length runs the call, waits, and returns the number of results.
func (c compaction) length(name string, ex device.Executor) (int, error) {
	return askLength(name, ex, c.call, c.onGPU, c.onCPU)
}

// into runs the call, which writes the number of results to the one element of count.
func (c compaction) into(name string, ex device.Executor, count iter.Range[int]) error {
	out := ranges.Of(count)
	c.call.Prefix, c.call.Partial = true, true
	c.call.Count = &out.Node
	if out.Len() != 1 {
		c.call.Refusal = fmt.Errorf("%w: the range for the count has %d elements, and must have one", errs.Length, out.Len())
	}
	return run(name, ex, c.call,
		func(p *plan.Plan) { p.AnswerInto(&out.Node, c.onGPU) },
		func(s *cpu.Scratch) error {
			n, err := c.onCPU(s)
			if err != nil {
				return err
			}
			return cpu.Fill(out, n)
		})
}
