package cuda

import (
	"embed"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/translate"
)

//go:embed kernels/*.cuh
var kernelFiles embed.FS

var headers = sync.OnceValue(func() map[string]string {
	texts := map[string]string{}
	files, _ := fs.ReadDir(kernelFiles, "kernels") // Embedded files cannot fail to be read.
	for _, file := range files {
		text, _ := kernelFiles.ReadFile("kernels/" + file.Name())
		texts[file.Name()] = string(text)
	}
	return texts
})

// kernelKind names a kernel template and its header.
type kernelKind struct {
	header   string
	template token
}

var launchTemplate = template("Launch")

// launch is one kernel with its arguments. A kernel is a C++ class, and its one parameter is an object of that
// class. The two are built side by side: types go into class, which identifies the compiled code, and values
// into parameter, in the order of the class's members.
type launch struct {
	kernelKind
	plan *Plan
	class
	parameter []byte
	grid      driver.Grid
	kernel    kernel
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
func (p *Plan) add(kind kernelKind) *launch {
	n := len(p.launches)
	if n == cap(p.launches) || p.launches[:n+1][n] == nil {
		p.launches = append(p.launches, new(launch))
	}
	p.launches = p.launches[:n+1]
	l := p.launches[n]
	l.kernelKind, l.plan, l.parameter = kind, p, l.parameter[:0]
	l.operators = l.operators[:0]
	l.reset(p.target.Target)

	hasWait := p.target.Architecture >= 90
	l.grid = driver.Grid{Dependent: hasWait && p.force.DependentLaunch.Or(dependentLaunch)}
	l.open(launchTemplate)
	l.open(kind.template)
	return l
}

// finish completes the launch, or drops it if it has no blocks.
func (l *launch) finish(blocks int, b block) {
	l.close()
	l.constants(b.threads, b.resident, oneIf(l.plan.force.EarlyRelease.Or(b.releasesEarly)))
	l.close()
	l.grid.Blocks, l.grid.Threads, l.grid.SharedBytes = blocks, b.threads, b.sharedBytes
	switch p := l.plan; {
	case len(l.parameter) > maxParameterSize:
		p.fail(l.parameterError(maxParameterSize))
	case blocks > math.MaxInt32:
		p.fail(fmt.Errorf("%w: too many elements for one call on a GPU", errs.TooLarge))
	case blocks == 0:
		p.launches = p.launches[:len(p.launches)-1]
	}
}

func (l *launch) parameterError(limit int) error {
	return fmt.Errorf("%w: the call's ranges and bound values take %d bytes, and a kernel takes %d",
		errs.TooLarge, len(l.parameter), limit)
}

// element adds an element type. Calls name the same one again and again, and a look-up takes 50 ns.
func (l *launch) element(t reflect.Type) {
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
func (l *launch) operator(f any) translate.Operator {
	op, parameter, err := translate.Translate(f, l.parameter)
	if err != nil {
		l.plan.fail(err)
		return op
	}
	l.declared(op.Decl)
	l.operators = append(l.operators, op.Decl)
	l.parameter, l.plan.canFault = parameter, l.plan.canFault || op.CanFault
	return op
}

// words adds members of type Index.
func (l *launch) words(values ...int) {
	for _, value := range values {
		l.address(uint64(value))
	}
}

func (l *launch) address(address uint64) {
	l.parameter = binary.LittleEndian.AppendUint64(l.parameter, address)
}

// entry is the kernel's name in a profiler: its template, and then its first few element types and operators.
func (l *launch) entry() string {
	const maxParts = 6
	parts := []string{"warpvec", l.template.name()}
	for _, decl := range l.decls() {
		if len(parts) < maxParts && !slices.Contains(parts, decl.Stem) {
			parts = append(parts, decl.Stem)
		}
	}
	return strings.Join(parts, "_")
}

func (l *launch) source() string {
	return fmt.Sprintf(`%s
#include "%s"

namespace warpvec {
using Entry = %s;
static_assert(sizeof(Entry) == %d, "the host and the kernel disagree on the parameter");
static_assert(decltype(Entry::kernel)::kSharedBytes == %d, "the host and the kernel disagree on shared memory");

extern "C" __global__ void __launch_bounds__(Entry::kThreads, Entry::kResidentBlocks)
    %s(const __grid_constant__ Entry entry) { entry.enter(); }
}
`, translate.Source(l.decls()...), l.header, &l.class, len(l.parameter), l.grid.SharedBytes, l.entry())
}

// describe names the kernel in an error.
func (l *launch) describe() string {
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
