package device

import (
	"cmp"
	"fmt"

	"github.com/warpvec/warpvec/internal/queue"
)

// Warm compiles the kernels that some calls need, or reads them from the disk cache, so that the same calls later do
// not stop for that. It returns their first error, such as an operator that the device cannot run.
//
// Nothing that calls gives to its executor runs: no data changes, and answers are zero. A vector made on that
// executor has no memory and serves only there, so it can be as long as the real ones will be. That matters, as
// an algorithm may have other kernels for other lengths. Where lengths vary, or depend on an answer, use
// [Device.Precompile].
func (d *Device) Warm(calls func(ex Executor) error) error {
	if calls == nil {
		return errNilFunction
	}
	return queue.Of(d).Warm(d.onExecutor(calls))
}

// Precompile makes calls on a stream of its own, and for each of them compiles the kernels that it may need at any length,
// or reads them from the disk cache. The same calls then never stop to compile, however long their ranges are. It waits,
// and returns the first error of calls or of the stream.
//
// Unlike in [Device.Warm], the calls do run, and their answers are real. So give them a small sample: any few elements
// will do, as long as calls does not leave out a call for them. Only lengths are varied. Another element type, operator or
// nesting of ranges has other kernels.
//
// A sort has a dozen kernels or more, which compile on all cores. On the CPU it only makes the calls.
func (d *Device) Precompile(calls func(ex Executor) error) (err error) {
	if calls == nil {
		return errNilFunction
	}
	s, err := d.NewStream()
	if err != nil {
		return err
	}
	defer func() { // It is deferred because calls may panic.
		closeErr := s.Close()
		err = cmp.Or(err, closeErr)
	}()
	queue.Of(s).Precompiles = true
	return calls(borrowedExecutor{s})
}

// Record returns a graph of the calls that calls gives to its executor. They are checked and compiled, and do not run.
// The ranges, their lengths, and the values that operators hold are fixed from then on, so pass what changes between
// replays in a vector. The exception is a closure on the CPU, which shares its captured variables as any in Go does:
// reassigning one changes later replays. Values given to ops.Bind are fixed on every device.
//
// A vector's memory is fixed too. If [Vector.Append] or [Vector.Resize] later moves the vector, replays go on using the
// old memory, as an earlier slice would, so record again after those.
//
// [Upload], [Download] and every algorithm that returns only an error can be recorded. What must happen at once fails
// with [ErrNotRecordable]: a call that returns an answer, Sync, making a vector, [Lend], and running a graph. If any
// call fails, so does Record. A vector's own methods do not use the executor, and so run at once as ever.
func (d *Device) Record(calls func(ex Executor) error) (*Graph, error) {
	if calls == nil {
		return nil, errNilFunction
	}
	recorded, err := queue.Of(d).Record(d.onExecutor(calls))
	if err != nil {
		return nil, err
	}
	return &Graph{recorded}, nil
}

var errNilFunction = fmt.Errorf("%w: nil function", ErrArgument)

// borrowedExecutor is the executor of Warm, Precompile and Record. It hides a stream's Close.
type borrowedExecutor struct{ Executor }

// onExecutor adapts the function that a user gives to Warm or Record.
func (d *Device) onExecutor(calls func(Executor) error) func(*queue.Queue) error {
	return func(q *queue.Queue) error { return calls(borrowedExecutor{&Stream{queue.NewHandle(q), d}}) }
}

// Graph is a sequence of calls that can be replayed. On a GPU it is a CUDA graph, which the host queues as a whole.
// It holds on to its vectors, and on a GPU to its calls' scratch memory.
type Graph struct{ recorded *queue.Graph }

// Run replays the calls on an executor of the graph's device, with the elements that their vectors then hold. It
// fails with [ErrClosed] if one of those has been closed.
//
// A replay counts as one call: it is ordered as one among streams, and if any part fails, so does all that it writes.
// Replays of one graph never overlap. On the CPU each part finds its scratch memory as it runs, so a replay can fail in
// that way with [ErrOutOfMemory], after earlier parts have written.
func (g *Graph) Run(ex Executor) error {
	if g == nil || g.recorded == nil {
		return fmt.Errorf("%w: nil or zero Graph; use Record", ErrArgument)
	}
	return g.recorded.Run(queue.Of(ex))
}

// Close waits for the graph's replays and frees its memory. Closing again does nothing.
func (g *Graph) Close() error {
	if g == nil || g.recorded == nil {
		return nil
	}
	return g.recorded.Close()
}
