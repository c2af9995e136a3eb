// Tpch runs queries 1, 3 and 18 of TPC-H on the files customer.parquet, orders.parquet and lineitem.parquet in a directory. It
// checks each answer against DuckDB's, and times the two with and without loading.
//
//	go run . [-duckdb PROGRAM] DIRECTORY
//
// The files may come from the benchmark's generator, or from tables.sql. These are no official results of the benchmark.
// WARPVEC_DEVICE chooses the device.
package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// query is one query, in SQL and in Go. The Go loads the columns that it needs, and returns what then computes the answer.
type query struct {
	name, sql string
	load      func(files database) func(*device.Scope) answer
}

// answer is the rows of a result, as text.
type answer [][]string

var queries = []query{{"Q1", q1SQL, q1}, {"Q3", q3SQL, q3}, {"Q18", q18SQL, q18}}

// failure carries an error out of a query, which would otherwise be mostly checks.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](x T, err error) T {
	check(err)
	return x
}

func must2[A, B any](a A, b B, err error) (A, B) {
	check(err)
	return a, b
}

// timing is an answer, with the times to compute it from the files and from memory.
type timing struct {
	answer              answer
	fromFiles, inMemory time.Duration
}

// onDevice runs a query twice, and times the second run, whose kernels have been compiled.
func onDevice(dev *device.Device, directory string, q query) (t timing, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case failure:
			err = problem.error
		default:
			panic(problem)
		}
	}()
	once := func() {
		scope := device.NewScope(dev)
		defer scope.Close()
		start := time.Now()
		compute := q.load(database{scope, directory})
		check(dev.Sync())
		loaded := time.Now()
		t.answer = compute(scope)
		t.fromFiles, t.inMemory = time.Since(start), time.Since(loaded)
	}
	once()
	once()
	return t, nil
}

func compare(out io.Writer, dev *device.Device, duckdb, directory string) error {
	report := fmt.Appendf(nil, "device: %v\n", dev)
	for _, q := range queries {
		ours, err := onDevice(dev, directory, q)
		if err != nil {
			return fmt.Errorf("%s: %w", q.name, err)
		}
		theirs, err := inDuckDB(duckdb, directory, q)
		if err != nil {
			return fmt.Errorf("%s in DuckDB: %w", q.name, err)
		}
		if !ours.answer.equals(theirs.answer) {
			return fmt.Errorf("%s gives\n%v\nand in DuckDB\n%v", q.name, ours.answer, theirs.answer)
		}
		const precision = 10 * time.Microsecond
		report = fmt.Appendf(report, "%s has DuckDB's %d rows: in memory %v, DuckDB %v; from the files %v, DuckDB %v\n",
			q.name, len(ours.answer), ours.inMemory.Round(precision), theirs.inMemory, ours.fromFiles.Round(precision), theirs.fromFiles)
	}
	_, err := out.Write(report)
	return err
}

func main() {
	log.SetFlags(0)
	duckdb := flag.String("duckdb", "duckdb", "DuckDB's command-line `program`")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: tpch [-duckdb PROGRAM] DIRECTORY")
	}
	dev, err := device.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	err = compare(os.Stdout, dev, *duckdb, flag.Arg(0))
	if err := errors.Join(err, dev.Close()); err != nil {
		log.Fatal(err)
	}
}
