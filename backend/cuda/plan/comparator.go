package plan

import "github.com/warpvec/warpvec/internal/ranges"

var (
	comparatorTemplate = template("Comparator")
	naturalTemplate    = template("Natural")
	onFirstTemplate    = template("OnFirst")
	threeWayTemplate   = template("ThreeWay")
	indirectTemplate   = template("Indirect")
)

// comparator is the user's comparator, with what the adapters of range/comparator.cuh need. A nil Func means cmp.Less.
type comparator struct {
	ranges.Comparator
	through *ranges.Node // If set, the sorted elements are indices into this range.
}

// comparator adds a Comparator. In C++ that derives from its outermost adapter, and so has that adapter's members.
func (l *Launch) comparator(name string, c comparator) {
	l.open(comparatorTemplate)
	total := false
	if c.through == nil {
		total = l.lessThan(name, c.Comparator)
	} else {
		l.begin(name, indirectTemplate)
		l.input("range", c.through)
		l.lessThan("less", c.Comparator)
		l.end()
	}
	l.constants(oneIf(total))
	l.close()
}

// lessThan adds c, adapted to be a less-than on whole elements. It reports whether c is total: whether it can neither
// fault nor hang nor touch memory.
func (l *Launch) lessThan(name string, c ranges.Comparator) (total bool) {
	switch c.Form {
	case ranges.ThreeWay:
		l.begin(name, threeWayTemplate)
		total = l.comparison("compare", c.Func)
		l.end()
	case ranges.LessOnFirst:
		l.begin(name, onFirstTemplate)
		total = l.comparison("less", c.Func)
		l.end()
	default:
		total = l.comparison(name, c.Func)
	}
	return total
}

// comparison adds the operator f, or cmp.Less if f is nil, and reports whether it is total.
func (l *Launch) comparison(name string, f any) (total bool) {
	if f == nil {
		l.placeholder(name, naturalTemplate)
		return true
	}
	return l.operator(name, f).Total
}
