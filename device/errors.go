package device

import "github.com/warpvec/warpvec/internal/errs"

// Every error that bad input causes, in any package of the module, wraps one of these or one of the two in
// package ops. Test for them with [errors.Is].
var (
	// ErrAliasing is overlap between a call's ranges that the algorithm does not allow.
	ErrAliasing = errs.Aliasing
	// ErrArgument is a nil argument, a negative length or count, a step below 1, bad bounds or edges of bins, or an
	// unknown device name.
	ErrArgument = errs.Argument
	// ErrClosed is the use of a closed vector, stream, graph, pinned buffer or device.
	ErrClosed = errs.Closed
	// ErrComparator is a sort that lost elements because its comparator is no strict weak order, or a
	// merge or set operation that did so because its input is not sorted.
	ErrComparator = errs.Comparator
	// ErrElementType is an element type that holds pointers or has size zero.
	ErrElementType = errs.ElementType
	// ErrLength is ranges or slices whose lengths do not match, or a destination too short for the results.
	ErrLength = errs.Length
	// ErrLost is a GPU that a fatal driver error has made unusable until the process restarts. Every later call on
	// it fails in this way, and names the first cause. The CPU is not affected.
	ErrLost = errs.Lost
	// ErrNotRecordable is a call that a graph cannot hold: see [Device.Record].
	ErrNotRecordable = errs.NotRecordable
	// ErrOutOfMemory is an allocation that the device has no room for. No data has changed, unless it comes from
	// [Graph.Run] on the CPU. An [*OutOfMemoryError] has the sizes.
	ErrOutOfMemory = errs.OutOfMemory
	// ErrOutOfRange is an index, offset or slice bound outside its range, or offsets that decrease.
	ErrOutOfRange = errs.OutOfRange
	// ErrReadOnly is a destination that cannot be written.
	ErrReadOnly = errs.ReadOnly
	// ErrShortDestination is a call that ran, but had more results than a destination holds. The destination has the
	// first of them, and the count that the call returns is the full one. Such an error matches ErrLength too.
	ErrShortDestination = errs.ShortDestination
	// ErrTooLarge is a size that overflows or is past a documented limit, or a count that does not fit its type.
	ErrTooLarge = errs.TooLarge
	// ErrUnavailable is a GPU that cannot be opened. The error says what to install.
	ErrUnavailable = errs.Unavailable
	// ErrWriteOnly is a source that cannot be read.
	ErrWriteOnly = errs.WriteOnly
	// ErrWrongDevice is a vector or Span that was made on another Device than the call's.
	ErrWrongDevice = errs.WrongDevice
)
