package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// request is one line of a web server's log.
type request struct {
	Endpoint, Status int16
	Millis           int32
}

// latency sums up some requests.
type latency struct{ Count, Total, Worst int }

// row is an endpoint with its latency.
type row = iter.Pair[int16, latency]

func succeeded(r request) bool     { return r.Status == 200 }
func endpointOf(r request) int16   { return r.Endpoint }
func byEndpoint(a, b request) bool { return a.Endpoint < b.Endpoint }
func latencyOf(r request) latency  { return latency{1, int(r.Millis), int(r.Millis)} }
func mean(l latency) float64       { return float64(l.Total) / float64(l.Count) }
func slower(a, b row) bool         { return mean(a.Second) > mean(b.Second) }

func combine(a, b latency) latency {
	return latency{a.Count + b.Count, a.Total + b.Total, max(a.Worst, b.Worst)}
}

// slowest returns the k endpoints whose successful requests took longest on average.
func slowest(dev *device.Device, requests []request, k int) ([]row, error) {
	all, err := device.FromSlice(dev, requests)
	if err != nil {
		return nil, err
	}
	defer all.Close()

	// Filter, in place.
	n, err := algo.Select(dev, all, all, succeeded)
	if err != nil {
		return nil, err
	}
	good := all.Slice(0, n)

	// Group. There can be no more groups than an int16 has values.
	if err := algo.MergeSort(dev, good, byEndpoint); err != nil {
		return nil, err
	}
	endpoints, err := device.New[int16](dev, 1<<16)
	if err != nil {
		return nil, err
	}
	defer endpoints.Close()
	latencies, err := device.New[latency](dev, 1<<16)
	if err != nil {
		return nil, err
	}
	defer latencies.Close()
	groups, err := algo.ReduceByKey(dev, endpoints, latencies,
		iter.Map(good, endpointOf), iter.Map(good, latencyOf), ops.Equal, combine)
	if err != nil {
		return nil, err
	}

	// Rank, and bring back only the answer.
	top, err := device.New[row](dev, min(k, groups))
	if err != nil {
		return nil, err
	}
	defer top.Close()
	rows := iter.Slice(iter.Zip(endpoints, latencies), 0, groups)
	if err := algo.TopK(dev, top, rows, slower); err != nil {
		return nil, err
	}
	return top.ToSlice()
}

func pipeline(dev *device.Device) error {
	rows, err := slowest(dev, madeUpLog(1_000_000), 3)
	if err != nil {
		return err
	}
	for _, r := range rows {
		fmt.Printf("endpoint %3d: %d requests, mean %.1f ms, worst %d ms\n",
			r.First, r.Second.Count, mean(r.Second), r.Second.Worst)
	}
	return nil
}

// madeUpLog returns n requests to 500 endpoints, of which one in ten failed.
func madeUpLog(n int) []request {
	random := rand.New(rand.NewPCG(1, 2))
	requests := make([]request, n)
	for i := range requests {
		endpoint := random.Int32N(500)
		requests[i] = request{int16(endpoint), 200, random.Int32N(20 + endpoint*37%500)}
		if random.IntN(10) == 0 {
			requests[i].Status = 500
		}
	}
	return requests
}
