// Package queue is as much of the real one as it takes to know all the methods of a device.Executor.
package queue

type (
	Queue  struct{ _ unknown } // Without a layout, so that no operator can hold one.
	Sealed interface{ queue() *Queue }
	Handle struct{ q *Queue }
)

func (h Handle) queue() *Queue { return h.q }
