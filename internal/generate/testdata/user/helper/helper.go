// Package helper does not register its source.
package helper

func Add(a, b int) int { return a + b }
