package cpu

import (
	"encoding/binary"
	"reflect"
	"sync"

	"golang.org/x/exp/constraints"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/vectorfold"
)

// Each of these types stands for a standard operator that is associative and commutative. Go compiles a generic function apart for
// each underlying type, so the switch in combine is decided before the program runs.
type (
	plus       [1]byte
	multiplies [2]byte
	least      [3]byte
	greatest   [4]byte
	bitAnd     [5]byte
	bitOr      [6]byte
	bitXor     [7]byte

	operator interface {
		plus | multiplies | least | greatest | bitAnd | bitOr | bitXor
	}
	number interface {
		constraints.Integer | constraints.Float
	}
)

func combine[T number](operator int, a, b T) T {
	switch operator {
	case len(plus{}):
		return a + b
	case len(multiplies{}):
		return a * b
	case len(least{}):
		return min(a, b)
	case len(greatest{}):
		return max(a, b)
	case len(bitAnd{}):
		return T(uint64(a) & uint64(b))
	case len(bitOr{}):
		return T(uint64(a) | uint64(b))
	}
	return T(uint64(a) ^ uint64(b))
}

// foldNumbers keeps four totals, so that no operation waits for the one before.
func foldNumbers[O operator, T number](total, values []T) {
	var op O
	sum, rest := values[0], values[1:]
	if isFloat := T(1)/2 != 0; isFloat && (len(op) == len(least{}) || len(op) == len(greatest{})) {
		// NaNs and zeros make min and max slow, so a test first passes over four floats that cannot matter.
		for ; len(rest) > 4; rest = rest[4:] {
			a, b, c, d := rest[0], rest[1], rest[2], rest[3]
			if len(op) == len(least{}) && a > sum && b > sum && c > sum && d > sum ||
				len(op) == len(greatest{}) && a < sum && b < sum && c < sum && d < sum {
				continue
			}
			sum = combine(len(op), sum, combine(len(op), combine(len(op), a, b), combine(len(op), c, d)))
		}
	} else if len(values) >= 4 {
		b, c, d := values[1], values[2], values[3]
		for rest = values[4:]; len(rest) > 8; rest = rest[8:] {
			sum, b = combine(len(op), sum, rest[0]), combine(len(op), b, rest[1])
			c, d = combine(len(op), c, rest[2]), combine(len(op), d, rest[3])
			sum, b = combine(len(op), sum, rest[4]), combine(len(op), b, rest[5])
			c, d = combine(len(op), c, rest[6]), combine(len(op), d, rest[7])
		}
		sum = combine(len(op), combine(len(op), sum, b), combine(len(op), c, d))
	}
	for _, x := range rest {
		sum = combine(len(op), sum, x)
	}
	total[0] = sum
}

func scanNumbers[O operator, T number](out, values []T, heads flags) {
	var op O
	out = out[:len(values)]
	sum := values[0]
	out[0] = sum
	if heads == nil {
		i := 1
		if len(op) == len(plus{}) && reflect.TypeFor[T]().Size() == 1 {
			i += sumBytes(memory.Bytes(out[1:]), memory.Bytes(values[1:]), byte(sum))
			sum = out[i-1]
		}
		for ; i < len(values)-3; i += 4 { // Only one operation in four waits for the one before.
			to, x := (*[4]T)(out[i:i+4:i+4]), (*[4]T)(values[i:i+4:i+4])
			a := x[0]
			b := combine(len(op), a, x[1])
			c := combine(len(op), b, x[2])
			d := combine(len(op), c, x[3])
			to[0], to[1], to[2] = combine(len(op), sum, a), combine(len(op), sum, b), combine(len(op), sum, c)
			sum = combine(len(op), sum, d)
			to[3] = sum
		}
		for ; i < len(values); i++ {
			sum = combine(len(op), sum, values[i])
			out[i] = sum
		}
		return
	}
	heads = heads[:len(values)]
	for i := 1; i < len(values); i++ {
		x := values[i]
		sum = combine(len(op), sum, x)
		if heads[i] != 0 {
			sum = x
		}
		out[i] = sum
	}
}

// sumBytes writes the running sums of the values that fill words, starting from sum, and returns how many those are.
func sumBytes(out, values []byte, sum byte) (done int) {
	// A word is taken as four lanes of 16 bits, in which the sums cannot overflow.
	const lows, ones = 0x00ff00ff00ff00ff, 0x0001000100010001
	before := uint64(sum) * ones
	for ; done+8 <= len(values); done += 8 {
		word := binary.LittleEndian.Uint64(values[done : done+8 : done+8])
		even, odd := word&lows, word>>8&lows
		within := (even + odd) * ones
		throughOdd := before + within
		binary.LittleEndian.PutUint64(out[done:done+8:done+8], throughOdd&lows<<8|(throughOdd-odd)&lows)
		before = (before + within>>48*ones) & lows
	}
	return done
}

