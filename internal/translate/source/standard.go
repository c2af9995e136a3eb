package source

import (
	"embed"
	"io/fs"
	"path"
	"sync"

	"github.com/warpvec/warpvec/internal/module"
)

// The translator has its own versions of a few standard packages, since the real ones use assembly, unsafe and tables.
// A function that has no body there is defined in the C++ prelude. The files queue.go and ranges.go stand in for two of
// this module's internal packages, only so that the result types of algorithms can be inferred.
//
//go:embed _std/*.go
var standardFiles embed.FS

var standardDirectories = sync.OnceValue(func() []*Directory {
	files, _ := fs.Sub(standardFiles, "_std") // It fails only for a malformed name.
	var directories []*Directory
	for _, importPath := range []string{
		"cmp", "math", "math/bits", "math/cmplx", "time", "golang.org/x/exp/constraints",
		module.Path + "/internal/queue", module.Path + "/internal/ranges",
	} {
		directories = append(directories, &Directory{
			Path: importPath, Dir: importPath, Files: files, Compiled: []string{path.Base(importPath) + ".go"}, standard: true,
		})
	}
	return directories
})
