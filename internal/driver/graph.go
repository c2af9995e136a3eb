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

// Capture returns the work that enqueue gives the stream, which does not run it.
func (s *Stream) Capture(enqueue func() error) (Graph, error) {
	const relaxed = 2 // The other modes are tied to a thread, and forbid some calls meanwhile.
	s.exclusive.Lock()
	defer s.exclusive.Unlock()
	if err := s.call(cuStreamBeginCapture, s.handle, relaxed); err != nil {
		return 0, err
	}
	var captured uintptr
	var graph Graph
	err := cmp.Or(enqueue(), s.call(cuStreamEndCapture, s.handle, uintptr(unsafe.Pointer(&captured))))
	if err == nil {
		err = s.call(cuGraphInstantiateWithFlags, uintptr(unsafe.Pointer(&graph)), captured, 0)
	}
	if captured != 0 {
		err = cmp.Or(err, s.call(cuGraphDestroy, captured))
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
