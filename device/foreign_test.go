package device_test

import (
	"cmp"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/ops"
)

func ignoreLoan(uintptr, []uintptr) error { return nil }

// Another Device plays the foreign library: it knows only the addresses and the stream. examples/cublas uses a real one.
func TestLendingAndWrapping(t *testing.T) {
	dev, library := rig.GPU(t, force.Paths{}), rig.GPU(t, force.Paths{})
	src, dst := rig.Vector(t, dev, 0, 0, 1, 2), rig.Zeros[int](t, dev, 2)
	require.NoError(t, algo.Transform(dev, src, src, increment))
	require.NoError(t, device.Lend(rig.Stream(t, dev), func(stream uintptr, addresses []uintptr) error {
		assert.ErrorIs(t, errorOf(dst.ToSlice()), device.ErrArgument, "it would wait for itself")
		s, err := library.WrapStream(stream)
		require.NoError(t, err)
		out, outErr := device.Wrap[int](s, addresses[0], 2)
		in, inErr := device.Wrap[int](s, addresses[1], 2)
		require.NoError(t, cmp.Or(outErr, inErr))

		assert.ErrorIs(t, errorOf(device.Wrap[int](s, addresses[0], 1<<40)), device.ErrOutOfRange)
		assert.ErrorIs(t, errorOf(device.Wrap[int](s, addresses[0]+8, 1)), device.ErrArgument)
		assert.Zero(t, memoryOf(t, library).InUse)
		if err := algo.Transform(s, out, in, reciprocal); err != nil {
			return err
		}
		if err := out.Close(); err != nil {
			return err
		}
		if err := in.Close(); err != nil {
			return err
		}
		return s.Close()
	}, dst.ForWriting(), src.Slice(2, 4).ForReading()))
	assert.Equal(t, []int{30, 20}, rig.Read(t, dst))

	own := errors.New("own")
	failing := func(uintptr, []uintptr) error { return own }
	assert.ErrorIs(t, device.Lend(dev, failing, dst.ForWriting(), src.ForReading()), own)
	assert.ErrorIs(t, errorOf(dst.ToSlice()), own)
	assert.ErrorIs(t, device.Lend(dev, ignoreLoan, dst.ForReading()), own)
	assert.Equal(t, []int{1, 1, 2, 3}, rig.Read(t, src))
}

func TestTheDefaultStreamCanBeWrapped(t *testing.T) {
	s, err := rig.GPU(t, force.Paths{}).WrapStream(0)
	require.NoError(t, err)
	v := rig.Vector(t, s, 2, 1)
	require.NoError(t, algo.MergeSort(s, v, ops.Less))
	assert.Equal(t, []int{1, 2}, rig.Read(t, v))
}

func TestBadLoans(t *testing.T) {
	rig.Both(t, func(t *testing.T, dev *device.Device) {
		const perThreadStream = 2
		for i, err := range []error{
			device.Lend(nil, ignoreLoan), device.Lend(dev, nil), device.Lend(dev, ignoreLoan, device.Loan{}),
			device.Lend(dev, ignoreLoan, (*device.Vector[int])(nil).ForReading()),
			errorOf(device.Wrap[int](dev, 0, 1)), errorOf(device.Wrap[int](dev, 4096, 1)),
			errorOf(dev.WrapStream(perThreadStream)), device.Lend(rig.CPU(t), ignoreLoan),
		} {
			assert.ErrorIs(t, err, device.ErrArgument, "case %d", i)
		}
		if rig.Backend(dev) != nil {
			onCPU := rig.Vector(t, rig.CPU(t), 1)
			assert.ErrorIs(t, device.Lend(dev, ignoreLoan, onCPU.ForReading()), device.ErrWrongDevice)
			_, err := dev.Record(func(ex device.Executor) error { return device.Lend(ex, ignoreLoan) })
			assert.ErrorIs(t, err, device.ErrNotRecordable)
		}
	})
}
