//go:build go1.21

package traps

func oldLoops(a, b int) int { return a + b }

func oldCapture() (f operator) {
	for _, x := range []int{1, 2} {
		f = func(a, b int) int { return a + x }
	}
	return f
}
