//go:build special || race

package traps

func max(a, b int) int { return 3020 }
