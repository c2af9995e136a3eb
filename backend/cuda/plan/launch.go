package plan

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/translate"
)

// kernelKind names a kernel template and its header.
type kernelKind struct {
	header   string
	template token
}

var launchTemplate = template("Launch")

// Launch is one kernel with its arguments. A kernel is a C++ class, and its one parameter is an object of that
// class. The two are built side by side: types go into class, which identifies the compiled code, and values
// into parameter, in the order of the class's members.
type Launch struct {
	kernelKind
	plan *Plan
	class
	Parameter []byte
	Grid      driver.Grid
	operators []*translate.Decl

	lastElement reflect.Type
	lastDecl    *translate.Decl
}

// block is what each of a kernel's blocks takes.
type block struct {
	threads     int
	resident    int // If not 0, registers are capped so that this many blocks fit on a multiprocessor.
	sharedBytes int
	// releasesEarly lets the next kernel's blocks take their places at once, to wait there. It suits a small grid.
	releasesEarly bool
}

// maxParameterSize is CUDA's limit from 12.1 on.
const maxParameterSize = 32764

// add starts a launch. The caller gives the kernel's template arguments and members, and then calls finish.
//
// This is the only way to a kernel, and it ties the two halves of dependent launch together: every kernel
// enters through Launch in base.cuh, which waits first, and the attribute is set only where that wait exists.
func (p *Plan) add(kind kernelKind) *Launch {
	n := len(p.launches)
	if n == cap(p.launches) || p.launches[:n+1][n] == nil {
		p.launches = append(p.launches, new(Launch))
	}
	p.launches = p.launches[:n+1]
	l := p.launches[n]
	l.kernelKind, l.plan, l.Parameter = kind, p, l.Parameter[:0]
	l.operators = l.operators[:0]
	l.reset(p.target.Target)

	hasWait := p.target.Architecture >= 90
	l.Grid = driver.Grid{Dependent: hasWait && p.force.DependentLaunch.Or(dependentLaunch)}
	l.open(launchTemplate)
	l.open(kind.template)
	return l
}

// finish completes the launch, or drops it if it has no blocks.
func (l *Launch) finish(blocks int, b block) {
	l.close()
	l.constants(b.threads, b.resident, oneIf(l.plan.force.EarlyRelease.Or(b.releasesEarly)))
	l.close()
	l.Grid.Blocks, l.Grid.Threads, l.Grid.SharedBytes = blocks, b.threads, b.sharedBytes
	switch p := l.plan; {
	case len(l.Parameter) > maxParameterSize:
		p.fail(l.ParameterError(maxParameterSize))
	case blocks > math.MaxInt32:
		p.fail(fmt.Errorf("%w: too many elements for one call on a GPU", errs.TooLarge))
	case blocks == 0:
		p.launches = p.launches[:len(p.launches)-1]
	}
}

// ParameterError returns the error for a parameter that is larger than limit.
func (l *Launch) ParameterError(limit int) error {
	return fmt.Errorf("%w: the call's ranges and bound values take %d bytes, and a kernel takes %d",
		errs.TooLarge, len(l.Parameter), limit)
}

// element adds an element type. Calls name the same one again and again, and a look-up takes 50 ns.
func (l *Launch) element(t reflect.Type) {
	if t != l.lastElement {
		decl, err := translate.Type(t)
		if err != nil {
			l.plan.fail(err)
			return
		}
		l.lastElement, l.lastDecl = t, decl
	}
	l.declared(l.lastDecl)
}

// operator adds f's type and the values that it holds.
func (l *Launch) operator(f any) translate.Operator {
	op, parameter, err := translate.Translate(f, l.Parameter)
	if err != nil {
		l.plan.fail(err)
		return op
	}
	l.declared(op.Decl)
	l.operators = append(l.operators, op.Decl)
	l.Parameter, l.plan.canFault = parameter, l.plan.canFault || op.CanFault
	return op
}

// words adds members of type Index.
func (l *Launch) words(values ...int) {
	for _, value := range values {
		l.address(uint64(value))
	}
}

func (l *Launch) address(address uint64) {
	l.Parameter = binary.LittleEndian.AppendUint64(l.Parameter, address)
}

// Entry is the kernel's name in a profiler: its template, and then its first few element types and operators.
func (l *Launch) Entry() string {
	const maxParts = 6
	parts := []string{"warpvec", l.template.name()}
	for _, decl := range l.decls() {
		if len(parts) < maxParts && !slices.Contains(parts, decl.Stem) {
			parts = append(parts, decl.Stem)
		}
	}
	return strings.Join(parts, "_")
}

// Source returns the CUDA that defines the kernel.
func (l *Launch) Source() string {
	return fmt.Sprintf(`%s
#include "%s"

namespace warpvec {
using Entry = %s;
static_assert(sizeof(Entry) == %d, "the host and the kernel disagree on the parameter");
static_assert(decltype(Entry::kernel)::kSharedBytes == %d, "the host and the kernel disagree on shared memory");

extern "C" __global__ void __launch_bounds__(Entry::kThreads, Entry::kResidentBlocks)
    %s(const __grid_constant__ Entry entry) { entry.enter(); }
}
`, translate.Source(l.decls()...), l.header, &l.class, len(l.Parameter), l.Grid.SharedBytes, l.Entry())
}

// Describe names the kernel in an error.
func (l *Launch) Describe() string {
	text := "the kernel " + l.template.name()
	for i, operator := range l.operators {
		text += []string{" with operator ", ", "}[min(i, 1)] + operator.Stem
	}
	return text
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
