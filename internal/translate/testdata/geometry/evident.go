package geometry

import "os"

type Weight float32

// Weighted captures variables whose values, but not types, come from a package that is not registered.
func Weighted() func(x, y Weight) Weight {
	n := len(os.Args)
	w := Weight(len(os.Args))
	return func(x, y Weight) Weight { return max(x*w, Weight(n)*y) }
}
