//go:build unix

package nvrtc_test

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/testsupport/needs"
)

// whileCompiling calls check again and again during a compilation, and once after it.
func whileCompiling(t *testing.T, check func()) {
	t.Helper()
	compiler := needs.NVRTC(t)
	compiled := make(chan error, 1)
	go func() {
		source := fmt.Sprintf("__global__ void k(long long* p) { *p = %d; }", time.Now().UnixNano()) // No cache has it.
		_, err := compiler.Compile(source, nil, nvrtc.Target{Architecture: 80})
		compiled <- err
	}()
	for ended := false; !ended; time.Sleep(time.Millisecond) {
		ended = len(compiled) > 0
		check()
	}
	require.NoError(t, <-compiled)
}

func TestSignalsReachGoDuringAndAfterACompilation(t *testing.T) {
	received := make(chan os.Signal, 1)
	signal.Notify(received, syscall.SIGINT, syscall.SIGTERM)
	defer signal.Stop(received)
	whileCompiling(t, func() {
		for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			require.NoError(t, syscall.Kill(os.Getpid(), sent))
			require.Equal(t, sent, <-received)
		}
	})
}

func TestACompilationLeavesTheStackLimitAlone(t *testing.T) {
	var before, now syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_STACK, &before))
	if before.Cur == before.Max {
		t.Skip("skipped, as the limit cannot be lifted any further")
	}
	whileCompiling(t, func() {
		require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_STACK, &now))
		require.Equal(t, before, now)
	})
}
