package distributed

import (
	"errors"
	"fmt"
	"hash/crc64"
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/memory"
)

// This file has the agreement with which every step starts. Each rank tells all others which call it is in and whether it has
// failed, so all take the same decision.

// status is what a rank has to tell.
type status struct {
	call    string
	failure error
	number  int // Anything that the step needs from each rank, such as a length.
}

// header is a status in a fixed size. The texts follow only if something is wrong.
type header struct {
	call             uint64
	number           int64
	kinds            uint32 // A bit for each of errorKinds that the failure matches.
	callSize, reason uint16 // The lengths of the two texts. That of the failure is 0 if there is none.
}

var errorKinds = []error{
	errs.Aliasing, errs.Argument, errs.Closed, errs.Comparator, errs.ElementType, errs.Length, errs.Lost, errs.NotRecordable,
	errs.OutOfMemory, errs.OutOfRange, errs.Panic, errs.ReadOnly, errs.ShortDestination, errs.TooLarge, errs.Unavailable,
	errs.Untranslatable, errs.WriteOnly, errs.WrongDevice,
}

// agreedError is an error that all ranks have.
type agreedError struct {
	text   string
	causes []error
}

func (e *agreedError) Error() string   { return e.text }
func (e *agreedError) Unwrap() []error { return e.causes }

var crcTable = crc64.MakeTable(crc64.ECMA)

func callID(call string) uint64 { return crc64.Checksum([]byte(call), crcTable) }

// agree returns every rank's number, or else the error that all ranks return.
func (c *Comm) agree(own status) ([]int, error) {
	const maxText = 4 << 10
	call, reason := own.call[:min(len(own.call), maxText)], ""
	h := header{call: callID(own.call), number: int64(own.number), callSize: uint16(len(call))}
	if own.failure != nil {
		reason = fmt.Sprintf("rank %d: %v", c.rank, own.failure)
		reason = reason[:min(len(reason), maxText)]
		h.reason = uint16(len(reason))
		for bit, kind := range errorKinds {
			if errors.Is(own.failure, kind) {
				h.kinds |= 1 << bit
			}
		}
	}

	headers := gatherKnown(c, []header{h}, slices.Repeat([]int{1}, c.size))
	numbers, textSizes, isWell := make([]int, c.size), make([]int, c.size), true
	for rank, other := range headers {
		numbers[rank], textSizes[rank] = int(other.number), int(other.callSize)+int(other.reason)
		isWell = isWell && other.call == h.call && other.reason == 0
	}
	if isWell {
		return numbers, nil
	}
	if closer := slices.IndexFunc(headers, func(h header) bool { return h.call == callID(closeCall) }); closer >= 0 {
		c.broken = fmt.Errorf("%w: rank %d has closed its Comm", errs.Closed, closer)
	}
	return nil, c.explain(headers, string(gatherKnown(c, []byte(call+reason), textSizes)), own.failure)
}

// explain returns the error of the first rank that has failed, or else says how the calls differ.
func (c *Comm) explain(headers []header, texts string, own error) error {
	calls := make([]string, c.size)
	for rank, h := range headers {
		calls[rank], texts = texts[:h.callSize], texts[h.callSize:]
		if h.reason == 0 {
			continue
		}
		err := &agreedError{text: texts[:h.reason]}
		for bit, kind := range errorKinds {
			if h.kinds>>bit&1 == 1 {
				err.causes = append(err.causes, kind)
			}
		}
		if rank == c.rank {
			err.causes = append(err.causes, own)
		}
		return err
	}

	odd := slices.IndexFunc(headers, func(h header) bool { return h.call != headers[0].call })
	err := &agreedError{
		fmt.Sprintf("the ranks make different calls: rank 0 calls %s, and rank %d calls %s", calls[0], odd, calls[odd]),
		[]error{errs.Argument},
	}
	if c.broken != nil {
		err.causes = append(err.causes, errs.Closed)
	}
	return err
}

// gatherKnown returns the elements of all ranks, each of which has as many as lengths says.
func gatherKnown[T any](c *Comm, own []T, lengths []int) []T {
	size := int(reflect.TypeFor[T]().Size())
	sizes, total := make([]int, c.size), 0
	for rank, length := range lengths {
		sizes[rank] = length * size
		total += length
	}
	c.traffic.bytes += (total - len(own)) * size
	all := make([]T, total)
	copy(memory.Bytes(all), c.network.allGather(memory.Bytes(own), sizes))
	return all
}

// meet waits for this rank's work so far, and agrees with the others that all is well. It returns every rank's number.
func (o operation) meet(number int) ([]int, error) {
	return o.agree(status{o.call, o.ex.Sync(), number})
}

// gather returns a few elements from each rank, and how many each has given.
func gather[T any](o operation, own []T) (all []T, lengths []int, _ error) {
	lengths, err := o.meet(len(own))
	if err != nil {
		return nil, nil, err
	}
	return gatherKnown(o.Comm, own, lengths), lengths, nil
}

// sum returns the sums of all ranks' numbers.
func (o operation) sum(own []int) ([]int, error) {
	if _, err := o.meet(0); err != nil || len(own) == 0 {
		return nil, err
	}
	o.traffic.bytes += 2 * len(memory.Bytes(own)) * (o.size - 1) / o.size
	return o.network.sum(own), nil
}

// countsToReceive takes how many elements this rank has for each, and returns how many each has for this one.
func (o operation) countsToReceive(sent []int) ([]int, error) {
	if _, err := o.meet(0); err != nil {
		return nil, err
	}
	o.traffic.bytes += len(memory.Bytes(sent[1:]))
	return o.network.allToAll(sent), nil
}

// of describes an element type, for the ranks to compare.
func of[T any]() string {
	return fmt.Sprintf(" of %v (%d bytes)", reflect.TypeFor[T](), reflect.TypeFor[T]().Size())
}
