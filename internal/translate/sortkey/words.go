package sortkey

import (
	"math"
	"math/bits"

	"github.com/warpvec/warpvec/internal/translate/formula"
	"github.com/warpvec/warpvec/internal/translate/shape"
)

// pack joins adjacent keys into words of up to 8 bytes.
func pack(keys []Word) (words []Word) {
	var group []Word
	size := 0
	for _, key := range keys {
		key.Term = narrowed(key.Term)
		if size+key.Type().Size > 8 {
			words = append(words, join(group, size))
			group, size = nil, 0
		}
		group = append(group, key)
		size += key.Type().Size
	}
	return append(words, join(group, size))
}

// narrowed returns a number that sorts as the key does, without the conversions that only make it wider.
func narrowed(key formula.Term) formula.Term {
	n := key.Node()
	if n.Op == formula.Convert {
		from := n.Operands[0].Type()
		keepsOrder := from.Kind == n.Type.Kind || from.Kind == shape.Uint && n.Type.Kind == shape.Int
		if keepsOrder && from.Size < n.Type.Size {
			return narrowed(n.Operands[0])
		}
	}
	if n.Type == formula.Bool {
		return formula.As(formula.Bitcast, formula.Bool.Unsigned(), key)
	}
	return key
}

// join returns the word for keys that have so many bytes in all.
func join(keys []Word, size int) Word {
	if len(keys) == 1 {
		return keys[0]
	}
	t := formula.Type{Kind: shape.Uint, Size: 1 << bits.Len(uint(size-1))}
	word := formula.Integer(t, 0)
	for _, key := range keys {
		word = formula.Binary(formula.ShiftLeft, word, formula.Integer(formula.Uint, uint64(key.Type().Bits())))
		word = formula.Binary(formula.Or, word, formula.As(formula.Convert, t, key.rank()))
	}
	return Word{Term: word}
}

// rank returns the unsigned number that package radix makes of a key of up to 4 bytes.
func (w Word) rank() formula.Term {
	t := w.Type().Unsigned()
	rank, sign := formula.As(formula.Bitcast, t, w.Term), formula.Integer(t, 1<<(t.Bits()-1))
	switch w.Type().Kind {
	case shape.Int:
		rank = formula.Binary(formula.Xor, rank, sign)
	case shape.Float:
		magnitude := formula.Binary(formula.And, rank, formula.Integer(t, math.MaxInt32))
		rank = formula.Choose(isLess(rank, sign), formula.Binary(formula.Add, sign, magnitude), formula.Binary(formula.Sub, sign, magnitude))
		rank = formula.Choose(formula.Binary(formula.Equal, w.Term, w.Term), rank, zeroLike(rank))
	}
	if w.Descending {
		rank = formula.Binary(formula.Xor, rank, formula.Integer(t, math.MaxUint64))
	}
	return rank
}
