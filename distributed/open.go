package distributed

import (
	"errors"
	"fmt"
	"os"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/mpi"
)

// Open makes this process a rank. Under mpirun, mpiexec or srun it starts MPI, which a process can do once. Started plainly, the
// process is the only rank, and needs no MPI.
//
// The ranks on a node take its GPUs in turn, or its CPU if it has none. WARPVEC_DEVICE overrules that if it is "cpu" or "cuda:N".
// Data goes between GPUs through NCCL where that loads, and otherwise through the host and MPI. The libraries are loaded now:
// WARPVEC_MPI and WARPVEC_NCCL may name their files. If no MPI loads, or it does not suit the launcher, the error is
// device.ErrUnavailable.
//
// Close the Comm before the program ends, or the launcher takes it to have died.
func Open() (*Comm, error) {
	c, err := open()
	return c, named("Open", err)
}

func open() (*Comm, error) {
	launcher, isLaunched := mpi.FindLauncher()
	if !isLaunched {
		dev, err := device.Open("auto")
		if err != nil {
			return nil, err
		}
		return &Comm{size: 1, dev: dev, network: localNetwork{&process{devices: []*device.Device{dev}}, 0}, release: dev.Close}, nil
	}

	world, err := mpi.Init(launcher)
	if err != nil {
		return nil, err
	}
	network := &mpiNetwork{World: world}
	c := &Comm{rank: world.Rank, size: world.Size, network: network}
	c.release = func() (err error) {
		defer world.Finalize()
		if c.dev != nil {
			err = errors.Join(network.closeNCCL(c.dev), c.dev.Close())
		}
		return err
	}
	c.dev, err = device.Open(deviceFor(world.NodeRank))
	if world.Size > maxRanks {
		err = fmt.Errorf("%w: %d ranks, and the most is %d", errs.TooLarge, world.Size, maxRanks)
	}
	if _, err := c.agree(status{call: "Open", failure: err}); err != nil {
		return nil, errors.Join(err, c.release())
	}
	network.startNCCL(c)
	return c, nil
}

// deviceFor returns the name of the device for a rank on its node.
func deviceFor(nodeRank int) string {
	chosen := os.Getenv("WARPVEC_DEVICE")
	if chosen != "" && chosen != "auto" && chosen != "cuda" {
		return "auto"
	}
	if gpus := device.GPUs(); len(gpus) > 0 {
		return fmt.Sprint("cuda:", gpus[nodeRank%len(gpus)].Index)
	}
	return "auto"
}
