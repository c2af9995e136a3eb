package plan

import (
	"fmt"
	"math"
	"reflect"

	"github.com/warpvec/warpvec/internal/driver"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/translate"
)

// kernelTemplate is a kernel's class template, with the header that defines it.
type kernelTemplate struct {
	header   string
	template token
}

var launchTemplate = template("Launch")

// Launch is one kernel with its arguments. A kernel is a C++ class, and its one parameter is an object of that class.
// The two are built side by side. Template arguments go into the type, which identifies the compiled code, and the
// members' values go into Parameter. Each of the two must be given in the order in which C++ declares it.
type Launch struct {
	Parameter []byte
	Grid      driver.Grid

	kernelTemplate
	cxxType
	plan      *Plan
	members   []member
	scope     int32 // The member within which new ones are named, or topLevel.
	operators []*translate.Decl

	maxInlined int // The most instructions in an operator that is inlined.
	inlined    int // The instructions in all such operators so far.
	spans      int // The Spans in all the operators so far.

	// Calls name the same element type again and again, and looking one up takes 50 ns.
	lastElement reflect.Type
	lastDecl    *translate.Decl
}

// block describes each of a launch's blocks.
type block struct {
	threads     int
	resident    int // If not 0, registers are capped so that this many blocks fit on a multiprocessor.
	sharedBytes int
	// releasesEarly lets the next kernel's blocks start as soon as this kernel has, and wait for it on their
	// multiprocessors. It suits a small grid.
	releasesEarly bool
}

// maxParameterSize is CUDA's limit from 12.1 on.
const maxParameterSize = 32764

// add starts a launch. The caller gives the kernel's template arguments and members, and then calls finish.
//
// All launches start here, which keeps the two halves of programmatic dependent launch together. From sm_90 every
// kernel first waits for its predecessor (see base/launch.cuh), and only there may it be started early.
func (p *Plan) add(kernel kernelTemplate) *Launch {
	l := p.nextLaunch()
	l.kernelTemplate = kernel
	l.plan = p
	l.Parameter = l.Parameter[:0]
	l.members = l.members[:0]
	l.scope = topLevel
	l.operators = l.operators[:0]
	l.maxInlined, l.inlined, l.spans = maxInlinedOperator, 0, 0
	l.reset(p.target.Target)

	hasWait := p.target.Architecture >= 90
	l.Grid = driver.Grid{Dependent: hasWait && p.force.DependentLaunch.Or(dependentLaunch)}
	l.open(launchTemplate)
	if p.guard.flag != 0 {
		l.open(guardedTemplate)
	}
	l.open(kernel.template)
	return l
}

// nextLaunch appends a launch to the plan. It reuses one from an earlier Build if it can, so that a warm call
// allocates nothing.
func (p *Plan) nextLaunch() *Launch {
	n := len(p.launches)
	if n == cap(p.launches) || p.launches[:n+1][n] == nil {
		p.launches = append(p.launches, new(Launch))
	}
	p.launches = p.launches[:n+1]
	return p.launches[n]
}

// finish completes the launch, or drops it if it has no blocks.
func (l *Launch) finish(blocks int, b block) {
	p := l.plan
	l.close()
	if p.guard.flag != 0 {
		l.endGuarded(p.guard)
	}
	l.constants(b.threads, b.resident, oneIf(p.force.EarlyRelease.Or(b.releasesEarly)))
	l.close()
	l.Grid.Blocks, l.Grid.Threads, l.Grid.SharedBytes = blocks, b.threads, b.sharedBytes
	switch {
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

// element adds an element type as a template argument.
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

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
