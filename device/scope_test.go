package device_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/standin"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func ExampleNewScope() {
	dev, _ := device.Open("auto")
	defer dev.Close()

	oddSquares := func(n int) (*device.Vector[int], error) {
		scope := device.NewScope(dev)
		defer scope.Close() // This frees odd.
		odd, err := algo.Filter(scope, iter.Counting(0, n), func(x int) bool { return x%2 == 1 })
		if err != nil {
			return nil, err
		}
		return algo.Collect(dev, iter.Map(odd, func(x int) int { return x * x }))
	}
	squares, _ := oddSquares(8)
	fmt.Println(squares.ToSlice())
	// Output: [1 9 25 49] <nil>
}

func inUse(t *testing.T, dev *device.Device) int64 {
	t.Helper()
	return must(dev.Memory()).InUse
}

func TestAScopeFreesAllThatWasMadeThroughIt(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		outside := rig.Vector(t, dev, 1, 2)
		before := inUse(t, dev)
		stream := must(dev.NewStream())
		scope := device.NewScope(stream)
		inner := device.NewScope(scope)
		v, empty, nested := rig.Vector(t, scope, 3, 4), rig.Zeros[int](t, scope, 0), rig.Vector(t, inner, 5)
		clone, grownSlice := must(v.Clone()), v.Slice(0, 1)
		require.NoError(t, grownSlice.Append(6))
		require.NoError(t, v.Resize(1000))
		require.NoError(t, rig.Zeros[int](t, scope, 9).Close())
		require.NoError(t, algo.Copy(scope, outside, clone))
		require.NoError(t, stream.Close())
		lateClone := must(clone.Clone())

		require.NoError(t, scope.Close())
		assert.Equal(t, before, inUse(t, dev))
		for _, closed := range []*device.Vector[int]{v, empty, nested, clone, grownSlice, lateClone} {
			assert.ErrorIs(t, errorOf(closed.ToSlice()), device.ErrClosed)
			assert.NoError(t, closed.Close())
		}
		assert.Equal(t, []int{3, 4}, rig.Read(t, outside))
		assert.NoError(t, scope.Close())
		assert.NoError(t, inner.Close())
	})
}

func TestAClosedScopeRefusesCallsAndKeepsFailures(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		scope := device.NewScope(dev)
		inner, v := device.NewScope(scope), rig.Vector(t, dev, 0)
		callErr := algo.Transform(inner, v, v, reciprocal)
		require.NoError(t, scope.Close())
		assert.ErrorIs(t, errors.Join(callErr, dev.Sync()), ops.ErrPanic)
		for _, closed := range []*device.Scope{scope, inner} {
			assert.ErrorIs(t, algo.Fill(closed, v, 1), device.ErrClosed)
			assert.ErrorIs(t, errorOf(device.New[int](closed, 1)), device.ErrClosed)
		}
		assert.NoError(t, algo.Fill(dev, v, 1))
	})
	for _, bad := range []*device.Scope{nil, new(device.Scope), device.NewScope(nil)} {
		assert.Nil(t, bad.Device())
		for _, err := range []error{bad.Sync(), bad.Close(), errorOf(device.New[int](bad, 1))} {
			assert.ErrorIs(t, err, device.ErrArgument)
		}
	}
}

func TestAScopeRecordsAsItsExecutorDoes(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		v := rig.Vector(t, dev, 1, 2)
		graph := must(dev.Record(func(ex device.Executor) error {
			scope := device.NewScope(ex)
			defer scope.Close()
			return algo.Reverse(scope, v)
		}))
		assert.Equal(t, []int{1, 2}, rig.Read(t, v))
		require.NoError(t, graph.Run(device.NewScope(dev)))
		assert.Equal(t, []int{2, 1}, rig.Read(t, v))
	})
}

func ExampleDevice_Info() {
	dev, _ := device.Open("cpu")
	defer dev.Close()
	fmt.Println(dev.Info().GPU, dev.Info().Name)
	// Output: false cpu
}

func ExampleGPUs() {
	name := "cpu"
	if gpus := device.GPUs(); len(gpus) > 0 {
		name = gpus[len(gpus)-1].String() // The last one, as "cuda:N".
	}
	dev, err := device.Open(name)
	fmt.Println(err, dev.Close())
	// Output: <nil> <nil>
}

func TestInfoDescribesTheGPU(t *testing.T) {
	check := func(t *testing.T) {
		dev := rig.GPU(t, force.Paths{})
		info := dev.Info()
		assert.Equal(t, info, device.GPUs()[0])
		assert.True(t, info.GPU)
		assert.Contains(t, dev.String(), fmt.Sprintf("%v (%s, sm_%d", info, info.Name, info.Architecture))
		assert.Positive(t, info.Cores)
		assert.Positive(t, info.Memory)
	}
	t.Run("cuda", check)
	standin.Build(t).Run(t, "stand-in", check)
}
