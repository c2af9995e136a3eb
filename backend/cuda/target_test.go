package cuda

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warpvec/warpvec/internal/nvrtc"
)

func TestAGPUNewerThanTheCompilerGetsPTX(t *testing.T) {
	known := []int{75, 80, 90}
	assert.Equal(t, nvrtc.Target{Architecture: 80}, nearestTarget(known, 80))
	assert.Equal(t, nvrtc.Target{Architecture: 80, Portable: true}, nearestTarget(known, 89))
	assert.Equal(t, nvrtc.Target{Architecture: 90, Portable: true}, nearestTarget(known, 120))
}
