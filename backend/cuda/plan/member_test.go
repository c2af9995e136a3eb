package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/backend/cuda/kernels"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// Each case gives AdjacentDifference's last three members. All have the right total size.
func TestMisplacedMembersDoNotCompile(t *testing.T) {
	compiler := needs.NVRTC(t)
	for _, c := range []struct {
		name    string
		members func(*Launch)
		want    string // In the compiler's log, or "" if the kernel must compile.
	}{
		{"right", func(l *Launch) {
			l.pointer("firsts", 0)
			l.faults()
			l.index("n", 9)
		}, ""},
		{"a pointer and a length are swapped", func(l *Launch) {
			l.index("n", 9)
			l.faults()
			l.pointer("firsts", 0)
		}, "disagree on the offset or size of n"},
		{"their values are swapped", func(l *Launch) {
			l.index("firsts", 9)
			l.faults()
			l.pointer("n", 0)
		}, "disagree on the type of firsts"},
		{"two pointers are swapped", func(l *Launch) {
			l.faults()
			l.pointer("firsts", 0)
			l.index("n", 9)
		}, "disagree on the offset or size of faults"},
		{"one member covers two", func(l *Launch) {
			l.bytes("firsts", nil, 16)
			l.index("n", 9)
		}, "disagree on the offset or size of firsts"},
		{"a name is wrong", func(l *Launch) {
			l.pointer("firsts", 0)
			l.faults()
			l.index("length", 9)
		}, `has no member "length"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, _ := planned(t, hopper, force.Paths{}, func(p *Plan) {
				l := p.add(differenceKernel)
				l.output("dst", node(vector[int32](9)))
				l.begin("results", differencesTemplate)
				l.input("src", node(vector[int32](9)))
				l.operator("op", ops.Minus[int32])
				l.end()
				l.constants(256, 1, 0)
				c.members(l)
				l.finish(1, block{threads: 256})
			})
			_, err := compiler.Compile(p.launches[0].Source(), kernels.Headers(), hopper.Target)
			if c.want == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.want)
			}
		})
	}
}

func TestNestedMembersAreNamedByTheirPath(t *testing.T) {
	pairs := iter.Zip(vector[int32](9), iter.Reverse(vector[int8](9)))
	p, _ := planned(t, hopper, force.Paths{}, func(p *Plan) { p.Transform(node(pairs), nil, node(pairs)) })
	checks := p.launches[0].memberChecks()
	assert.Contains(t, checks, "CHECK_MEMBER(dst.columns.tail.head.step, 16, 8, kIndex);")
	assert.Contains(t, checks, "CHECK_MEMBER(leaf_data[2], 96, 8, kPointer);")
}
