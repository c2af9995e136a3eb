package cuda

import "github.com/warpvec/warpvec/internal/ranges"

var (
	comparatorTemplate = template("Comparator")
	naturalTemplate    = template("Natural")
	onFirstTemplate    = template("OnFirst")
	threeWayTemplate   = template("ThreeWay")
	throughTemplate    = template("Through")
)

// comparator is an operator with the adapters of order.cuh.
type comparator struct {
	f       any // If nil, the keys are numbers and their order is cmp.Less.
	form    ranges.Form
	through *ranges.Node // If set, the sorted elements are indices into this.
}

func (l *launch) comparator(c comparator) {
	l.open(comparatorTemplate)
	if c.through != nil {
		l.open(throughTemplate)
		l.nest(c.through, reading, nil)
	}
	adapter := [...]token{ranges.ThreeWay: threeWayTemplate, ranges.LessOnFirst: onFirstTemplate}[c.form]
	if c.form != ranges.Less {
		l.open(adapter)
	}
	total := true
	if c.f == nil {
		l.open(naturalTemplate)
		l.words(0)
		l.close()
	} else {
		total = l.operator(c.f).Total
	}
	if c.form != ranges.Less {
		l.close()
	}
	if c.through != nil {
		l.close()
	}
	l.constants(oneIf(total && c.through == nil))
	l.close()
}
