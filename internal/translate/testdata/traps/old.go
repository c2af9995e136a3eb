//go:build go1.21

package traps

func oldLoops(a, b int) int { return a + b }
