package distributed

import (
	"slices"
	"sync"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/ranges"
)

// process is what the ranks of one process share.
type process struct {
	devices []*device.Device
	mu      sync.Mutex
	current *meeting
}

// meeting is one collective step. Each rank leaves something there, and waits for the last to arrive.
type meeting struct {
	offers  []offer
	arrived int
	result  offer
	done    chan struct{}
}

type offer struct {
	bytes   []byte
	numbers []int
	columns []column
}

// localNetwork is one rank's view of its process.
type localNetwork struct {
	*process
	rank int
}

// meet has the last rank to arrive make the result, if combine is not nil.
func (n localNetwork) meet(own offer, combine func(all []offer) offer) *meeting {
	n.mu.Lock()
	if n.current == nil {
		n.current = &meeting{offers: make([]offer, len(n.devices)), done: make(chan struct{})}
	}
	m := n.current
	m.offers[n.rank] = own
	m.arrived++
	if m.arrived == len(n.devices) {
		if combine != nil {
			m.result = combine(m.offers)
		}
		n.current = nil
		close(m.done)
	}
	n.mu.Unlock()
	<-m.done
	return m
}

func (n localNetwork) allGather(own []byte, _ []int) []byte {
	return n.meet(offer{bytes: own}, func(all []offer) (result offer) {
		for _, o := range all {
			result.bytes = append(result.bytes, o.bytes...)
		}
		return result
	}).result.bytes
}

func (n localNetwork) sum(own []int) []int {
	return n.meet(offer{numbers: own}, func(all []offer) offer {
		sums := make([]int, len(own))
		for _, o := range all {
			for i, x := range o.numbers {
				sums[i] += x
			}
		}
		return offer{numbers: sums}
	}).result.numbers
}

func (n localNetwork) allToAll(own []int) (received []int) {
	for _, o := range n.meet(offer{numbers: slices.Clone(own)}, nil).offers {
		received = append(received, o.numbers[n.rank])
	}
	return received
}

// exchange has each rank fetch its parts. They start with different peers, to spread the load.
func (n localNetwork) exchange(ex device.Executor, columns []column) error {
	offers := n.meet(offer{columns: columns}, nil).offers
	for step := range offers {
		peer := (n.rank + step) % len(offers)
		for i, c := range columns {
			if err := fetch(ex, c.received[peer], n.devices[peer], offers[peer].columns[i].sent[n.rank]); err != nil {
				return err
			}
		}
	}
	return nil
}

// fetch copies from a vector of another rank, which no call is writing.
func fetch(ex device.Executor, dst *device.Vector[byte], peer *device.Device, src *device.Vector[byte]) error {
	switch to, from := gpuOf(ex), gpuOf(peer); {
	case dst.Len() == 0:
		return nil
	case from == nil:
		return dst.CopyFrom(ranges.Of[byte](src).Slice())
	case to == nil:
		return src.CopyTo(ranges.Of[byte](dst).Slice())
	default:
		return device.Lend(ex, func(_ uintptr, addresses []uintptr) error {
			return to.Stream.CopyFromPeer(uint64(addresses[0]), ranges.Of[byte](src).Region.Address(), from.Stream.Context, dst.Len())
		}, dst.ForWriting())
	}
}
