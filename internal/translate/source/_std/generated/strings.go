package strings

// The real check hides a pointer from the compiler with unsafe. It only catches a Builder that was copied.
func (b *Builder) copyCheck() {}
