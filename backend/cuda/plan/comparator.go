package plan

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
	ranges.Comparator
	through *ranges.Node // If set, the sorted elements are indices into this.
}

func (l *Launch) comparator(c comparator) {
	l.open(comparatorTemplate)
	if c.through != nil {
		l.open(throughTemplate)
		l.nest(c.through, reading, nil)
	}
	adapter := [...]token{ranges.ThreeWay: threeWayTemplate, ranges.LessOnFirst: onFirstTemplate}[c.Form]
	if c.Form != ranges.Less {
		l.open(adapter)
	}
	total := true
	if c.Func == nil {
		l.open(naturalTemplate)
		l.words(0)
		l.close()
	} else {
		total = l.operator(c.Func).Total
	}
	if c.Form != ranges.Less {
		l.close()
	}
	if c.through != nil {
		l.close()
	}
	l.constants(oneIf(total && c.through == nil))
	l.close()
}
