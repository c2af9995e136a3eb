package unregistered

func Sum() func(a, b int) int { return func(a, b int) int { return a + b } }

func Product[T int32 | float32](a, b T) T { return a * b }
