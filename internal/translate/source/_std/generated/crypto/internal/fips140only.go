// A GPU is outside Go's FIPS 140 module.
package fips140only

func Enforced() bool { return false }
