package traps

import (
	"cmp"
	"runtime"

	"github.com/warpvec/warpvec/ops"
	lib "github.com/warpvec/warpvec/scratch/lib.v2"
	"github.com/warpvec/warpvec/scratch/lined"
	"github.com/warpvec/warpvec/scratch/partial"
	"github.com/warpvec/warpvec/scratch/unregistered"
)

func difference(a, b int) int { return a - b }

var atPackageLevel = func(a, b int) int { return a ^ b }

func both[F, G any](f F, g G) (F, G) { return f, g }

func literals() []Trap {
	first, second := both(func(a, b int) int { return a + b }, func(a, b int) int { return a * b })
	wide, narrow := both(func(a, b int) int { return a + b }, func(a, b int8) int8 { return a * b })
	outer := func(a, b int) int {
		inner := func(a, b int) int { return a - b }
		return inner(b, a) * 2
	}
	return []Trap{
		refuse("2 functions on this line", first),
		refuse("2 functions on this line", second),
		accept("one of two signatures", wide),
		accept("the other", narrow),
		accept("a literal that starts with another", outer),
		accept("a literal that starts with an inlined call", func(a, b int) int {
			return difference(a, b)
		}),
		accept("at package level", atPackageLevel),
		accept("inlined from a registered package", lib.Offset(3)),
		accept("declared in a package with a dot in its path", lib.Average),
		refuse("not part of a registered package", unregistered.Sum()),
	}
}

func wrappers[T int32 | float32]() []Trap {
	plus, literal := both(ops.Plus[T], func(a, b T) T { return a - b })
	least, most := both(ops.Min[T], ops.Max[T])
	unknown, beside := both(unregistered.Product[T], func(a, b T) T { return a - b })
	sum, less := both(ops.Plus[T], func(a, b T) bool { return a > b })
	var inferred func(a, b T) int = cmp.Compare
	return []Trap{
		refuse("2 functions on this line", plus),
		refuse("2 functions on this line", literal),
		refuse("2 functions on this line", least),
		refuse("2 functions on this line", most),
		refuse("2 functions on this line", unknown),
		refuse("2 functions on this line", beside),
		accept("a wrapper", sum),
		accept("a literal beside a wrapper", less),
		accept("a wrapper without type arguments", inferred),
		accept("a generic method value", box[T]{7}.times),
		accept("a generic method expression", box[T].plus),
	}
}

type box[T ops.Number] struct{ x T }

func (b box[T]) times(x, y T) T { return b.x*x + y }
func (b box[T]) plus(x T) T     { return b.x + x }

func through[T ops.Number](a, b int) int { return int(T(a)) + b }

func hidden[T ops.Number]() func(a, b int) int {
	return func(a, b int) int { return int(T(a)) + b }
}

type (
	up   int
	down int
)

func (a up) before(b up) bool     { return a < b }
func (a down) before(b down) bool { return a > b }

type ordered[T any] interface{ before(T) bool }

// These share their code, since they have one underlying type.
func before[T ordered[T]](a, b T) bool { return a.before(b) }

type (
	one    struct{}
	two    struct{}
	number interface{ value() int }
	twin   struct{ one }
)

func (one) value() int { return 1 }
func (two) value() int { return 2 }

func scale[T number](x T, k int) int { return x.value() * k }

func generics() []Trap {
	global := refuse("twin that may be local", scale[twin])
	type twin struct{ two }
	return []Trap{
		refuse("T, which does not follow", through[int8]),
		refuse("T, which does not follow", hidden[uint8]()),
		accept("one instance of a shape", before[up]),
		accept("another", before[down]),
		global,
		refuse("twin that may be local", scale[twin]),
		refuse("not declared at the top", struct{ up }.before),
	}
}

func files() []Trap {
	return []Trap{
		// Test files and files for other builds declare min, max and real.
		accept("what files are in the build", func(a, b int) int { return min(a, b) + max(a, b)*2 + int(real(3)) }),
		accept("a file with CRLF and a byte order mark", savedOnWindows()),
		refuse("not given the whole package", partial.Least),
		refuse("not given the whole package", func(a, b int) int { return partial.Least(a, b) }),
		refuse("line directive", lined.Honest()),
		refuse("cannot run on a GPU", lined.Disguised()),
		accept("an old language version", oldLoops),
		refuse("Go 1.21 or older", oldCapture()),
	}
}

type scaler struct{ k, unused int }

func (s scaler) apply(a, b int) int { return s.k*a + b }

type wrapped struct {
	tag int
	scaler
}

type applier interface{ apply(a, b int) int }

func methods() []Trap {
	w := &wrapped{1, scaler{k: 2}}
	return []Trap{
		accept("a method value", scaler{k: 5}.apply),
		accept("a promoted method value", w.apply),
		refuse("method of an interface", applier(w).apply),
	}
}

// bound makes garbage between bound operators, so that later ones have the addresses of earlier ones.
func bound() []Trap {
	var traps []Trap
	for k := range 3000 {
		f := ops.Bind2(scaler{k: k}, scaler.apply)
		if k%2 == 0 {
			f = ops.Bind2(scaler{k: k}, func(s scaler, a, b int) int { return s.k - a*b })
		}
		if err := ops.Check(f); err != nil || k%501 == 0 {
			traps = append(traps, accept("bound", f))
			runtime.GC()
		}
	}
	return traps
}

func identification() []Trap {
	var traps []Trap
	for _, group := range [][]Trap{literals(), wrappers[int32](), wrappers[float32](), generics(), files(), methods(), bound()} {
		traps = append(traps, group...)
	}
	return traps
}
