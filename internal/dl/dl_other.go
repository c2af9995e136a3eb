//go:build !(cgo && linux && (amd64 || arm64))

package dl

import "fmt"

// Open always fails, as this build cannot load libraries. So nothing else in this file is ever called.
func Open(string) (Library, error) {
	return 0, fmt.Errorf("%w, which needs CGO_ENABLED=1 on linux/amd64 or linux/arm64", ErrUnsupported)
}

// Close does nothing.
func (Library) Close() {}

// Lookup returns 0.
func (Library) Lookup(string) Func { return 0 }

// DenySignals does nothing.
func (Library) DenySignals() {}

// KeepSignalHandlers calls f.
func KeepSignalHandlers(f func()) { f() }

// File returns "".
func (Func) File() string { return "" }

// String returns "".
func String(uintptr) string { return "" }

func invoke(Func, uintptr, Func, []uintptr) uintptr { panic("dl: call without a library") }

func invokeOnLargeStack(Func, []uintptr) (uintptr, error) { panic("dl: call without a library") }
