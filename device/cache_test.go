package device_test

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/algo"
	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/standin"
	"github.com/warpvec/warpvec/iter"
	"github.com/warpvec/warpvec/ops"
)

// inChild reports whether this is the process that runChild started for the test.
func inChild(t *testing.T) bool { return os.Getenv("WARPVEC_CHILD") == t.Name() }

// runChild runs the test again in another process, and returns its output.
func runChild(t *testing.T, variables ...string) string {
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m")
	child.Env = append(append(os.Environ(), "WARPVEC_CHILD="+t.Name()), variables...)
	output, err := child.CombinedOutput()
	assert.NoError(t, err, "%s", output)
	return string(output)
}

func logged(t *testing.T) *strings.Builder {
	var text strings.Builder
	device.SetLogger(slog.New(slog.NewTextHandler(&text, &slog.HandlerOptions{Level: slog.LevelDebug})))
	t.Cleanup(func() { device.SetLogger(nil) })
	return &text
}

// firstSort prints what a new process logs on the way to its first sort.
func firstSort(t *testing.T) {
	log, dev, start := logged(t), rig.GPU(t, force.Paths{}), time.Now()
	v := rig.Zeros[int](t, dev, 1<<16)
	require.NoError(t, algo.MergeSortCopy(dev, v, iter.Reverse(iter.Counting(0, v.Len())), ops.Less))
	require.NoError(t, dev.Sync())
	fmt.Print(log, "first sort after ", time.Since(start))
	if !strings.Contains(dev.String(), "Stand-in") {
		assert.Equal(t, []int{7, 8}, rig.Read(t, v.Slice(7, 9)))
	}
}

func compilations(log string) int { return strings.Count(log, "compiled a kernel") }

func TestASecondProcessCompilesNothing(t *testing.T) {
	if inChild(t) {
		firstSort(t)
		return
	}
	rig.GPU(t, force.Paths{})
	cache := "WARPVEC_CACHE=" + t.TempDir()
	assert.Positive(t, compilations(runChild(t, cache)))
	log := runChild(t, cache)
	assert.Zero(t, compilations(log))
	t.Log(log)
}

func TestTroubleWithTheCacheCostsOnlyACompilation(t *testing.T) {
	if inChild(t) {
		firstSort(t)
		return
	}
	libraries, directory := standin.Build(t), t.TempDir()
	run := func(cache string, variables ...string) string {
		return runChild(t, append(append(libraries.Environment(), "WARPVEC_CACHE="+cache), variables...)...)
	}
	kernels := compilations(run("off"))
	require.Positive(t, kernels)

	var processes sync.WaitGroup
	for range 3 {
		processes.Go(func() { assert.NotContains(t, run(directory), "WARN") })
	}
	processes.Wait()
	log := run(directory)
	assert.Zero(t, compilations(log))
	assert.Equal(t, kernels, strings.Count(log, "read a kernel from the cache"))

	entries, err := filepath.Glob(filepath.Join(directory, "*"))
	require.NoError(t, err)
	require.Len(t, entries, kernels)
	require.NoError(t, os.Truncate(entries[0], 40))
	assert.Equal(t, 1, compilations(run(directory)))
	assert.Zero(t, compilations(run(directory)))

	assert.Equal(t, kernels, compilations(run(directory, "STAND_IN_GPU=80")), "another architecture")
	assert.Equal(t, kernels, compilations(run(directory, "STAND_IN_DRIVER=12000")), "another compiler")

	log = run(filepath.Join(entries[0], "unwritable"))
	assert.Equal(t, kernels, compilations(log))
	assert.Contains(t, log, "cannot keep a kernel in the cache")
}

func TestAKernelIsCompiledOnce(t *testing.T) {
	libraries := standin.Build(t)
	libraries.Run(t, "for many goroutines", func(t *testing.T) {
		log, dev := logged(t), rig.GPU(t, force.Paths{})
		var goroutines sync.WaitGroup
		for range 32 {
			s, v := rig.Stream(t, dev), rig.Vector(t, dev, 1)
			goroutines.Go(func() { assert.NoError(t, algo.Transform(s, v, v, increment)) })
		}
		goroutines.Wait()
		assert.Equal(t, 1, compilations(log.String()))
		assert.Regexp(t, "kernel=warpvec_Transform_int(64)?_increment ", log.String())
	})
	libraries.Run(t, "by warming up", func(t *testing.T) {
		log, dev := logged(t), rig.GPU(t, force.Paths{})
		request := func(ex device.Executor) error {
			v := rig.Zeros[int](t, ex, 1<<22)
			if err := algo.MergeSort(ex, v, ops.Less); err != nil {
				return err
			}
			if _, err := algo.Reduce(ex, v, 0, ops.Plus); err != nil {
				return err
			}
			return v.Close()
		}
		require.NoError(t, dev.Warm(request))
		assert.Positive(t, compilations(log.String()))
		log.Reset()
		require.NoError(t, request(dev))
		assert.Empty(t, log.String())
	})
}

type blockingWriter struct{ entered, release chan bool }

func (w blockingWriter) Write(p []byte) (int, error) {
	w.entered <- true
	<-w.release
	return len(p), nil
}

// The logger is called in the midst of a compilation, and so can prolong one.
func TestCompilingHoldsUpNoOtherStream(t *testing.T) {
	standin.Build(t).Run(t, "stand-in", func(t *testing.T) {
		dev := rig.GPU(t, force.Paths{})
		s, shared, v, w := rig.Stream(t, dev), rig.Vector(t, dev, 1), rig.Vector(t, dev, 1), rig.Vector(t, dev, 1)
		writer, done := blockingWriter{make(chan bool), make(chan bool)}, make(chan error)
		device.SetLogger(slog.New(slog.NewTextHandler(writer, nil)))
		go func() { done <- algo.Transform(dev, v, shared, reciprocal) }()
		<-writer.entered
		device.SetLogger(nil)
		assert.NoError(t, algo.Transform(s, w, shared, increment))
		assert.NoError(t, w.Close())
		assert.NoError(t, s.Sync())
		assert.NoError(t, rig.Stream(t, dev).Close())
		close(writer.release)
		assert.NoError(t, <-done)
	})
}

func TestAFallbackIsLogged(t *testing.T) {
	standin.Build(t).Run(t, "stand-in", func(t *testing.T) {
		log := logged(t)
		dev, err := device.Open("auto")
		require.NoError(t, err)
		assert.Regexp(t, "^cpu ", dev.String())
		assert.Regexp(t, `WARN msg="falling back to the CPU" cause=.*too old`, log.String())
	}, "STAND_IN_GPU=61")
}
