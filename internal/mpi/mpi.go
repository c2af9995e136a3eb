// Package mpi loads an MPI library at run time, and makes the few calls that package distributed needs. It knows the ABIs of
// MPICH, of Open MPI and of MPI-5.
//
// MPI's errors are left fatal, as they are by default: ranks that cannot communicate cannot agree on an error either. So the
// calls on a World return none.
package mpi

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/warpvec/warpvec/internal/dl"
	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/logs"
)

// World is all the ranks of a job. Its calls may come from any goroutine, but only one at a time.
type World struct {
	*Library
	Rank, Size int
	NodeRank   int // The rank among those on this node.
	NodeSize   int

	stopWatching func()
}

var hasStarted atomic.Bool

// Init starts MPI, which a process can do only once.
func Init(launcher Launcher) (*World, error) {
	library, err := Load(launcher)
	if err != nil {
		return nil, err
	}
	mismatch := fmt.Errorf("%w: this program was started by %s, which is the wrong launcher for %v: use that library's own, or "+
		"set WARPVEC_MPI", errs.Unavailable, launcher.name, library)
	if launcher.foreign != "" && strings.Contains(library.version(), launcher.foreign) { // It would crash as it starts.
		return nil, mismatch
	}
	if hasStarted.Swap(true) {
		return nil, fmt.Errorf("%w: MPI starts only once in a process", errs.Argument)
	}

	w := &World{Library: library}
	w.stopWatching, err = watch()
	if err != nil { // The job can do without, as in a container that has no shell.
		w.stopWatching = func() {}
		logs.Logger().Warn("if this rank exits without closing, ranks on other nodes may wait for ever", "cause", err)
	}
	var threads int32
	// UCX takes over the signals by which Go recovers from a nil dereference.
	dl.KeepSignalHandlers(func() { w.function("Init_thread").Call(0, 0, w.threadsSerialized, uintptr(unsafe.Pointer(&threads))) })
	w.Rank, w.Size = w.placeIn(w.world)
	switch {
	case launcher.ranks > 0 && w.Size != launcher.ranks: // Each rank has a world of its own.
		w.Finalize()
		return nil, mismatch
	case uintptr(threads) < w.threadsSerialized:
		w.Finalize()
		return nil, fmt.Errorf("%w: %v takes calls from only one thread", errs.Unavailable, library)
	}
	var node uintptr
	w.function("Comm_split_type").Call(w.world, w.splitBySharedRAM, uintptr(w.Rank), w.noInfo, uintptr(unsafe.Pointer(&node)))
	w.NodeRank, w.NodeSize = w.placeIn(node)
	w.function("Comm_free").Call(uintptr(unsafe.Pointer(&node)))
	return w, nil
}

func (w *World) function(name string) dl.Func { return w.library.Lookup("MPI_" + name) }

func (w *World) placeIn(communicator uintptr) (rank, size int) {
	var place [2]int32
	w.function("Comm_rank").Call(communicator, uintptr(unsafe.Pointer(&place[0])))
	w.function("Comm_size").Call(communicator, uintptr(unsafe.Pointer(&place[1])))
	return int(place[0]), int(place[1])
}

// AllGather returns the bytes of all ranks, one after the other. lengths has each rank's, and they add up to less than 2 GiB.
func (w *World) AllGather(own []byte, lengths []int) []byte {
	counts, starts, total := make([]int32, w.Size), make([]int32, w.Size), 0
	for rank, length := range lengths {
		counts[rank], starts[rank] = int32(length), int32(total)
		total += length
	}
	all := make([]byte, total+1) // MPI refuses a null buffer.
	var r requests
	w.function("Iallgatherv").Call(pin(&r, own), uintptr(len(own)), w.byte, pin(&r, all), pin(&r, counts), pin(&r, starts), w.byte, w.world, r.next())
	w.wait(&r, mayTakeLong)
	return all[:total]
}

// Sum returns the sums of all ranks' numbers, of which there is at least one.
func (w *World) Sum(own []int) []int {
	sums := make([]int, len(own))
	var r requests
	w.function("Iallreduce").Call(pin(&r, own), pin(&r, sums), uintptr(len(own)), w.int64, w.sum, w.world, r.next())
	w.wait(&r, mayTakeLong)
	return sums
}

// AllToAll takes a number for each rank, and returns the one that each has for this.
func (w *World) AllToAll(own []int) []int {
	received := make([]int, w.Size)
	var r requests
	w.function("Ialltoall").Call(pin(&r, own), 1, w.int64, pin(&r, received), 1, w.int64, w.world, r.next())
	w.wait(&r, mayTakeLong)
	return received
}

// SendReceive sends to one rank while it receives from another. Each slice has less than 2 GiB, and an empty one is no message.
func (w *World) SendReceive(sent []byte, to int, received []byte, from int) {
	var r requests
	if len(received) > 0 {
		w.function("Irecv").Call(pin(&r, received), uintptr(len(received)), w.byte, uintptr(from), 0, w.world, r.next())
	}
	if len(sent) > 0 {
		w.function("Isend").Call(pin(&r, sent), uintptr(len(sent)), w.byte, uintptr(to), 0, w.world, r.next())
	}
	w.wait(&r, !mayTakeLong)
}

// Abort ends the whole job, for a failure that the other ranks cannot be told of.
func (w *World) Abort(cause error) {
	fmt.Fprintf(os.Stderr, "warpvec: rank %d ends the job: %v\n", w.Rank, cause)
	w.function("Abort").Call(w.world, 1)
}

// Finalize ends MPI. It may wait for the other ranks to do so.
func (w *World) Finalize() {
	w.stopWatching()
	dl.KeepSignalHandlers(func() {
		w.function("Finalize").Call()
		if w.name != openMPIABI { // MPICH takes leave of its launcher in atexit. Without that, it kills the slower ranks.
			w.library.Close()
		}
	})
}
