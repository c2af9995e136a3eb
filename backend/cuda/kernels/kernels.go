// Package kernels holds the CUDA C++ headers from which every kernel is compiled.
package kernels

import (
	"embed"
	"io/fs"
	"sync"
)

//go:embed *.cuh
var files embed.FS

// Headers returns the text of each header, by the name under which it is included.
var Headers = sync.OnceValue(func() map[string]string {
	texts := map[string]string{}
	names, _ := fs.Glob(files, "*.cuh") // Embedded files cannot fail to be read.
	for _, name := range names {
		text, _ := files.ReadFile(name)
		texts[name] = string(text)
	}
	return texts
})
