package main

import (
	"fmt"
	"reflect"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/bench/internal/work"
)

// topK is given more work than the peer: ours sorts the k smallest keys, and CUB leaves them in any order.
func topK[T int32 | int64](name string, k int) workload {
	prepare := func(w *work.Space, n int) job {
		keys, smallest := generate(w, n, 1, makeInteger[T]), work.Allocate[T](w, min(k, n))
		return job{
			call:     func() error { return algo.TopK(w.Ex, smallest, keys, less[T]) },
			checksum: func() (digest, error) { return checksum(w.Ex, smallest) },
		}
	}
	return workload{
		algorithm: "TopK", name: fmt.Sprintf("top-k/%s/%d", name, k), elementSize: int(reflect.TypeFor[T]().Size()),
		prepare: prepare, variants: []variant{{name: "CUB, then sorted", peerSuffix: "/sorted"}},
	}
}

func init() {
	workloads = append(workloads, topK[int32]("int32", 100), topK[int64]("int64", 100), topK[int32]("int32", 8192))
}
