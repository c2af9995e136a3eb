package device

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/internal/memory"
)

// Package translate tests Spans and the atomic functions in operators, on every backend.

func TestSpanOnTheCPU(t *testing.T) {
	elements := [][3]int8{{1}, {2}, {3}}
	s := Span[[3]int8]{span: memory.Span{Host: unsafe.Pointer(&elements[0]), Len: 2}}
	s.Set(1, s.At(0))
	assert.Equal(t, [][3]int8{{1}, {1}, {3}}, elements)
	assert.PanicsWithError(t, "index out of range [2] with length 2", func() { s.At(2) })
	assert.PanicsWithError(t, "index out of range [-1] with length 2", func() { s.Set(-1, [3]int8{}) })
	assert.PanicsWithError(t, "index out of range [0] with length 0", func() { Span[int]{}.At(0) })
}

func TestSpanOfAGPUCannotBeReadOnTheHost(t *testing.T) {
	s := Span[int]{span: memory.Span{Address: 1 << 40, Len: 2}}
	assert.Equal(t, 2, s.Len())
	assert.PanicsWithError(t, spanError{0, 2}.Error(), func() { s.At(0) })
	assert.Contains(t, spanError{0, 2}.Error(), "on a GPU")
}
