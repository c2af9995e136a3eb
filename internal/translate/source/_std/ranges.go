// Package ranges is as much of the real one as it takes to infer T from an iter.Range[T] or a *device.Vector[T].
package ranges

type (
	View[T any]   struct{ _ unknown } // Without a layout, so that no operator can hold one.
	Sealed[T any] interface{ view() *View[T] }
	Handle[T any] struct{ current *View[T] }
)

func (h *Handle[T]) view() *View[T] { return h.current }
