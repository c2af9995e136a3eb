package device

import "github.com/warpvec/warpvec/internal/memory"

// Span gives an operator random access to a vector's elements.
type Span[T any] struct{ span memory.Span }
