package distributed

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
)

var (
	mpich   = flag.String("mpich", "", "the `directory` in which MPICH 5 is installed, to run ranks under its launcher")
	openMPI = flag.String("openmpi", "", "the same for Open MPI")
	role    = flag.String("role", "all", "what TestAsRank does: all, huge, leave or die")
	route   = flag.String("route", "", "what TestAsRank must exchange data through, if it matters: mpi or nccl")
)

// TestAsRank is one rank of a job. Started plainly, it is the only one.
func TestAsRank(t *testing.T) {
	c, err := Open()
	require.NoError(t, err)
	defer c.Close()
	if *route != "" {
		require.Equal(t, *route == "nccl", c.network.(*mpiNetwork).nccl != nil)
	}
	isLast := c.Rank() == c.Size()-1
	switch {
	case *role == "all":
		checkEverything(t, c)
		assert.Panics(t, func() { *(*int)(nil) = 1 }, "Go's handler of SIGSEGV is to survive")
	case *role == "huge":
		checkHugeParts(t, c)
	case *role == "die" && isLast:
		os.Exit(3) //nolint:gocritic // It is to die without closing.
	case !isLast:
		assert.ErrorIs(t, errorOf(AllGather(c, iter.Counting(0, 1))), device.ErrClosed)
	}
	if *role != "leave" {
		assert.NoError(t, c.Close())
	}
	fmt.Printf("rank %d of %d is done on %v\n", c.Rank(), c.Size(), c.Device())
}

// checkHugeParts sorts descending numbers, so that each rank sends all its part, of over 2 GiB, to one other.
func checkHugeParts(t *testing.T, c *Comm) {
	const n = 1<<28 + 1<<20
	keys, err := algo.Collect(c.Device(), iter.Reverse(iter.Counting((c.Size()-1-c.Rank())*n, n)))
	require.NoError(t, err)
	require.NoError(t, Sort(c, keys))
	wrong, err := algo.Count(c.Device(), iter.Zip(keys, iter.Counting(c.Rank()*n, n)), func(p iter.Pair[int, int]) bool { return p.First != p.Second })
	require.NoError(t, err)
	assert.Zero(t, wrong)
}

// launcher starts ranks that talk over TCP on the loopback interface.
type launcher struct {
	directory string
	flags     string
	variables []string
}

func (l launcher) with(library string) launcher {
	l.variables = append([]string{"WARPVEC_MPI=" + library}, l.variables...)
	return l
}

func (l launcher) run(t *testing.T, ranks int, role string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	arguments := append(strings.Fields(l.flags), "-n", fmt.Sprint(ranks), os.Args[0], "-test.run", "TestAsRank", "-role", role)
	command := exec.CommandContext(ctx, filepath.Join(l.directory, "bin", "mpiexec"), arguments...)
	command.Env = append(append(os.Environ(), "WARPVEC_DEVICE=cpu"), l.variables...)
	command.WaitDelay = time.Second
	output, err := command.CombinedOutput()
	require.NoError(t, ctx.Err(), "the job hangs:\n%s", output)
	return string(output), err
}

func TestUnderLaunchers(t *testing.T) {
	if *mpich == "" || *openMPI == "" {
		t.Skip("it needs -mpich and -openmpi")
	}
	hydra := launcher{*mpich, "-launcher fork -hosts 127.0.0.1,127.0.0.2 -iface lo",
		[]string{"UCX_TLS=tcp,self", "UCX_NET_DEVICES=lo", "FI_PROVIDER=tcp", "FI_TCP_IFACE=lo"}}
	prte := launcher{*openMPI, "--allow-run-as-root --oversubscribe --mca pml ob1 --mca btl tcp,self --mca btl_tcp_if_include lo", nil}
	for name, l := range map[string]launcher{
		"MPICH": hydra, "MPI-5": hydra.with(filepath.Join(*mpich, "lib", "libmpi_abi.so.1")), "Open MPI": prte,
	} {
		t.Run(name, func(t *testing.T) {
			for ranks := 1; ranks <= 4; ranks++ {
				output, err := l.run(t, ranks, "all")
				require.NoError(t, err, output)
				assert.Equal(t, ranks, strings.Count(output, fmt.Sprintf("of %d is done", ranks)), output)
			}
			output, err := l.run(t, 3, "leave")
			assert.NoError(t, err, output)
			output, err = l.run(t, 3, "die")
			assert.Error(t, err, output)
		})
	}

	for _, l := range []launcher{
		hydra.with(filepath.Join(*openMPI, "lib", "libmpi.so.40")), prte.with(filepath.Join(*mpich, "lib", "libmpi.so.12")),
	} {
		output, err := l.run(t, 2, "all")
		assert.Error(t, err)
		assert.Contains(t, output, "wrong launcher")
	}
	output, err := hydra.with("/no/such/library").run(t, 2, "all")
	assert.Error(t, err)
	assert.Contains(t, output, "no MPI library loads")
}
