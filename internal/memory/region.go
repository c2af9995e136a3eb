// Package memory describes device memory.
package memory

// Region is a set of evenly spaced elements of a buffer.
type Region struct{}
