package callstack_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/internal/callstack"
)

func labelsFromDepth(depth int) []callstack.Label {
	if depth == 0 {
		return callstack.Labels()
	}
	return slices.Clone(labelsFromDepth(depth - 1))
}

func TestLabelsAreFoundAtAnyDepthAndOnlyOnTheirGoroutine(t *testing.T) {
	labels := []callstack.Label{1, 2, 6, 6, 1 << 40, math.MaxUint64}
	var found [][]callstack.Label
	callstack.WithAll(labels, func() {
		found = append(found, labelsFromDepth(0), labelsFromDepth(5000))
		elsewhere := make(chan []callstack.Label)
		go func() { elsewhere <- callstack.Labels() }()
		assert.Empty(t, <-elsewhere)
	})
	slices.Reverse(labels)
	assert.Equal(t, [][]callstack.Label{labels, labels}, found)
	assert.Empty(t, callstack.Labels())
}
