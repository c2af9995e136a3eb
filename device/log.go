package device

import (
	"log/slog"

	"github.com/warpvec/warpvec/internal/logs"
)

// SetLogger makes every device in the process report to logger. With nil, the default, nothing is logged.
//
//	Debug  a kernel read from the disk cache
//	Info   a kernel compiled, with the time it took
//	Warn   a fallback: "auto" opening the CPU, a cache that cannot be written, an NVRTC older than the GPU
//	Error  a GPU lost
func SetLogger(logger *slog.Logger) { logs.Set(logger) }
