package lower

import (
	"fmt"
	"go/token"
	"hash/fnv"
	"sync"

	"github.com/warpvec/warpvec/internal/translate/source"
)

// Panic is a place where an operator may panic.
type Panic struct {
	File  string
	Line  int
	Cause string
}

var sites sync.Map // From uint32 to Panic.

// PanicAt returns what a site that a kernel reported stands for.
func PanicAt(site uint32) (Panic, bool) {
	found, ok := sites.Load(site)
	p, _ := found.(Panic)
	return p, ok
}

// site returns p's number, which is positive as an int32. It is a hash, so that it does not depend on what else has
// been translated, and the same operator is the same text in every process.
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

// panicIf emits a check. With an empty condition, the panic is certain.
func (f *frame) panicIf(condition string, pos token.Pos, cause string) {
	position := source.Position(f.position(pos))
	site := Panic{position.Filename, position.Line, cause}.site()
	statements := fmt.Sprintf("fault.site = %#x; %s", site, f.giveUp())
	if condition != "" {
		statements = fmt.Sprintf("if (%s) { %s }", condition, statements)
	}
	f.emit("%s  // Panics on line %d.", statements, position.Line)
}

// giveUp returns the statement that leaves the function after a fault.
func (f *frame) giveUp() string {
	f.cost += dear
	if f.faults = true; len(f.results) == 0 {
		return "return;"
	}
	return "return {};"
}
