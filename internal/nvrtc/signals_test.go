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

	"github.com/warpvec/warpvec/internal/needs"
	"github.com/warpvec/warpvec/internal/nvrtc"
)

func TestSignalsReachGoDuringAndAfterACompilation(t *testing.T) {
	compiler, received := needs.NVRTC(t), make(chan os.Signal, 1)
	signal.Notify(received, syscall.SIGINT, syscall.SIGTERM)
	defer signal.Stop(received)

	compiled := make(chan error, 1)
	go func() {
		source := fmt.Sprintf("__global__ void k(long long* p) { *p = %d; }", time.Now().UnixNano()) // In no cache.
		_, err := compiler.Compile(source, nil, nvrtc.Target{Architecture: 80})
		compiled <- err
	}()
	for ended := false; !ended; time.Sleep(time.Millisecond) {
		ended = len(compiled) > 0
		for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			require.NoError(t, syscall.Kill(os.Getpid(), sent))
			require.Equal(t, sent, <-received)
		}
	}
	require.NoError(t, <-compiled)
}
