// Package module names this module, for code that must recognize its packages in symbols or in source.
package module

// Path is the module's import path.
const Path = "github.com/warpvec/warpvec"
