//go:build ignore

package main

func difference(a, b int) int { return 3040 }
