package ranges

// The loops that call a func value for each element are unrolled, here and in package cpu. Go reloads every live variable after a
// call, so a plain loop spends as long on itself as on a short func.

// Apply sets each element of out to f of the value at the same index.
func Apply[T, U any](out []U, values []T, f func(T) U) {
	for ; len(out) >= 8; out, values = out[8:], values[8:] {
		to, from := (*[8]U)(out), (*[8]T)(values)
		to[0] = f(from[0])
		to[1] = f(from[1])
		to[2] = f(from[2])
		to[3] = f(from[3])
		to[4] = f(from[4])
		to[5] = f(from[5])
		to[6] = f(from[6])
		to[7] = f(from[7])
	}
	for i := range out {
		out[i] = f(values[i])
	}
}

// ApplyAt sets each element of out to f of a position, from first on.
func ApplyAt[U any](out []U, first int, f func(int) U) {
	for ; len(out) >= 8; out, first = out[8:], first+8 {
		to := (*[8]U)(out)
		to[0] = f(first)
		to[1] = f(first + 1)
		to[2] = f(first + 2)
		to[3] = f(first + 3)
		to[4] = f(first + 4)
		to[5] = f(first + 5)
		to[6] = f(first + 6)
		to[7] = f(first + 7)
	}
	for i := range out {
		out[i] = f(first + i)
	}
}
