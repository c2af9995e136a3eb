// Package library exports an operator.
package library

import mixer "example.com/Mixer.v1"

var bias = len("a call is not constant") + mixer.Mix(0)

func Operator(a, b int) int { return mixer.Mix(a) + b + bias }
