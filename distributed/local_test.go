package distributed

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func cpus(t testing.TB, n int) (devices []*device.Device) {
	for range n {
		devices = append(devices, rig.CPU(t))
	}
	return devices
}

func checkLocal(t *testing.T, devices []*device.Device) {
	require.NoError(t, Local(devices, func(c *Comm) error {
		checkEverything(t, c)
		stats, err := c.Device().Memory()
		assert.Zero(t, stats.InUse)
		return err
	}))
}

func TestLocal(t *testing.T) {
	for _, ranks := range []int{1, 2, 5} {
		t.Run(fmt.Sprint(ranks, " CPUs"), func(t *testing.T) { checkLocal(t, cpus(t, ranks)) })
	}
	t.Run("GPUs and a CPU", func(t *testing.T) {
		checkLocal(t, []*device.Device{rig.GPU(t, force.Paths{}), rig.CPU(t), rig.GPU(t, force.Paths{})})
	})
}

func TestARankThatLeavesFailsTheOthers(t *testing.T) {
	own := errors.New("its own failure")
	for want, leave := range map[error]func() error{
		own:              func() error { return own },
		ops.ErrPanic:     func() error { panic("a panic") },
		device.ErrClosed: func() error { return nil },
	} {
		err := Local(slices.Repeat(cpus(t, 1), 3), func(c *Comm) error {
			if c.Rank() == 1 {
				return leave()
			}
			_, err := Reduce(c, iter.Counting(0, 9), 0, ops.Plus)
			assert.ErrorContains(t, err, "rank 1")
			assert.ErrorIs(t, errorOf(AllGather(c, iter.Counting(0, 9))), device.ErrClosed)
			return err
		})
		assert.ErrorIs(t, err, want)
		assert.ErrorContains(t, err, "rank 1")
	}
}

func TestBadArgumentsOfLocalAreRefused(t *testing.T) {
	nothing := func(*Comm) error { return nil }
	for _, err := range []error{
		Local(nil, nothing), Local([]*device.Device{nil}, nothing), Local(cpus(t, 1), nil), Sort[int](nil, nil), Sort[int](&Comm{}, nil),
	} {
		assert.ErrorIs(t, err, device.ErrArgument)
	}
}

// cost is the most that a sort has taken of any rank. Its bytes are counted in parts.
type cost struct{ sent, peak, rounds float64 }

func costOfSort(t testing.TB, ranks, length int) (most cost) {
	costs := make([]cost, ranks)
	require.NoError(t, Local(cpus(t, ranks), func(c *Comm) error {
		keys, err := algo.Collect(c.Device(), iter.Tabulate(length, ops.Random{Seed: uint64(c.Rank())}.Uint64))
		if err != nil {
			return err
		}
		sortErr := Sort(c, keys)
		stats, err := c.Device().Memory()
		part := float64(8 * length)
		costs[c.Rank()] = cost{float64(c.traffic.bytes) / part, float64(stats.Peak) / part, float64(c.traffic.rounds)}
		return errors.Join(sortErr, err, keys.Close())
	}))
	for _, c := range costs {
		most = cost{max(most.sent, c.sent), max(most.peak, c.peak), max(most.rounds, c.rounds)}
	}
	return most
}

func TestASortSendsItsDataOnce(t *testing.T) {
	most := costOfSort(t, 16, 1<<17)
	assert.Less(t, most.sent, 1.05)
	assert.Less(t, most.peak, 3.0)
	assert.Less(t, most.rounds, 16.0)
}

// BenchmarkRanks sorts 16 MiB of uint64 on each rank. It takes 10 GB with the most ranks.
func BenchmarkRanks(b *testing.B) {
	for ranks := 2; ranks <= 256; ranks *= 2 {
		b.Run(fmt.Sprint(ranks), func(b *testing.B) {
			var most cost
			for b.Loop() {
				most = costOfSort(b, ranks, 1<<21)
			}
			b.ReportMetric(most.sent, "parts-sent")
			b.ReportMetric(most.peak, "parts-held")
			b.ReportMetric(most.rounds, "rounds")
		})
	}
}
