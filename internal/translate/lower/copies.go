package lower

import (
	"go/types"

	"github.com/warpvec/warpvec/internal/translate/pointsto"
)

// A variable whose address is taken might change through it, and so starts as a copy of its first value. For a table,
// every thread would then spend most of its time on that copy. So if the points-to analysis finds no write, the function
// is compiled again, with the variable as another name for the original.

// copyLimit is the size in bytes up to which a value is simply copied.
const copyLimit = 64

// largeCopy is a variable that is a copy only because its address is taken, and its object.
type largeCopy struct {
	*types.Var
	in *pointsto.Set
}

// changes reports whether a variable may ever have a second value.
func (f *function) changes(v *types.Var) bool { return f.usage.Of(v).Changes() && !f.unwritten[v] }

// noteCopy is called for each variable that has been declared.
func (f *function) noteCopy(v *types.Var, variable value) {
	t := variable.typ
	if f.changes(v) && f.usage.Of(v).Assignments == 0 && t.Size > copyLimit && t.IsAggregate() && !f.escapes(t, v.Pos()) {
		f.largeCopies = append(f.largeCopies, largeCopy{v, variable.in})
	}
}

// settleCopies reports whether all the copies are needed, and notes those that are not.
func (f *function) settleCopies() bool {
	if f.comparesPointers.IsValid() { // That can tell a copy from its original.
		return true
	}
	settled := true
	for _, c := range f.largeCopies {
		if !c.in.IsWritten() {
			f.unwritten[c.Var] = true
			settled = false
		}
	}
	return settled
}
