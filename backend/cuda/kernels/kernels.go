// Package kernels holds the CUDA C++ headers from which every kernel is compiled. docs/kernels.md is their manual.
//
// Each folder is a layer, and a header includes only from its own layer and lower ones. From the lowest, they are
// base, range, thread, warp, block, grid and device. The kernels themselves are in device.
//
// A tile is the part of a range that one block works on, and a position is a place within a tile. A thread's items
// are the elements that it takes from a tile. A run is adjacent elements that are sorted or, in a scan, have equal keys.
// A chunk is 16 aligned bytes.
//
// It is not for direct use: see packages device and algo.
package kernels

import (
	"embed"
	"io/fs"
	"sync"
)

//go:embed */*.cuh
var files embed.FS

// Headers returns the text of each header, by the name under which it is included, such as "warp/lanes.cuh".
var Headers = sync.OnceValue(func() map[string]string {
	texts := map[string]string{}
	names, _ := fs.Glob(files, "*/*.cuh") // Embedded files cannot fail to be read.
	for _, name := range names {
		text, _ := files.ReadFile(name)
		texts[name] = string(text)
	}
	return texts
})
