package distributed

import (
	"cmp"
	"errors"
	"os"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/logs"
	"github.com/warpvec/warpvec/internal/mpi"
	"github.com/warpvec/warpvec/internal/nccl"
)

// mpiNetwork connects ranks that are processes.
type mpiNetwork struct {
	*mpi.World
	nccl              *nccl.Comm // It is nil on all ranks or on none.
	sending, arriving []byte     // Host memory for a piece each way.
}

func (n *mpiNetwork) allGather(own []byte, lengths []int) []byte { return n.AllGather(own, lengths) }
func (n *mpiNetwork) sum(own []int) []int                        { return n.Sum(own) }
func (n *mpiNetwork) allToAll(own []int) []int                   { return n.AllToAll(own) }

func (n *mpiNetwork) exchange(ex device.Executor, columns []column) error {
	if n.nccl != nil {
		n.exchangeByNCCL(ex, columns)
		return nil
	}
	// After a failure a rank goes on sending and receiving, so that no other waits for it.
	err := keep(ex, columns, n.Rank)
	for distance := 1; distance < n.Size; distance++ {
		to, from := (n.Rank+distance)%n.Size, (n.Rank-distance+n.Size)%n.Size
		for _, c := range columns {
			err = cmp.Or(err, n.sendReceive(c.sent[to], to, c.received[from], from))
		}
	}
	return err
}

// pieceSize bounds the host's memory that an exchange takes, and keeps a message's size within MPI's 32 bits.
const pieceSize = 32 << 20

func (n *mpiNetwork) sendReceive(sent *device.Vector[byte], to int, received *device.Vector[byte], from int) (err error) {
	if n.sending == nil {
		n.sending, n.arriving = make([]byte, pieceSize), make([]byte, pieceSize)
	}
	for at := 0; at < max(sent.Len(), received.Len()); at += pieceSize {
		piece := func(v *device.Vector[byte]) *device.Vector[byte] {
			return v.Slice(min(at, v.Len()), min(at+pieceSize, v.Len()))
		}
		out, in := piece(sent), piece(received)
		err = cmp.Or(err, out.CopyTo(n.sending[:out.Len()]))
		n.SendReceive(n.sending[:out.Len()], to, n.arriving[:in.Len()], from)
		err = cmp.Or(err, in.CopyFrom(n.arriving[:in.Len()]))
	}
	return err
}

// exchangeByNCCL ends the job if it fails, since the other ranks' GPUs would wait for ever.
func (n *mpiNetwork) exchangeByNCCL(ex device.Executor, columns []column) {
	var loans []device.Loan
	var sends, receives []nccl.Message
	for _, c := range columns {
		for peer := range n.Size {
			loans = append(loans, c.sent[peer].ForReading(), c.received[peer].ForWriting())
			sends = append(sends, nccl.Message{Size: c.sent[peer].Len(), Peer: peer})
			receives = append(receives, nccl.Message{Size: c.received[peer].Len(), Peer: peer})
		}
	}
	err := device.Lend(ex, func(stream uintptr, addresses []uintptr) error {
		for i := range sends {
			sends[i].Address, receives[i].Address = addresses[2*i], addresses[2*i+1]
		}
		return n.nccl.Exchange(stream, sends, receives)
	}, loans...)
	if err != nil {
		n.Abort(err)
	}
}

// startNCCL has all ranks use NCCL, or else none. It logs which, and why.
func (n *mpiNetwork) startNCCL(c *Comm) {
	if err := n.joinNCCL(c); err != nil {
		logs.Logger().Info("ranks exchange data through MPI", "mpi", n.Library, "cause", err)
		return
	}
	logs.Logger().Info("ranks exchange data through NCCL", "mpi", n.Library, "nccl", n.nccl.Library)
}

func (n *mpiNetwork) joinNCCL(c *Comm) error {
	const call = "Open"
	library, id, err := n.prepareNCCL(c.dev)
	if _, err := c.agree(status{call: call, failure: err}); err != nil {
		return err
	}
	lengths := make([]int, n.Size)
	lengths[0] = 1
	shared := gatherKnown(c, id, lengths)

	var joined *nccl.Comm
	err = device.Lend(c.dev, func(uintptr, []uintptr) (err error) {
		joined, err = library.Join(&shared[0], n.Rank, n.Size)
		return err
	})
	_ = c.dev.Sync() // It would report that error again.
	if _, err := c.agree(status{call: call, failure: err}); err != nil {
		return err
	}
	n.nccl = joined
	return nil
}

// prepareNCCL returns an id on rank 0 alone.
func (n *mpiNetwork) prepareNCCL(dev *device.Device) (library nccl.Library, id []nccl.ID, err error) {
	switch {
	case n.Size == 1 || !dev.Info().GPU:
		return library, nil, errors.New("NCCL is for several GPUs")
	case n.NodeSize > len(device.GPUs()) && os.Getenv("CUDA_VISIBLE_DEVICES") == "" && os.Getenv("NCCL_HOSTID") == "":
		return library, nil, errors.New("ranks share a GPU, which NCCL does not allow")
	}
	library, err = nccl.Load()
	if err != nil || n.Rank > 0 {
		return library, nil, err
	}
	made, err := library.NewID()
	return library, []nccl.ID{*made}, err
}

func (n *mpiNetwork) closeNCCL(dev *device.Device) error {
	if n.nccl == nil {
		return nil
	}
	return device.Lend(dev, func(uintptr, []uintptr) error { return n.nccl.Close() })
}
