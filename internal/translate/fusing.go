package translate

// MayDifferByFusing reports whether the func f may round differently from its translation, because Go fuses
// multiply-adds in this program and f multiplies floats. Dividing counts too, since Go may multiply by a reciprocal.
func MayDifferByFusing(f any) bool {
	var room [maxInlineBases]pointer
	tr, _ := find(f, needFunctor, room[:0])
	return tr.err == nil && tr.functor.MultipliesFloats && GoFuses()
}

// GoFuses reports whether this program was compiled to fuse multiply-adds, as on arm64 and with GOAMD64=v3. It computes
// a sum that is zero only if the product is rounded first.
func GoFuses() bool { return squarePlus(1+0x1p-30, -1-0x1p-29) != 0 }

//go:noinline
func squarePlus(x, y float64) float64 { return x*x + y }
