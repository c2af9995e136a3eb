package large

import (
	"slices"
	"sync"

	"github.com/warpvec/warpvec/device"
)

// idleStreams saves a short call the time to open a stream. The streams are of any devices, the least recently used first.
var idleStreams struct {
	sync.Mutex
	all []*device.Stream
}

const maxIdleStreams = 8

func takeStream(dev *device.Device) (*device.Stream, error) {
	idleStreams.Lock()
	defer idleStreams.Unlock()
	i := slices.IndexFunc(idleStreams.all, func(s *device.Stream) bool { return s.Device() == dev })
	if i < 0 {
		return dev.NewStream()
	}
	stream := idleStreams.all[i]
	idleStreams.all = slices.Delete(idleStreams.all, i, i+1)
	return stream, nil
}

// putStream takes a stream that has no work and no failure left to report.
func putStream(stream *device.Stream) {
	idleStreams.Lock()
	defer idleStreams.Unlock()
	idleStreams.all = append(idleStreams.all, stream)
	if len(idleStreams.all) > maxIdleStreams {
		_ = idleStreams.all[0].Close() // An error would be about another call's device.
		idleStreams.all = slices.Delete(idleStreams.all, 0, 1)
	}
}
