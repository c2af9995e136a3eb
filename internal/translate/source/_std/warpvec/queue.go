// Package queue stands in for the real one. It has just enough for the type checker to know all the methods of a
// device.Executor.
package queue

type (
	Queue  struct{ _ unknown } // The field does not resolve, so no operator can hold one.
	Sealed interface{ queue() *Queue }
	Handle struct{ q *Queue }
)

func (h Handle) queue() *Queue { return h.q }
