// The real function leaves a mark in the executable, with assembly.
package boring

func Unreachable() {}
