// Package source finds and type-checks the source of operators.
package source

import "io/fs"

// RegisterCaller registers the source of the package skip frames above the caller.
func RegisterCaller(files fs.FS, skip int) {}
