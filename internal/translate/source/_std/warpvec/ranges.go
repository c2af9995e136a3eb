// Package ranges stands in for the real one. It has just enough for the type checker to infer T from an iter.Range[T]
// or a *device.Vector[T].
package ranges

type (
	View[T any]   struct{ _ unknown } // The field does not resolve, so no operator can hold one.
	Sealed[T any] interface{ view() *View[T] }
	Handle[T any] struct{ current *View[T] }
)

func (h *Handle[T]) view() *View[T] { return h.current }
