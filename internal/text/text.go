// Package text lets an operator read a Span's bytes as a string.
package text

import (
	"embed"
	"unsafe"

	"github.com/warpvec/warpvec/device"
	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/ops"
)

//go:embed *.go
var source embed.FS

func init() { ops.Register(source) }

// Of returns a string that shares the memory of some bytes. The translator has its own form of this function.
func Of(bytes device.Span[byte]) string {
	if bytes.Len() == 0 {
		return ""
	}
	bytes.At(0) // This panics if the bytes are on a GPU.
	return unsafe.String((*byte)((*memory.Span)(unsafe.Pointer(&bytes)).Host), bytes.Len())
}
