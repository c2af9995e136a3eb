package lower

import (
	"fmt"
	"go/token"
	"hash/fnv"
	"sync"

	"github.com/warpvec/warpvec/internal/translate/source"
)

// Panic is a site: a position at which an operator may panic, and the cause.
type Panic struct {
	File  string
	Line  int
	Cause string
}

var sites sync.Map // From uint32 to Panic.

// PanicAt returns the site whose number a kernel reported.
func PanicAt(site uint32) (Panic, bool) {
	found, ok := sites.Load(site)
	p, _ := found.(Panic)
	return p, ok
}

// site returns p's number, which is positive as an int32. It is a hash and not a count, so that an operator has the
// same C++ in every process, whatever else was translated. After a collision it hashes again.
func (p Panic) site() uint32 {
	hash := fnv.New32a()
	for {
		fmt.Fprint(hash, p)
		if site := hash.Sum32() >> 1; site != 0 {
			if owner, _ := sites.LoadOrStore(site, p); owner == p {
				return site
			}
		}
	}
}

// panicIf emits a check that faults if the C++ condition is true. With an empty condition, it always faults.
func (f *function) panicIf(condition string, pos token.Pos, cause string) {
	position := source.Position(f.position(pos))
	site := Panic{position.Filename, position.Line, cause}.site()
	statements := fmt.Sprintf("fault.site = %#x; %s", site, f.faultReturn())
	if condition != "" {
		statements = fmt.Sprintf("if (%s) { %s }", condition, statements)
	}
	f.emit("%s  // Panics on line %d.", statements, position.Line)
}

// faultReturn returns the statement that leaves the function after a fault.
func (f *function) faultReturn() string {
	f.cost += expensive
	f.faults = true
	if len(f.results) == 0 {
		return "return;"
	}
	return "return {};"
}
