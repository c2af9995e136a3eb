//go:build unix

package device_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warpvec/warpvec/internal/force"
	"github.com/warpvec/warpvec/internal/testsupport/rig"
	"github.com/warpvec/warpvec/internal/testsupport/standin"
)

// obeyPermissions makes a process that is root's, and so may write anywhere, nobody's. That user may be unable to
// reach the libraries and the cache, so it first loads the former and enters the latter.
func obeyPermissions(t *testing.T) {
	rig.GPU(t, force.Paths{})
	require.NoError(t, os.Chdir(os.Getenv("WARPVEC_CACHE"))) // Not t.Chdir, which may be unable to go back.
	t.Setenv("WARPVEC_CACHE", ".")
	if os.Geteuid() == 0 {
		const nobody = 65534
		require.NoError(t, syscall.Setuid(nobody))
	}
	require.ErrorIs(t, os.WriteFile("probe", nil, 0o600), fs.ErrPermission)
}

func TestAReadOnlyCacheIsStillRead(t *testing.T) {
	if inChild(t) {
		if os.Getenv("READ_ONLY") != "" {
			obeyPermissions(t)
		}
		firstSort(t)
		return
	}
	directory := t.TempDir()
	variables := append(standin.Build(t).Environment(), "WARPVEC_CACHE="+directory)
	kernels := compilations(runChild(t, variables...))
	entries, err := filepath.Glob(filepath.Join(directory, "*"))
	require.NoError(t, err)
	require.Len(t, entries, kernels)
	require.Greater(t, kernels, 1)

	check := func(misses int) {
		t.Helper()
		require.NoError(t, os.Chmod(directory, 0o555))
		log := runChild(t, append(variables, "READ_ONLY=1")...)
		require.NoError(t, os.Chmod(directory, 0o755))
		assert.Equal(t, kernels-misses, strings.Count(log, "read a kernel from the cache"), log)
		assert.Equal(t, misses, compilations(log), log)
		assert.Equal(t, misses, strings.Count(log, "permission denied"), log)
	}
	check(0)
	require.NoError(t, os.Truncate(entries[0], 40))
	check(1)
	require.NoError(t, os.Remove(entries[0]))
	check(1)
}
