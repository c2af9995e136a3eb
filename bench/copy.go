package main

import (
	"reflect"
	"slices"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

func init() {
	workloads = slices.Concat(workloads, copyWorkloads[int32]("int32"), copyWorkloads[int64]("int64"), []workload{{
		algorithm: "Memcpy", name: "copy-batched/int8", elementSize: 1,
		prepare: copyBatchedJob[int8],
	}})
}

func copyWorkloads[T int32 | int64](element string) (all []workload) {
	add := func(algorithm, name string, prepare func(*work.Space, int) job, more ...variant) {
		all = append(all, workload{
			algorithm: algorithm, name: name, elementSize: int(reflect.TypeFor[T]().Size()),
			variants: more, prepare: prepare,
		})
	}
	add("For", "for/"+element, forJob[T])
	add("For", "for-each/"+element, forEachJob[T])
	add("AdjacentDifference", "difference/"+element, differenceJob[T](false))
	add("AdjacentDifference", "difference/"+element+"/in-place", differenceJob[T](true))
	add("Memcpy", "copy-batched/"+element, copyBatchedJob[T])
	for _, pieces := range []pieceSizes{{"mean-4", 4, false}, {"mean-256", 256, false}, {"skewed", 16, true}} {
		add("Copy", "copy-ranges/"+element+"/"+pieces.name, copyRangesJob[T](pieces),
			variant{name: "CUB, as bytes", peerSuffix: "/memcpy"})
		add("RunLengthEncode", "decode/"+element+"/"+pieces.name, decodeJob[T](pieces))
	}
	return all
}

type spanPair[T any] struct{ dst, src device.Span[T] }

func addIndex[T int32 | int64](s spanPair[T], i int) { s.dst.Set(i, s.src.At(i)+T(i)) }

func forJob[T int32 | int64](w *work.Space, n int) job {
	src, dst := generate(w, n, 1, makeInteger[T]), work.Allocate[T](w, n)
	body := ops.BindFor(spanPair[T]{dst.Span(), src.Span()}, addIndex[T])
	return writing(w, dst, func() error { return algo.For(w.Ex, n, body) })
}

const flagCount = 4096

// flagRare gives ForEach an effect that can be checked, but so seldom that reading the input takes all the time.
func flagRare[T int32 | int64](flags device.Span[int32], x T) {
	if uint32(x) < flagCount<<6 {
		flags.Set(int(uint32(x)>>6), 1)
	}
}

func forEachJob[T int32 | int64](w *work.Space, n int) job {
	src, flags := generate(w, n, 1, makeInteger[T]), work.Allocate[int32](w, flagCount)
	w.Do(func() error { return algo.Fill(w.Ex, flags, 0) })
	body := ops.BindFor(flags.Span(), flagRare[T])
	return writing(w, flags, func() error { return algo.ForEach(w.Ex, src, body) })
}

func differenceJob[T int32 | int64](inPlace bool) func(*work.Space, int) job {
	return func(w *work.Space, n int) job {
		src := generate(w, n, 1, makeInteger[T])
		dst := src
		if !inPlace {
			dst = work.Allocate[T](w, n)
		}
		j := writing(w, dst, func() error { return algo.AdjacentDifference(w.Ex, dst, src, ops.Minus) })
		if inPlace {
			j.reset = func() error { return fill(w.Ex, src, randomBits{1, 1}, makeInteger[T]) }
		}
		return j
	}
}

// pieceSizes describes pieces of random lengths. If they are skewed, the first takes half the range as well.
type pieceSizes struct {
	name   string
	mean   int
	skewed bool
}

func (s pieceSizes) divide(n int) division {
	d := division{n: n, mean: min(s.mean, n/2)}
	if s.skewed {
		d.lead = n / 2
	}
	return d
}

// division cuts n elements into pieces of a mean length, which are copied in reverse order. The first piece has lead
// elements more.
type division struct{ n, lead, mean int }

func (d division) pieces() int { return (d.n - d.lead) / d.mean }

func (d division) from(i int) int32 {
	switch i {
	case 0:
		return 0
	case d.pieces():
		return int32(d.n)
	}
	return int32(d.lead + i*d.mean + int(mix(uint64(i))%uint64(d.mean)))
}

func (d division) to(i int) int32     { return int32(d.n) - d.from(i+1) }
func (d division) length(i int) int32 { return d.from(i+1) - d.from(i) }

func (d division) column(w *work.Space, of func(division, int) int32) *device.Vector[int32] {
	v := work.Allocate[int32](w, d.pieces())
	w.Do(func() error { return algo.Copy(w.Ex, v, iter.Tabulate(v.Len(), ops.Bind(d, of))) })
	return v
}

func copyRangesJob[T int32 | int64](sizes pieceSizes) func(*work.Space, int) job {
	return func(w *work.Space, n int) job {
		d := sizes.divide(n)
		src, dst := generate(w, n, 1, makeInteger[T]), work.Allocate[T](w, n)
		tos, froms, lengths := d.column(w, division.to), d.column(w, division.from), d.column(w, division.length)
		return writing(w, dst, func() error { return algo.CopyRanges(w.Ex, dst, src, tos, froms, lengths) })
	}
}

func decodeJob[T int32 | int64](sizes pieceSizes) func(*work.Space, int) job {
	return func(w *work.Space, n int) job {
		d := sizes.divide(n)
		keys, counts := generate(w, d.pieces(), 1, makeInteger[T]), d.column(w, division.length)
		dst := work.Allocate[T](w, n)
		return writing(w, dst, func() error {
			_, err := algo.RunLengthDecode(w.Ex, dst, keys, counts)
			return err
		})
	}
}

// copyBatchedJob copies 1024 slices, whose lengths grow from one element to a 340th of the range.
func copyBatchedJob[T int8 | int32 | int64](w *work.Space, n int) job {
	count := min(n, 1024)
	start := func(i int) int { return i + (n-count)*i*i*i/(count*count*count) }
	src, dst := generate(w, n, 1, makeInteger[T]), work.Allocate[T](w, n)
	var dsts, srcs []*device.Vector[T]
	for i := range count {
		dsts = append(dsts, dst.Slice(n-start(i+1), n-start(i)))
		srcs = append(srcs, src.Slice(start(i), start(i+1)))
	}
	return writing(w, dst, func() error { return algo.CopyBatched(w.Ex, dsts, srcs) })
}
