package plan

import "github.com/warpvec/warpvec/internal/ranges"

var (
	flaggedTemplate   = template("Flagged")
	isSetTemplate     = template("IsSet")
	satisfiesTemplate = template("Satisfies")
	startsRunTemplate = template("StartsRun")
)

// Flagging is a range with a rule that flags some of its elements: Flagged in block/flags.cuh. The zero value has no
// range.
type Flagging struct {
	keys *ranges.Node
	rule rule
}

// rule is one of the rules in block/flags.cuh. The zero value is IsSet, which has no operator.
type rule struct {
	template     token
	operatorName string
	operator     any
}

func satisfies(f any) rule { return rule{satisfiesTemplate, "f", f} }

// GivenFlags flags the true elements of a range of bool.
func GivenFlags(flags *ranges.Node) Flagging { return Flagging{keys: flags} }

// MatchFlags flags the elements for which f is true.
func MatchFlags(keys *ranges.Node, f any) Flagging { return Flagging{keys, satisfies(f)} }

// HeadFlags flags the first element of each run of equal ones.
func HeadFlags(keys *ranges.Node, equal any) Flagging {
	return Flagging{keys, rule{startsRunTemplate, "equal", equal}}
}

// flaggedKeys adds the argument that every kernel with flags calls keys.
func (l *Launch) flaggedKeys(f Flagging) {
	l.begin("keys", flaggedTemplate)
	l.optional("range", f.keys, reading)
	l.rule("rule", f.rule)
	l.end()
}

func (l *Launch) rule(name string, r rule) {
	if r.template == 0 {
		l.placeholder(name, isSetTemplate)
		return
	}
	l.begin(name, r.template)
	l.operator(r.operatorName, r.operator)
	l.end()
}