func prependNumbers[O operator, T number](out, values, prefix []T) {
	var op O
	out = out[:len(values)]
	first, i := prefix[0], 0
	for ; i < len(values)-3; i += 4 {
		to, x := (*[4]T)(out[i:i+4:i+4]), (*[4]T)(values[i:i+4:i+4])
		to[0], to[1] = combine(len(op), first, x[0]), combine(len(op), first, x[1])
		to[2], to[3] = combine(len(op), first, x[2]), combine(len(op), first, x[3])
	}
	for ; i < len(values); i++ {
		out[i] = combine(len(op), first, values[i])
	}
}

// rawLoops returns the loops of the operator of that name, with the numbers given as their bytes.
func rawLoops[O operator, T number](name string) loops[byte] {
	fold, prepend := foldNumbers[O, T], prependNumbers[O, T]
	if instruction, ok := vectorfold.Find(name, reflect.TypeFor[T]()); ok {
		fold, prepend = foldByVectors[O, T](instruction), prependByVectors[O, T](instruction)
	}
	return loops[byte]{
		fold: func(total, values []byte) { fold(memory.As[T](total), memory.As[T](values)) },
		scan: func(out, values []byte, heads flags) { scanNumbers[O](memory.As[T](out), memory.As[T](values), heads) },
		prepend: func(out, values, prefix []byte) {
			prepend(memory.As[T](out), memory.As[T](values), memory.As[T](prefix))
		},
	}
}

// wholeRows returns the bytes of as many values as fill rows, and the values that are left.
func wholeRows[T number](values []T) (rows []byte, rest []T) {
	all := memory.Bytes(values)
	end := len(all) &^ (vectorfold.RowBytes - 1)
	return all[:end], memory.As[T](all[end:])
}

func foldByVectors[O operator, T number](instruction vectorfold.Instruction) func(total, values []T) {
	return func(total, values []T) {
		var op O
		rows, rest := wholeRows(values)
		if len(rows) == 0 {
			foldNumbers[O](total, values)
			return
		}
		word := [1]uint64{instruction.Fold(rows)}
		foldNumbers[O](total, memory.As[T](memory.Bytes(word[:])))
		sum := total[0]
		for _, x := range rest {
			sum = combine(len(op), sum, x)
		}
		total[0] = sum
	}
}

func prependByVectors[O operator, T number](instruction vectorfold.Instruction) func(out, values, prefix []T) {
	return func(out, values, prefix []T) {
		rows, rest := wholeRows(values)
		if len(rows) > 0 {
			var word [1]uint64
			setAll(memory.As[T](memory.Bytes(word[:])), prefix[0])
			instruction.Prepend(memory.Bytes(out), rows, word[0])
		}
		prependNumbers[O](out[len(values)-len(rest):], rest, prefix)
	}
}

func numberCombiners[T number]() map[string]loops[byte] {
	return map[string]loops[byte]{
		"Plus": rawLoops[plus, T]("Plus"), "Multiplies": rawLoops[multiplies, T]("Multiplies"),
		"Min": rawLoops[least, T]("Min"), "Max": rawLoops[greatest, T]("Max"),
	}
}

func integerCombiners[T constraints.Integer]() map[string]loops[byte] {
	all := numberCombiners[T]()
	all["BitAnd"], all["BitOr"], all["BitXor"] = rawLoops[bitAnd, T]("BitAnd"), rawLoops[bitOr, T]("BitOr"), rawLoops[bitXor, T]("BitXor")
	return all
}

// standardCombiners holds the loops by the kind of their operands and by their operator's name in package ops. It is built on first
// use, so that a program that never combines on the CPU does not wait for it as it starts.
var standardCombiners = sync.OnceValue(func() map[reflect.Kind]map[string]loops[byte] {
	return map[reflect.Kind]map[string]loops[byte]{
		reflect.Int: integerCombiners[int](), reflect.Uint: integerCombiners[uint](),
		reflect.Int8: integerCombiners[int8](), reflect.Uint8: integerCombiners[uint8](),
		reflect.Int16: integerCombiners[int16](), reflect.Uint16: integerCombiners[uint16](),
		reflect.Int32: integerCombiners[int32](), reflect.Uint32: integerCombiners[uint32](),
		reflect.Int64: integerCombiners[int64](), reflect.Uint64: integerCombiners[uint64](),
		reflect.Float32: numberCombiners[float32](), reflect.Float64: numberCombiners[float64](),
		reflect.Bool: {"And": rawLoops[bitAnd, uint8]("BitAnd"), "Or": rawLoops[bitOr, uint8]("BitOr")},
	}
})

// standardLoops returns the loops of an operator, if it is one of those here.
func standardLoops[T any](op func(T, T) T) (loops[T], bool) {
	raw, ok := standardCombiners()[reflect.TypeFor[T]().Kind()][standardName(op)]
	if !ok {
		return loops[T]{}, false
	}
	return loops[T]{
		fold: func(total, values []T) { raw.fold(memory.Bytes(total), memory.Bytes(values)) },
		scan: func(out, values []T, heads flags) { raw.scan(memory.Bytes(out), memory.Bytes(values), heads) },
		prepend: func(out, values, prefix []T) {
			raw.prepend(memory.Bytes(out), memory.Bytes(values), memory.Bytes(prefix))
		},
	}, true
}
