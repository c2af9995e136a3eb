// Package logs holds the logger that device.SetLogger sets, so that every layer can reach it.
package logs

import (
	"cmp"
	"log/slog"
	"sync/atomic"
)

var (
	chosen  atomic.Pointer[slog.Logger]
	discard = slog.New(slog.DiscardHandler)
)

// Set replaces the logger. With nil nothing is logged.
func Set(logger *slog.Logger) { chosen.Store(logger) }

// Logger returns the logger, which is never nil.
func Logger() *slog.Logger { return cmp.Or(chosen.Load(), discard) }
