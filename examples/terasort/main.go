//go:build linux

// Terasort sorts a file of the Sort Benchmark's records, which have 100 bytes and start with a 10-byte key. It then validates the
// result: the order, and a checksum against the input's. The input is only read, and the output appears only once it is whole.
//
//	terasort [-generate RECORDS] INPUT OUTPUT
//	mpiexec -n 4 terasort [-generate RECORDS] INPUT OUTPUT
//
// With -generate it first makes the input, as lines of text. One process sorts a file of any size, through package large. Several
// sort through package distributed, so each one's share must fit on its device twice over, and all must see the same files.
// WARPVEC_DEVICE chooses the device. These are no official results of the benchmark.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/distributed"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/large"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// job is one rank's part in a sort.
type job struct {
	ctx           context.Context
	comm          *distributed.Comm
	input, output string
	report        io.Writer // Only rank 0's is heard.
	bar           progressBar
}

// share returns the records that this rank takes of so many.
func (j job) share(records int) (first, count int) {
	bound := func(rank int) int { return records * rank / j.comm.Size() }
	return bound(j.comm.Rank()), bound(j.comm.Rank()+1) - bound(j.comm.Rank())
}

// together takes this rank's result, waits for the others', and returns an error if any has failed.
func (j job) together(own error) error {
	failures, err := distributed.Reduce(j.comm, iter.Constant(own != nil, 1), false, ops.Or)
	if own == nil && err == nil && failures {
		return errors.New("another rank has failed")
	}
	return errors.Join(own, err)
}

// onRank0 has one rank call f, and the others wait for that.
func (j job) onRank0(f func() error) error {
	if j.comm.Rank() > 0 {
		return j.together(nil)
	}
	return j.together(f())
}

func (j job) generate(records int) error {
	return j.writeWhole(j.input, records, keepExisting, func(first int, share []record) error {
		return large.Chunks(j.ctx, j.comm.Device(), share, share, func(ex device.Executor, out, _ *device.Vector[record], offset int) error {
			return algo.Transform(ex, out, iter.Counting(first+offset, out.Len()), recordNumbered)
		}, large.WithProgress(j.bar.of("generating")))
	})
}

func (j job) sort() error {
	records, err := countRecords(j.input, j.output)
	if err := j.together(err); err != nil {
		return err
	}
	start := time.Now()
	var before summary
	err = j.writeWhole(j.output, records, replaceExisting, func(first int, share []record) error {
		err := readRecords(j.input, first, share, j.bar.of("reading"))
		if err := j.together(err); err != nil {
			return err
		}
		before, err = j.summarize(share)
		if err != nil {
			return err
		}
		sorting := time.Now()
		err = j.sortShare(share)
		fmt.Fprintf(j.report, "ranks: %d, the first on %v\nthe sort itself took %v\n", j.comm.Size(), j.comm.Device(), since(sorting))
		return err
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(j.report, "%d records went from file to file in %v\n", records, since(start))
	return j.validate(records, before)
}

func since(start time.Time) time.Duration { return time.Since(start).Round(time.Millisecond) }

func (j job) sortShare(share []record) error {
	dev, progress := j.comm.Device(), j.bar.of("sorting")
	if j.comm.Size() == 1 {
		err := large.MergeSort(j.ctx, dev, share, byKey, large.WithProgress(progress))
		if errors.Is(err, device.ErrOutOfMemory) { // The host has no room for a spare copy, so that goes beside the output.
			err = large.MergeSort(j.ctx, dev, share, byKey, large.WithProgress(progress), large.WithTempDir(filepath.Dir(j.output)))
		}
		return err
	}

	progress(0, 3)
	part, err := device.FromSlice(dev, share)
	if err := j.together(err); err != nil {
		return errors.Join(err, part.Close())
	}
	defer part.Close()
	progress(1, 3)
	if err := distributed.MergeSort(j.comm, part, byKey); err != nil {
		return err
	}
	progress(2, 3)
	defer progress(3, 3)
	return part.CopyTo(share)
}

func (j job) validate(records int, before summary) error {
	first, count := j.share(records)
	share, unmap, err := mapRecords(j.output, os.O_RDONLY, first, count)
	if err == nil {
		defer unmap()
	}
	if err := j.together(err); err != nil {
		return err
	}
	after, err := j.summarize(share)
	switch {
	case err != nil:
		return err
	case after.isUnordered:
		return fmt.Errorf("%s is out of order", j.output)
	case after.records != before.records || after.checksum != before.checksum:
		return fmt.Errorf("%s does not have the records of %s", j.output, j.input)
	}
	_, err = fmt.Fprintf(j.report, "they are in order, and their checksum is the input's, %016x\n", after.checksum)
	return err
}

// summarize returns the summary of all ranks' shares.
func (j job) summarize(share []record) (summary, error) {
	var own summary
	err := large.Chunks(j.ctx, j.comm.Device(), nil, share, func(ex device.Executor, _, in *device.Vector[record], _ int) (err error) {
		own, err = algo.Reduce(ex, iter.Map(in, summaryOf), own, summary.then)
		return err
	}, large.WithProgress(j.bar.of("checking")))
	if err := j.together(err); err != nil {
		return own, err
	}
	return distributed.Reduce(j.comm, iter.Constant(own, 1), summary{}, summary.then)
}

// run generates so many records unless that is negative, and sorts.
func run(ctx context.Context, c *distributed.Comm, records int, input, output string, report, progress io.Writer) error {
	if c.Rank() > 0 {
		report, progress = io.Discard, io.Discard
	}
	j := job{ctx, c, input, output, report, progressBar{progress}}
	if records >= 0 {
		if err := j.generate(records); err != nil {
			return err
		}
	}
	return j.sort()
}

func main() {
	log.SetFlags(0)
	records := flag.Int("generate", -1, "first write so many random `records` to INPUT, which must not exist")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: terasort [-generate RECORDS] INPUT OUTPUT")
	}
	c, err := distributed.Open()
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err = run(ctx, c, *records, flag.Arg(0), flag.Arg(1), os.Stdout, os.Stderr)
	stop()
	if err := errors.Join(err, c.Close()); err != nil {
		log.Fatal(err)
	}
}
