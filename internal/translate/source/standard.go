package source

import (
	"sync"

	"github.com/warpvec/warpvec/internal/module"
)

// standardDirectories returns the packages that are known without registering or generating anything. The two internal
// ones are there only so that the result types of algorithms can be inferred.
var standardDirectories = sync.OnceValue(func() []*Directory {
	var directories []*Directory
	for _, importPath := range []string{
		"cmp", "errors", "fmt", "math", "math/bits", "math/cmplx", "time", "golang.org/x/exp/constraints",
		module.Path + "/internal/queue", module.Path + "/internal/ranges",
	} {
		directories = append(directories, &Directory{Path: importPath, Dir: importPath, Compiled: []string{}, From: FromSignatures})
	}
	return directories
})
