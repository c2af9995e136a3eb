package driver

import (
	"cmp"
	"unsafe"
)

var (
	cuStreamBeginCapture        = declare("cuStreamBeginCapture")
	cuStreamEndCapture          = declare("cuStreamEndCapture")
	cuGraphInstantiateWithFlags = declare("cuGraphInstantiateWithFlags")
	cuGraphLaunch               = declare("cuGraphLaunch")
	cuGraphDestroy              = declare("cuGraphDestroy")
	cuGraphExecDestroy          = declare("cuGraphExecDestroy")
)

// Graph is work that is ready to be queued as a whole: a CUgraphExec. Only one goroutine at a time may use it.
type Graph uintptr

// Capture calls enqueue, and returns as a graph the work that it adds to the stream. That work does not run.
func (s *Stream) Capture(enqueue func() error) (Graph, error) {
	const relaxed = 2 // The other capture modes are tied to a thread, and forbid some calls during a capture.
	s.exclusive.Lock()
	defer s.exclusive.Unlock()
	if err := s.call(cuStreamBeginCapture, s.handle, relaxed); err != nil {
		return 0, err
	}
	var captured uintptr
	var graph Graph
	enqueueErr := enqueue()
	// The capture must end even if enqueue has failed.
	endErr := s.call(cuStreamEndCapture, s.handle, uintptr(unsafe.Pointer(&captured)))
	err := cmp.Or(enqueueErr, endErr)
	if err == nil {
		err = s.call(cuGraphInstantiateWithFlags, uintptr(unsafe.Pointer(&graph)), captured, 0)
	}
	if captured != 0 {
		destroyErr := s.call(cuGraphDestroy, captured)
		err = cmp.Or(err, destroyErr)
	}
	return graph, err
}

// Replay queues a graph.
func (s *Stream) Replay(graph Graph) error { return s.call(cuGraphLaunch, uintptr(graph), s.handle) }

// FreeGraph frees a graph. It does nothing to the zero Graph.
func (c *Context) FreeGraph(graph Graph) error {
	if graph == 0 {
		return nil
	}
	return c.call(cuGraphExecDestroy, uintptr(graph))
}
